package login

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/text/textfile"
	"github.com/theseus/theseus/internal/wire"
)

const (
	maxStateBytes = 16 << 20
	// stateFormat is the version of what Theseus adds to a storage state.
	stateFormat = 1
	timeLayout  = "2006-01-02 15:04 UTC"
)

// stateFile is a Playwright storage state. Playwright ignores the key we add.
type stateFile struct {
	Theseus *stamp `json:"theseus,omitempty"`
	wire.Login
}

type stamp struct {
	Format  int       `json:"format"`
	Origin  string    `json:"origin"`
	SavedAt time.Time `json:"saved_at"`
}

// A File is the [Source] that THESEUS_STORAGE_STATE names.
type File struct {
	login wire.Login
}

// OpenFile reads a Playwright storage-state file.
func OpenFile(path string) (*File, error) {
	state, err := readState(path)
	if err != nil {
		return nil, fmt.Errorf("THESEUS_STORAGE_STATE: %w\nhint: name a file written by Playwright's storageState(), or unset the variable and run `theseus login URL`", err)
	}
	return &File{login: state.Login}, nil
}

// Lend returns the part of the file that belongs to the site of origin.
func (f *File) Lend(_ context.Context, origin string) (Loan, error) {
	const renewal = "Sign in again and write a new THESEUS_STORAGE_STATE file."
	part := partOf(f.login, origin)
	if part.Empty() {
		return Loan{Report: fmt.Sprintf("THESEUS_STORAGE_STATE holds nothing for %s.", origin)}, nil
	}
	return lendStored(part, "the THESEUS_STORAGE_STATE login for "+origin, renewal), nil
}

// lendStored lends what has not expired of a stored login, which the report calls name.
func lendStored(stored wire.Login, name, renewal string) Loan {
	fresh, dropped, last := dropExpired(stored, time.Now())
	when := last.UTC().Format(timeLayout)
	if fresh.Empty() && dropped > 0 {
		return Loan{Report: fmt.Sprintf("Not signed in: %s expired on %s. %s", name, when, renewal)}
	}
	report := fmt.Sprintf("Using %s: %s.", name, Describe(fresh))
	if dropped > 0 {
		report += fmt.Sprintf(" Left out: %s that expired by %s. If the site shows you signed out: %s", phrase.Count(dropped, "cookie"), when, renewal)
	}
	return Loan{Login: fresh, Report: report, Renewal: renewal}
}

func readState(path string) (stateFile, error) {
	data, err := textfile.Read(path, maxStateBytes)
	if err != nil {
		return stateFile{}, err
	}
	state, err := parseState(data)
	if err != nil {
		return stateFile{}, fmt.Errorf("%s: %w", path, err)
	}
	return state, nil
}

func parseState(data []byte) (stateFile, error) {
	var state stateFile
	if len(bytes.TrimSpace(data)) == 0 {
		return state, errors.New("the file is empty")
	}
	err := json.Unmarshal(data, &state)
	if state.Theseus != nil && state.Theseus.Format > stateFormat {
		return state, fmt.Errorf("the file has format %d, and this Theseus reads up to %d: upgrade Theseus", state.Theseus.Format, stateFormat)
	}
	if err != nil {
		return state, describeJSONError(data, err)
	}
	if state.Cookies == nil && state.Origins == nil {
		return state, errors.New(`the file is no storage state: it has neither "cookies" nor "origins"`)
	}
	for i := range state.Cookies {
		if err := checkCookie(&state.Cookies[i]); err != nil {
			return state, fmt.Errorf("cookie %d %w", i+1, err)
		}
	}
	for i, storage := range state.Origins {
		address, err := url.Parse(storage.Origin)
		if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			return state, fmt.Errorf(`entry %d of "origins" has no http or https origin`, i+1)
		}
		state.Origins[i].Origin = address.Scheme + "://" + strings.ToLower(address.Host)
	}
	return state, nil
}

// describeJSONError gives the position only: the decoder's own message quotes the input.
func describeJSONError(data []byte, err error) error {
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON", lineAt(syntax.Offset))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return fmt.Errorf("line %d: %q has a value of the wrong type", lineAt(mismatch.Offset), strings.TrimPrefix(mismatch.Field, "Login."))
	}
	return errors.New(`the file is no storage state: expected an object with "cookies" and "origins"`)
}

func checkCookie(cookie *wire.Cookie) error {
	if cookie.Path == "" {
		cookie.Path = "/"
	}
	switch {
	case cookie.Name == "" && cookie.Value == "":
		return errors.New(`has neither "name" nor "value"`)
	case strings.Trim(cookie.Domain, ".") == "":
		return errors.New(`has no "domain"`)
	case !slices.Contains([]string{"", "Strict", "Lax", "None"}, cookie.SameSite):
		return errors.New(`has a "sameSite" that is not Strict, Lax or None`)
	}
	return nil
}
