// Package doctor checks a user's set-up, and gives each problem with its fix. Start at [Run].
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/theseus/theseus/internal/settings"
)

// A Status says how a check went.
type Status string

// The statuses. Only a failure keeps Theseus from working as the user set it up.
const (
	OK      Status = "ok"
	Warning Status = "warn"
	Failure Status = "fail"
	Skipped Status = "skip"
)

// A Finding is the result of one check. A warning or a failure always has a fix.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Options steer [Run].
type Options struct {
	// Quick starts no browser and no server, and builds nothing.
	Quick bool
	// Found is told each finding as it is made, and Progress what a slow check is doing.
	Found    func(Finding)
	Progress func(string)
}

type doctor struct {
	Options
	settings settings.Settings
}

// Run checks the process's own environment. It opens no site but one it serves itself.
func Run(ctx context.Context, options Options) {
	settings, err := settings.Load(os.Getenv)
	d := &doctor{Options: options, settings: settings}
	d.checkProgram()
	d.checkSettings(err)
	d.checkFiles()
	d.checkProfiles()
	d.checkEditRule()
	d.checkLogins()
	d.checkChrome(ctx)
	d.checkBrowser(ctx)
}

func (d *doctor) ok(check, format string, args ...any) {
	d.Found(Finding{Check: check, Status: OK, Detail: fmt.Sprintf(format, args...)})
}

func (d *doctor) warn(check, detail, fix string) {
	d.Found(Finding{Check: check, Status: Warning, Detail: detail, Fix: fix})
}

// fail takes the fix from the error's hint line, if it has one.
func (d *doctor) fail(check string, err error, fix string) {
	detail, hint, _ := strings.Cut(err.Error(), "\nhint: ")
	d.Found(Finding{Check: check, Status: Failure, Detail: detail, Fix: cmp.Or(hint, fix)})
}

func (d *doctor) skip(check, why string) {
	d.Found(Finding{Check: check, Status: Skipped, Detail: why})
}
