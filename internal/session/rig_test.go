package session

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/enginetest"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/sandbox"
)

// These origins are only names: the fake engine dials nothing.
const (
	site  = "http://127.0.0.1:8001"
	other = "http://127.0.0.1:8002"
)

// The controls of the page that a rig starts on.
const (
	nameField = iota + 1
	passwordField
	saveButton
)

var save = tools.ClickIndex{Index: saveButton}

// A rig starts sessions against fake engines, in a home of their own.
type rig struct {
	*testing.T
	*enginetest.Engine
	home    string
	env     map[string]string
	options Options
	session *Session
}

func newRig(t *testing.T, env ...string) *rig {
	t.Parallel()
	r := &rig{T: t, home: t.TempDir(), env: map[string]string{}}
	r.env["HOME"] = r.home
	for _, setting := range env {
		name, value, _ := strings.Cut(setting, "=")
		r.env[name] = value
	}
	r.options = Options{StartURL: site + "/", Criterion: "the page shows 'Order placed'", Sandbox: r.sandbox}
	r.renewEngine()
	return r
}

func (r *rig) renewEngine() {
	r.Engine = enginetest.New(r.T)
	r.Change(func(state *enginetest.State) {
		state.Text = []string{"Checkout"}
		state.Controls = []outline.Control{
			{Index: nameField, Role: "textbox", Name: "Name", Input: "text", Form: 1},
			{Index: passwordField, Role: "textbox", Name: "Password", Input: "password", Form: 1},
			{Index: saveButton, Role: "button", Name: "Save", Form: 1, Submits: true},
		}
	})
}

func (r *rig) sandbox(context.Context, sandbox.Config) (Sandbox, error) { return r.Engine, nil }

func (r *rig) settings() settings.Settings {
	loaded, err := settings.Load(func(name string) string { return r.env[name] })
	if err != nil {
		r.Fatal(err)
	}
	return loaded
}

// file writes a file below the home, and returns its path.
func (r *rig) file(name, text string) string {
	path := filepath.Join(r.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		r.Fatal(err)
	}
	return path
}

func (r *rig) profile(origin, rest string) string {
	return r.file(".theseus/sites/site.yaml", "origins: ["+origin+"]\n"+rest)
}

func (r *rig) tryStart() (Result, error) {
	r.options.Settings = r.settings()
	s, started, err := Start(r.Context(), r.options)
	if err == nil {
		r.session = s
		r.Cleanup(func() { s.End() })
	}
	return started, err
}

func (r *rig) start() Result {
	r.Helper()
	started, err := r.tryStart()
	if err != nil {
		r.Fatal(err)
	}
	return started
}

func (r *rig) do(call tools.Call) Result { return r.session.Do(r.Context(), call) }

func (r *rig) fill(index int, value string) Result {
	return r.do(tools.Fill{Field: tools.Field{Index: index, Value: &value}})
}

func (r *rig) onAct(do func(context.Context, wire.Action) error) {
	r.Change(func(state *enginetest.State) { state.OnAct = do })
}

func (r *rig) show(text ...string) { r.Change(func(state *enginetest.State) { state.Text = text }) }

// holdOnAct has each action cause a held write with these fields, given as name=text.
func (r *rig) holdOnAct(write traffic.Write, fields ...string) {
	r.onAct(func(context.Context, wire.Action) error { return r.hold(write, fields...) })
}

func (r *rig) hold(write traffic.Write, fields ...string) error {
	return r.Gate.Emit(wire.Event{Write: &write, Values: new(attempt(write, fields...).Values)})
}

// awaitEvents returns once the host has taken in all that was emitted, as every reply waits for that.
func (r *rig) awaitEvents() {
	if _, err := r.session.Logs(r.Context(), 0); err != nil {
		r.Error(err)
	}
}

func (r *rig) runs() []*record.Stored {
	runs, _ := record.List(r.settings().RunsDir) // with no folder there are none
	return runs
}

// recorded is the text of every file in the runs' folders.
func (r *rig) recorded() string {
	var text strings.Builder
	files, _ := filepath.Glob(filepath.Join(r.settings().RunsDir, "*", "*.json*"))
	for _, file := range files {
		data, _ := os.ReadFile(file)
		text.Write(data)
	}
	return text.String()
}

func (r *rig) wantOutcome(want record.Outcome) record.Summary {
	r.Helper()
	<-r.session.Done()
	summary := r.session.End()
	if summary.Outcome != want || summary.EndedAt.IsZero() {
		r.Errorf("the outcome is %q (%s); want %q", summary.Outcome, summary.Reason, want)
	}
	return summary
}

func (r *rig) match(text string, patterns ...string) {
	r.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			r.Errorf("no match for %#q in:\n%s", pattern, text)
		}
	}
}

func (r *rig) noMatch(text, pattern string) {
	r.Helper()
	if regexp.MustCompile(pattern).MatchString(text) {
		r.Errorf("%#q matches:\n%s", pattern, text)
	}
}

// post is a request that a press of Save caused.
func post(path string) traffic.Write {
	return traffic.Write{
		Kind: traffic.Request, Method: "POST", Scheme: "http", Host: "127.0.0.1:8001", Path: path,
		Cause: policy.Cause{Timing: policy.OnAction, Call: 1, Role: "button", Name: "Save"},
	}
}

func attempt(write traffic.Write, fields ...string) wire.Attempt {
	values := traffic.Values{URL: site + write.Path}
	for _, field := range fields {
		name, text, _ := strings.Cut(field, "=")
		values.Fields = append(values.Fields, traffic.Field{Name: name, Text: text})
	}
	return wire.Attempt{Write: write, Values: values}
}
