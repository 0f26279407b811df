package flow

import (
	"strings"
	"testing"
)

func lookupIn(values map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		value, found := values[name]
		return value, found
	}
}

func TestBind(t *testing.T) {
	f := mustParse(t, head+"variables: {A: default, B: default}\nsteps:\n- fill: Row ${A}\n  value: ${A}|${B}|$${A}|$$${A}|$$5|${C}")
	bound, err := f.Bind(lookupIn(map[string]string{"A": "given", "C": "${A}"}))
	if err != nil {
		t.Fatal(err)
	}
	if s := bound.Steps[0]; s.Target.Name != "Row given" || s.Text != "given|default|${A}|$given|$$5|${A}" {
		t.Errorf("bound step = %+v", s)
	}
	if f.Steps[0].Target.Name != "Row ${A}" {
		t.Error("binding changed the flow itself")
	}
}

func TestBindRefusals(t *testing.T) {
	f := mustParse(t, "start_url: ${SITE}/a\ncriterion: ${TEXT}\nsteps:\n- wait_for: ${TEXT}")
	for want, values := range map[string]map[string]string{
		"f.yaml:1: ${SITE} has no value":                   {},
		"f.yaml:4: ${TEXT} has no value":                   {},
		"f.yaml:1: with its variables filled in, start":    {"SITE": "", "TEXT": "a"},
		"f.yaml:2: with its variables filled in, a phrase": {"SITE": "http://a", "TEXT": " "},
		"f.yaml:4: with its variables filled in, the text": {"SITE": "http://a", "TEXT": ""},
	} {
		if _, err := f.Bind(lookupIn(values)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestVariablesCannotBlowAFlowUp(t *testing.T) {
	start := head + "variables: {A: " + strings.Repeat("x", 9000) + "}\nsteps:\n"
	for want, steps := range map[string]string{
		"f.yaml:5: with its variables filled in, a text here": "- &s {fill: B, value: '" + strings.Repeat("${A}", 400) + "'}\n",
		"with its variables filled in, the flow is larger":    "- &s {upload: B, files: [" + strings.Repeat("'${A}', ", 50) + "]}\n",
	} {
		_, err := mustParse(t, start+steps+strings.Repeat("- *s\n", 999)).Bind(lookupIn(nil))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %.200v, want %s", err, want)
		}
	}
}

func TestAChoiceThatNoSentenceCanSayIsRefused(t *testing.T) {
	_, err := mustParse(t, "start_url: http://a\ncriterion: [A, {any: [B, {not: C}]}]").Bind(lookupIn(nil))
	if err == nil || !strings.Contains(err.Error(), "f.yaml:2: this criterion cannot be checked as written") {
		t.Errorf("got %v", err)
	}
}

func TestAPageCannotNameAVariableOfTheEnvironment(t *testing.T) {
	var f Flow
	got := f.Declare("GITHUB_TOKEN", "", nil) + f.Declare("github token", "", nil) + f.Declare("名前", "", nil)
	if want := "${FLOW_GITHUB_TOKEN}${FLOW_GITHUB_TOKEN_2}${FLOW_VALUE}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatARecordTookOutBecomesAVariable(t *testing.T) {
	for text, want := range map[string]string{
		"Pay ${{typed:1}} or {{typed:1}}": "Pay $$${FLOW_VALUE} or ${FLOW_VALUE}",
		"/invite/REDACTED?code=REDACTED":  "/invite/${FLOW_INVITE}?code=${FLOW_CODE}",
		"/REDACTED.png":                   "/${FLOW_TOKEN}.png",
		"Key REDACTED, ${HOME}":           "Key ${FLOW_TOKEN}, $${HOME}",
	} {
		if got := new(Flow).FromRecord(text); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
