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
	"slices"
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
	if !s.has(origin) {
		return Loan{}, nil
	}
	state, err := readSaved(s.path(origin))
	if err != nil {
		return Loan{}, fmt.Errorf("saved login: %w\nhint: renew it with `theseus login %[2]s`, or drop it with `theseus login --forget %[2]s`", err, origin)
	}
	name := fmt.Sprintf("the login saved for %s on %s", origin, state.Theseus.SavedAt.UTC().Format(time.DateOnly))
	return lendStored(state.Login, name, fmt.Sprintf("Renew it with `theseus login %s`.", origin)), nil
}

// has is false for a folder that cannot be entered, too: in a container, the home folder often cannot.
func (s Store) has(origin string) bool {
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
// If it fails, the earlier login stays.
func (s Store) Save(origin string, login wire.Login) (string, error) {
	// Playwright wants lists, never null.
	login.Cookies = append([]wire.Cookie{}, login.Cookies...)
	login.Origins = slices.DeleteFunc(append([]wire.Storage{}, login.Origins...), func(storage wire.Storage) bool { return len(storage.Items) == 0 })
	now := time.Now().UTC().Truncate(time.Second)
	data, err := json.MarshalIndent(stateFile{&stamp{stateFormat, origin, now}, login}, "", "  ")
	if err == nil && len(data) >= maxStateBytes {
		err = fmt.Errorf("it is larger than the limit of %d MB", maxStateBytes>>20)
	}
	path := s.path(origin)
	if err == nil {
		err = atomicfile.Write(path, 0o600, func(w io.Writer) error {
			_, err := w.Write(append(data, '\n'))
			return err
		})
	}
	if err != nil {
		return "", fmt.Errorf("save the login for %s: %w", origin, err)
	}
	return path, nil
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
			saved.Holds, saved.Expired = Describe(fresh), dropped > 0 && fresh.Empty()
		}
		list = append(list, saved)
	}
	return list, nil
}
