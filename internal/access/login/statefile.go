package login

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/guard/weburl"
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
	// losses are the parts of the file that no session can be given.
	losses []wire.Loss
}

type stamp struct {
	Format      int               `json:"format"`
	Origin      string            `json:"origin"`
	SavedAt     time.Time         `json:"saved_at"`
	Credentials []wire.Credential `json:"http_auth,omitempty"`
	// Losses are what could not be saved.
	Losses []wire.Loss `json:"losses,omitempty"`
}

func (s stateFile) credentials() []wire.Credential {
	if s.Theseus == nil {
		return nil
	}
	return s.Theseus.Credentials
}

// A File is the [Source] that THESEUS_STORAGE_STATE names.
type File struct {
	state stateFile
}

// OpenFile reads a Playwright storage-state file.
func OpenFile(path string) (*File, error) {
	state, err := readState(path)
	if err != nil {
		const hint = "name a file written by Playwright's storageState(), " +
			"or unset the variable and run `theseus login URL`"
		return nil, fmt.Errorf("THESEUS_STORAGE_STATE: %w\nhint: %s", err, hint)
	}
	return &File{state}, nil
}

// Lend returns the part of the file that belongs to the site of origin.
func (f *File) Lend(_ context.Context, origin string) (Loan, error) {
	const renewal = "Sign in again and write a new THESEUS_STORAGE_STATE file."
	elsewhere := func(address string) bool { return siteOf(hostOf(address)) != siteOf(hostOf(origin)) }
	part := Loan{Login: partOf(f.state.Login, origin), Renewal: renewal}
	part.Credentials = slices.DeleteFunc(slices.Clone(f.state.credentials()), func(credential wire.Credential) bool {
		return elsewhere(credential.Origin.String())
	})
	losses := slices.DeleteFunc(slices.Clone(f.state.losses), func(loss wire.Loss) bool {
		return elsewhere(loss.Place)
	})
	if part.Empty() {
		nothing := fmt.Sprintf("THESEUS_STORAGE_STATE holds nothing for %s.", origin)
		return Loan{Report: joinSentences(nothing, DescribeLosses(losses))}, nil
	}
	return lendStored(part, "the THESEUS_STORAGE_STATE login for "+origin, losses), nil
}

// lendStored lends what has not expired of a stored login, which the report calls name.
func lendStored(loan Loan, name string, losses []wire.Loss) Loan {
	fresh, dropped, last := dropExpired(loan.Login, time.Now())
	loan.Login = fresh
	when := last.UTC().Format(timeLayout)
	if loan.Empty() && dropped > 0 {
		return Loan{Report: fmt.Sprintf("Not signed in: %s expired on %s. %s", name, when, loan.Renewal)}
	}
	loan.Report = fmt.Sprintf("Using %s: %s.", name, Describe(loan.Login, loan.Credentials...))
	if dropped > 0 {
		const expired = " Left out: %s that expired by %s. If the site shows you signed out: %s"
		loan.Report += fmt.Sprintf(expired, phrase.Count(dropped, "cookie"), when, loan.Renewal)
	}
	loan.Report = joinSentences(loan.Report, DescribeLosses(losses))
	return loan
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
		const newer = "the file has format %d, and this Theseus reads up to %d: upgrade Theseus"
		return state, fmt.Errorf(newer, state.Theseus.Format, stateFormat)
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
		origin, err := weburl.OriginOf(storage.Origin)
		if err != nil {
			return state, fmt.Errorf(`entry %d of "origins" has no http or https origin`, i+1)
		}
		state.Origins[i].Origin = origin.String()
	}
	state.losses = findUnused(data)
	if state.Theseus != nil {
		state.losses = append(state.losses, state.Theseus.Losses...)
	}
	return state, nil
}

// findUnused names the kinds of storage that other tools put in a storage state, and a session cannot take.
func findUnused(data []byte) (losses []wire.Loss) {
	var state struct {
		Origins []struct {
			Origin         string `json:"origin"`
			SessionStorage []any  `json:"sessionStorage"`
			Files          []any  `json:"opfs"`
		} `json:"origins"`
	}
	_ = json.Unmarshal(data, &state) // a key of another shape is not one of these
	for _, storage := range state.Origins {
		if len(storage.SessionStorage) > 0 {
			losses = append(losses, wire.Loss{Kind: wire.LostSessionStorage, Place: storage.Origin, Why: neverCopied})
		}
		if len(storage.Files) > 0 {
			losses = append(losses, wire.Loss{Kind: wire.LostFiles, Place: storage.Origin, Why: neverCopied})
		}
	}
	return losses
}

// describeJSONError gives the position only: the decoder's own message quotes the input.
func describeJSONError(data []byte, err error) error {
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON", lineAt(syntax.Offset))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		field := strings.TrimPrefix(mismatch.Field, "Login.")
		return fmt.Errorf("line %d: %q has a value of the wrong type", lineAt(mismatch.Offset), field)
	}
	if _, ok := errors.AsType[*time.ParseError](err); ok {
		return errors.New(`"saved_at" is not a time such as 2026-01-02T03:04:05Z`)
	}
	return errors.New(`the file is no storage state: expected an object with "cookies" and "origins"`)
}

func checkCookie(cookie *wire.Cookie) error {
	if cookie.Path == "" {
		cookie.Path = "/"
	}
	cookie.Domain = canonicalDomain(cookie.Domain)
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

// canonicalDomain spells a cookie's domain as a browser spells a host, so that the two compare.
func canonicalDomain(domain string) string {
	host, coversSubdomains := strings.CutPrefix(strings.TrimSpace(domain), ".")
	origin, err := weburl.OriginOf("http://" + host)
	switch {
	case err != nil:
		return domain
	case coversSubdomains:
		return "." + origin.Authority()
	default:
		return origin.Authority()
	}
}
