package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/theseus/theseus/e2e/internal/harness"
)

// TestCommands runs the scripts in testdata/commands, each with an empty $HOME.
func TestCommands(t *testing.T) {
	t.Parallel()
	harness.New(t) // for the image
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "commands"),
		Setup: func(env *testscript.Env) error {
			// A failing script prints its environment, so it gets only what it needs.
			needed := regexp.MustCompile(`^(THESEUS_|DOCKER_|XDG_|GO)`)
			for _, entry := range harness.SharedEnv(t) {
				if name, value, _ := strings.Cut(entry, "="); needed.MatchString(name) {
					env.Setenv(name, value)
				}
			}
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("PATH", filepath.Dir(harness.Binary(t))+string(os.PathListSeparator)+env.Getenv("PATH"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": execWithStatus},
	})
}

// execWithStatus is "status N command...", which also checks the exit status.
func execWithStatus(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func TestTheShopCanBeServedAlone(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	shop := h.Spawn("demo", "--serve", "127.0.0.1:0", "--faults").AwaitOutput(`http://\S+`)[0]
	c := h.Connect()
	harness.Match(t, c.Start(shop+"/about", "You are on the list"), "Harbour Supply")
	harness.Match(t, c.Call("inspect_logs", harness.Args{"kind": "console"}), "TypeError")
	c.Click("Newsletter")
	c.Fill("Your email", "buyer@example.com")
	harness.Match(t, c.Call("submit", nil), "POST.*/api/newsletter")
	c.Call("assert_state", nil)
}
