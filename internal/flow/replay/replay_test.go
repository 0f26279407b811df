package replay

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/run/record"
)

func TestEveryActionHasItsCall(t *testing.T) {
	for _, action := range flow.Actions() {
		waits := action == flow.Wait || action == flow.WaitFor || action == flow.WaitGone
		if call := callFor(aim{Step: flow.Step{Action: action}}); (call == nil) != waits {
			t.Errorf("%s has the call %v", action, call)
		}
	}
}

func TestAVariableThatNoFlowUsesIsRefused(t *testing.T) {
	var files []string
	for name, text := range map[string]string{
		"a.yaml": "start_url: ${FLOW_BASE_URL}\ncriterion: Done\nvariables: {SPARE: x}",
		"b.yaml": "start_url: http://a\nwrites: [{method: POST, path: /, values: {qty: '${QTY}'}}]",
	} {
		files = append(files, filepath.Join(t.TempDir(), name))
		if err := os.WriteFile(files[len(files)-1], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := CheckVariables(files, []string{"FLOW_BASE_URL", "QTY"}); err != nil {
		t.Error(err)
	}
	for name, want := range map[string]string{
		"BASE_URL": `did you mean "FLOW_BASE_URL"?`, "qty": `did you mean "QTY"?`, "SPARE": "use one of FLOW_BASE_URL, QTY",
	} {
		if err := CheckVariables(files, []string{name}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", name, err, want)
		}
	}
}

func TestJUnitShowsCaveatsAndAttachesByProjectPath(t *testing.T) {
	project, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "2.jpg")
	data, err := JUnit([]Result{
		{Name: "plain", Status: StatusPassed},
		{Name: "order", Status: StatusPassed, Caveats: []record.Caveat{record.CaveatSimulated, record.CaveatEchoed}},
		{Status: StatusFailed, Failure: &Failure{Screenshot: filepath.Join(project, "runs", "1.jpg")}},
		{Status: StatusFailed, Failure: &Failure{Screenshot: elsewhere}},
	}, project)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`name="plain"`, `name="order (caveats: simulated, echoed)"`, "[[ATTACHMENT|runs/1.jpg]]", "[[ATTACHMENT|" + elsewhere + "]]",
	} {
		if !strings.Contains(string(data), want) {
			t.Errorf("no %s in\n%s", want, data)
		}
	}
}
