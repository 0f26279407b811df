package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/theseus/theseus/internal/access/login"
	"github.com/theseus/theseus/internal/access/secrets"
	"github.com/theseus/theseus/internal/host/dialer"
	"github.com/theseus/theseus/profiles"
)

func (d *doctor) checkFiles() {
	s := d.settings
	if err := canCreateIn(s.RunsDir); err != nil {
		d.fail("runs", fmt.Errorf("no run can be recorded in %s: %w", s.RunsDir, err),
			"set THESEUS_RUNS_DIR to a folder you can write to")
	} else {
		d.ok("runs", "recorded in %s", s.RunsDir)
	}
	for _, file := range []struct {
		variable, path string
		check          func(path string) error
	}{
		{"THESEUS_STORAGE_STATE", s.StorageState, func(path string) error {
			_, err := login.OpenFile(path)
			return err
		}},
		{"THESEUS_SECRETS_FILE", s.SecretsFile, func(path string) error { _, err := secrets.Read(path); return err }},
		{"THESEUS_UPLOAD_DIR", s.UploadDir, func(path string) error { _, err := os.ReadDir(path); return err }},
		{"THESEUS_CA_FILE", s.CAFile, func(path string) error { _, err := dialer.LoadRoots(path); return err }},
	} {
		if file.path == "" {
			continue
		}
		if err := file.check(file.path); err != nil {
			d.fail("files", err, "correct or unset "+file.variable)
		} else {
			d.ok("files", "%s can be used", file.variable)
		}
	}
}

// canCreateIn tries the nearest folder that exists, so that a check leaves nothing behind.
func canCreateIn(dir string) error {
	for {
		probe, err := os.MkdirTemp(dir, ".doctor-")
		if err == nil {
			return os.Remove(probe)
		}
		parent := filepath.Dir(dir)
		if !errors.Is(err, fs.ErrNotExist) || parent == dir {
			return err
		}
		dir = parent
	}
}

func (d *doctor) checkProfiles() {
	files := profiles.ReadDir(d.settings.ProfilesDir)
	if err := d.settings.CheckProfilesDir(); err != nil {
		d.fail("profiles", err, "")
		return
	}
	if len(files) == 0 {
		d.ok("profiles", "none in %s", d.settings.ProfilesDir)
	}
	fix := "mend it in " + d.settings.ProfilesDir + ", and confirm with: theseus profile check"
	for _, file := range files {
		if flaw := file.Flaw(); flaw != "" {
			d.fail("profiles", fmt.Errorf("%s cannot be used: %s", file.Name, flaw), fix)
		} else {
			d.ok("profiles", "%s for %v: %s", file.Name, file.Origins, strings.Join(file.Effects(), "; "))
		}
	}
}

func (d *doctor) checkLogins() {
	saved, err := login.Store{Dir: d.settings.LoginsDir}.List()
	if err != nil {
		d.fail("logins", err, "set THESEUS_LOGINS_DIR to a folder you can read")
	}
	for _, s := range saved {
		switch {
		case s.Problem != nil:
			d.fail("logins", s.Problem, "remove "+s.Path+" and sign in again with: theseus login URL")
		case s.Expired:
			d.warn("logins", "the login for "+s.Origin+" has expired", "theseus login "+s.Origin)
		default:
			d.ok("logins", "%s: %s", s.Origin, s.Holds)
		}
	}
}

func (d *doctor) checkChrome(ctx context.Context) {
	if d.settings.CDPURL == "" {
		d.skip("chrome", "no login is borrowed; to borrow one, set THESEUS_CDP_URL=http://127.0.0.1:9222 "+
			"and switch on "+
			"chrome://inspect/#remote-debugging in Chrome 144 or later, or start Chrome with:\n"+login.ChromeCommand())
		return
	}
	chrome, err := login.NewChrome(d.settings.CDPURL)
	if err != nil {
		d.fail("chrome", err, "set THESEUS_CDP_URL=http://127.0.0.1:9222")
		return
	}
	chrome.Progress = d.Progress
	tabs, cookies, err := chrome.Check(ctx)
	if err != nil {
		d.fail("chrome", err, "start it with: "+login.ChromeCommand())
		return
	}
	d.ok("chrome", "%s answers, has %d tab(s) open and hands over %d cookie(s)", chrome.Address(), tabs, cookies)
}
