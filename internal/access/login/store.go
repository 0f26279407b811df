package login

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/host/atomicfile"
	"github.com/theseus/theseus/internal/wire"
)

// A Store is the folder of logins saved by `theseus login`, one file an origin. It is a [Source].
type Store struct {
	Dir string
}

// Saved describes one file of a [Store].
type Saved struct {
	Origin, Path string
	SavedAt      time.Time
	// Holds counts what has not expired, as [Describe] does.
	Holds   string
	Expired bool
	// Problem says why the file cannot be used; then only Path is set.
	Problem error
}

// path gives each origin a file name of its own that every system accepts.
func (s Store) path(origin string) string {
	name := strings.NewReplacer("_", "%5F", "%3A%2F%2F", "_", "%3A", "_").Replace(url.QueryEscape(origin))
	return filepath.Join(s.Dir, name+".json")
}

// Lend returns the whole login saved for origin, which includes that of its sign-in sites.
func (s Store) Lend(_ context.Context, origin string) (Loan, error) {
	if !s.Has(origin) {
		return Loan{}, nil
	}
	state, err := readSaved(s.path(origin))
	if err != nil {
		const hint = "renew it with `theseus login %[1]s`, or drop it with `theseus login --forget %[1]s`"
		return Loan{}, fmt.Errorf("saved login: %w\nhint: %s", err, fmt.Sprintf(hint, origin))
	}
	name := fmt.Sprintf("the login saved for %s on %s", origin, state.Theseus.SavedAt.UTC().Format(time.DateOnly))
	renewal := fmt.Sprintf("Renew it with `theseus login %s`.", origin)
	stored := Loan{Login: state.Login, Credentials: state.credentials(), Renewal: renewal}
	return lendStored(stored, name, state.losses), nil
}

// Has reports whether a login is saved for origin. It is false for a folder that
// cannot be entered, too: in a container, the home folder often cannot.
func (s Store) Has(origin string) bool {
	_, err := os.Lstat(s.path(origin))
	return s.Dir != "" && err == nil
}

func readSaved(path string) (stateFile, error) {
	state, err := readState(path)
	if err == nil && state.Theseus == nil {
		err = fmt.Errorf("%s was not written by `theseus login`", path)
	}
	return state, err
}

// Save replaces the login of origin and returns its file, which only the owner can read.
// If it fails, the earlier login stays. Later sessions are told of its losses.
func (s Store) Save(origin string, taken wire.TakenLogin, credentials []wire.Credential) (string, error) {
	now := time.Now().UTC().Truncate(time.Second)
	ours := stamp{Format: stateFormat, Origin: origin, SavedAt: now, Credentials: credentials, Losses: taken.Losses}
	state := stateFile{Theseus: &ours, Login: forPlaywright(taken.Login)}
	path := s.path(origin)
	if err := writeState(path, state); err != nil {
		return "", fmt.Errorf("save the login for %s: %w", origin, err)
	}
	return path, nil
}

// forPlaywright leaves out the origins that store nothing, and has lists where Playwright refuses null.
func forPlaywright(login wire.Login) wire.Login {
	tidy := wire.Login{Cookies: append([]wire.Cookie{}, login.Cookies...), Origins: []wire.Storage{}}
	for _, storage := range login.Origins {
		if len(storage.Items)+len(storage.Databases) > 0 {
			storage.Items = append([]wire.Item{}, storage.Items...)
			tidy.Origins = append(tidy.Origins, storage)
		}
	}
	return tidy
}

func writeState(path string, state stateFile) error {
	data, err := json.MarshalIndent(state, "", "  ")
	if err == nil && len(data) >= maxStateBytes {
		data, err = json.Marshal(state) // indentation can make nested records several times as large
	}
	if err != nil {
		return err
	}
	if len(data) >= maxStateBytes {
		return fmt.Errorf("it is larger than the limit of %d MB", maxStateBytes>>20)
	}
	return atomicfile.Write(path, 0o600, func(w io.Writer) error {
		_, err := w.Write(append(data, '\n'))
		return err
	})
}

// Forget deletes the login of origin. The site is not told, so its session stays valid.
func (s Store) Forget(origin string) error {
	err := os.Remove(s.path(origin))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("no login is saved for %s\nhint: `theseus login --list` shows the saved ones", origin)
	}
	return err
}

// List describes every saved login, in the order of their file names.
func (s Store) List() ([]Saved, error) {
	entries, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list saved logins: %w", err)
	}
	var list []Saved
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		saved := Saved{Path: filepath.Join(s.Dir, entry.Name())}
		if state, err := readSaved(saved.Path); err != nil {
			saved.Problem = err
		} else {
			fresh, dropped, _ := dropExpired(state.Login, time.Now())
			saved.Origin, saved.SavedAt = state.Theseus.Origin, state.Theseus.SavedAt
			saved.Holds = Describe(fresh, state.credentials()...)
			saved.Expired = dropped > 0 && Loan{Login: fresh, Credentials: state.credentials()}.Empty()
		}
		list = append(list, saved)
	}
	return list, nil
}
