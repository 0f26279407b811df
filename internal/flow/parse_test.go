package flow

import (
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/theseus/theseus/internal/seeded"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/verdict"
)

const (
	fixture = "testdata/format-1.yaml"
	head    = "start_url: http://localhost:3000\ncriterion: Done\n"
)

func readFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func mustParse(t testing.TB, text string) *Flow {
	t.Helper()
	f, err := Parse("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func withoutLines(f *Flow) Flow {
	bare := *f
	bare.File, bare.StartLine, bare.DeviceLine, bare.CriterionLine = "", 0, 0, 0
	bare.Steps, bare.Writes = slices.Clone(f.Steps), slices.Clone(f.Writes)
	for i := range bare.Steps {
		bare.Steps[i].Line = 0
	}
	for i := range bare.Writes {
		bare.Writes[i].Line = 0
	}
	return bare
}

func TestFormatOneIsRead(t *testing.T) {
	f := mustParse(t, string(readFile(t, fixture)))
	if want := verdict.Shows("Order placed", "Ada's receipt"); !reflect.DeepEqual(f.Criterion, want) {
		t.Errorf("criterion = %v, want %v", f.Criterion, want)
	}
	for _, want := range []Step{
		{Line: 13, Action: Click, Target: Target{Role: "button", Name: "Change", Near: "Anchor rope"}, Double: true},
		{Line: 15, Action: Click, Target: Target{Name: "Map"}, Right: true, X: new(12.5), Y: new(40.0)},
		{Line: 19, Action: Click, Target: Target{Role: "link", Name: "Terms"}, NewTab: true, Timeout: 20 * time.Second},
		{Line: 27, Action: Fill, Target: Target{Name: "Card number", Frame: "Payment", Nth: 2}, Text: "{{secret:CARD}}"},
		{Line: 29, Action: Fill, Target: Target{Name: "Postcode"}, Text: "01234"},
	} {
		if !slices.ContainsFunc(f.Steps, func(s Step) bool { return reflect.DeepEqual(s, want) }) {
			t.Errorf("no step is %+v", want)
		}
	}
	for action := range syntaxes {
		if !slices.ContainsFunc(f.Steps, func(s Step) bool { return s.Action == action }) {
			t.Errorf("the fixture has no %s", action)
		}
	}
	data, err := f.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	if again := mustParse(t, string(data)); !reflect.DeepEqual(withoutLines(again), withoutLines(f)) {
		t.Errorf("the flow changed on being written:\n%s", data)
	}
}

func TestFormsOfACriterion(t *testing.T) {
	for written, want := range map[string]string{
		"Not found":                                   "'Not found'",
		"Save or cancel":                              "'Save or cancel'",
		"the page does not show 'Wrong code'":         "the page does not show 'Wrong code'",
		"the page doesn't show 'Wrong code'":          "the page does not show 'Wrong code'",
		`"'Loading' is gone"`:                         "the page does not show 'Loading'",
		"the page no longer shows 'Draft'":            "the page does not show 'Draft'",
		"shows 'Saved' or 'Sent'":                     "the page shows 'Saved' or 'Sent'",
		"shows 'Saved', but does not show 'Warning'":  "the page shows 'Saved', and does not show 'Warning'",
		"{not: Wrong code}":                           "the page does not show 'Wrong code'",
		"[Hello, {not: Error}, {any: [Saved, Sent]}]": "the page shows 'Hello', and does not show 'Error', and shows 'Saved' or 'Sent'",
		"{any: [Saved, {not: Draft}]}":                "the page shows 'Saved' or does not show 'Draft'",
	} {
		f := mustParse(t, "start_url: http://a\ncriterion: "+written)
		if got := f.Criterion.String(); got != want {
			t.Errorf("%s was read as %s", written, got)
		}
		data, err := f.Marshal()
		if _, bindErr := f.Bind(lookupIn(nil)); err != nil || bindErr != nil {
			t.Fatal(written, err, bindErr)
		}
		if again := mustParse(t, string(data)); !reflect.DeepEqual(again.Criterion, f.Criterion) {
			t.Errorf("%s was written as\n%s", written, data)
		}
	}
}

func TestWritesAloneOnADevice(t *testing.T) {
	f := mustParse(t, `{start_url: "http://a", device: phone, steps: [{drag: A, from_x: 1, from_y: 2, to: B, to_x: 3, to_y: 4}],
		writes: [{method: post, path: /orders, values: {qty: 007, buyer.name: "${NAME}", note: ""}}]}`)
	data, err := f.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	if again := mustParse(t, string(data)); !reflect.DeepEqual(withoutLines(again), withoutLines(f)) {
		t.Errorf("the flow changed on being written:\n%s", data)
	}
	bound, err := f.Bind(lookupIn(map[string]string{"NAME": "Ada"}))
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"qty": "007", "buyer.name": "Ada", "note": ""}
	if !reflect.DeepEqual(bound.Writes[0].Values, want) || f.Writes[0].Values["buyer.name"] != "${NAME}" || bound.Device != "phone" {
		t.Errorf("bound as %+v", bound)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	text := string(readFile(t, fixture))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	for name, saved := range map[string]string{
		"BOM": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": utf16, "last marker": text + "---\n",
	} {
		if !reflect.DeepEqual(mustParse(t, saved), mustParse(t, text)) {
			t.Errorf("%s changes the flow", name)
		}
	}
}

func TestValuesStayAsTyped(t *testing.T) {
	for _, value := range []string{"007", "1.10", "no", "True", "2024-01-02", "0x1F", "1e3", "12:30", "1_000", "$5", "a#b"} {
		if got := mustParse(t, head+"steps:\n- fill: A\n  value: "+value).Steps[0].Text; got != value {
			t.Errorf("%s was read as %q", value, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	const steps = head + "steps:\n  - back\n"
	const fill = steps + "  - fill: Name\n    value: "
	for text, want := range map[string]string{
		"":                                     "1: the file is empty",
		"criterion: Done":                      "1: start_url is missing",
		"start_url: localhost:3000":            "1: start_url must be a whole",
		"start_url: http://a\ncriterion: ' '":  "2: this text may not be empty",
		"start_url: http://a\ncriterion: []":   "2: the criterion needs",
		"criterion: Post 'Hello' published":    "1: it is unclear",
		"criterion: shows 'Sent and \"Saved\"": "1: it is unclear",
		"criterion: No 'Drafts'":               "1: it is unclear",
		"criterion: shows 'A' or 'B' and 'C'":  "1: criterion: it is unclear which",
		"criterion: {any: []}":                 "1: any needs",
		"criterion: {not: A, any: [B]}":        "1: write one of",
		"criterion: {nit: A}":                  `1: unknown key "nit"`,
		"start_url: http://a\nwrites: []":      "1: criterion is missing",
		head + "device: fone":                  `3: there is no device "fone"`,
		head + "writes: [{method: POST, path: /a, values: {b: {c: 1}}}]": "3: name a nested field with dots",
		head + "writes: ['POST /a/${ID}']":                               "3: a write's path cannot use a variable",
		steps + "  - drag: A\n    to: B\n    to_x: 1":                    "5: give both to_x",
		"name:\u00a0Order":                       "1: this line has a no-break space",
		"```yaml\n" + head:                       "1: not valid YAML (found character that cannot start any token); remove",
		head + "format: 2\nnovelty: true":        "3: this flow has format 2",
		head + "step:\n- back":                   `3: unknown key "step"; did you mean "steps"?`,
		head + "criterion: Other":                `3: "criterion" is written twice, first on line 2`,
		head + "---\n" + head:                    "3: a second document",
		head + "name: caf\xe9":                   "3: this line is not UTF-8",
		head + "variables: {A: '${B}'}":          "3: a default cannot use",
		head + "writes: [/orders]":               "3: a write needs a method",
		head + "writes: ['POST /a?b=1']":         "3: a write's path has no query",
		steps + "  - clik: Save":                 `5: unknown action "clik"; did you mean "click"?`,
		steps + "  - click Save":                 "5: write a step as",
		steps + "  - click: buton 'Save'":        `5: unknown role "buton"; did you mean "button"?`,
		steps + "  - click: link 'Tag #new'":     "5: the control's name must end",
		steps + "  - click: link 'Note: x'":      "5: not valid YAML",
		steps + "  - click: A\n    hover: B":     "5: this step has both",
		steps + "  - click: A\n    x: 1":         "5: give both x and y",
		steps + "  - click: A\n    double: 2":    `6: "double" must be true or false`,
		steps + "  - click: A\n  value: B":       "6: not valid YAML",
		steps + "\t- click: A":                   "5: not valid YAML",
		steps + "  - click:":                     "5: click needs more",
		steps + "  - fill: Name":                 `5: fill needs "value"`,
		steps + "  - note: a\n      - reload":    "5: the list item below",
		steps + "  - wait: 5":                    "5: write a time with its unit",
		steps + "  - scroll: dwn":                `5: unknown direction; did you mean "down"?`,
		steps + "  - back: 2":                    "5: back takes no value",
		steps + "  -":                            `5: an item of "steps" has no value`,
		fill + "Flat #4":                         "6: YAML drops everything",
		fill + "#fff":                            `6: "value" has no value`,
		fill + "{{secret:PW}}":                   `6: "value" must be text`,
		fill + "!hello there":                    "6: YAML reads a word that starts with !",
		fill + "&more text":                      "6: YAML reads a word that starts with &",
		fill + "${not valid}":                    "6: write a variable as",
		fill + strings.Repeat("x", 10_001):       "6: this text has 10001 characters",
		head + strings.Repeat("#", maxFileBytes): "1: the file is larger",
	} {
		f, err := Parse("f.yaml", []byte(text))
		if f != nil || err == nil || !strings.Contains(err.Error(), "f.yaml:"+want) {
			t.Errorf("%.200q\n got: %v\nwant: %s", text, err, want)
		}
	}
}

func TestEveryProblemIsListed(t *testing.T) {
	_, err := Parse("f.yaml", []byte(head+"steps:\n- clik: A\n- back\n- wait: 5\nwrite: []"))
	refusal, _ := errors.AsType[*Error](err)
	var lines []int
	for _, problem := range refusal.Problems {
		lines = append(lines, problem.Line)
	}
	if !slices.Equal(lines, []int{4, 6, 7}) {
		t.Errorf("problems:\n%v", err)
	}
}

func TestPageTextSurvivesBeingWritten(t *testing.T) {
	awkward := rapid.SampledFrom([]string{
		"##[error]", "${HOME}", "$", "{", "}", "'", `"`, "“", "”", ": ", ":", " #", "\n- back", "\x1b[2J", "\u2028", "\u202e", "\ufeff", `\`, "null", "button ", " - ", "[", ",", "a", "7", "?", "&", "*",
	})
	text := rapid.Map(rapid.SliceOfN(rapid.OneOf(awkward, rapid.StringMatching(`[^\x00]`)), 0, 5), func(parts []string) string { return strings.Join(parts, "") })
	seeded.Check(t, func(t *rapid.T) {
		name, value := phrase.Fold(text.Draw(t, "name")), text.Draw(t, "value")
		target := Target{Role: rapid.SampledFrom([]string{"", "button", "video"}).Draw(t, "role"), Name: Literal(name), Nth: rapid.IntRange(0, 1).Draw(t, "nth")}
		f := &Flow{
			Name: "a" + name, StartURL: "http://localhost", Criterion: verdict.Shows(Literal(name + "a")),
			Writes:    []Write{{ExpectedWrite: verdict.ExpectedWrite{Method: "POST", Path: "/", Values: map[string]string{"a[b]": Literal(value)}}}},
			Variables: []Variable{{Name: "A", About: value}},
			Steps:     []Step{{Action: Fill, Target: target, Text: Literal(value)}},
		}
		if target.IsZero() {
			return
		}
		data, err := f.Marshal()
		if err != nil {
			t.Fatal(err)
		}
		read, _ := Parse("f.yaml", data)
		bound, err := read.Bind(func(string) (string, bool) { return "leaked", true })
		if err != nil {
			t.Fatal(err)
		}
		target.Name = name
		if s := bound.Steps[0]; len(bound.Steps) != 1 || s.Target != target || s.Text != value || !slices.Equal(bound.Criterion.Phrases(), []string{name + "a"}) || bound.Writes[0].Values["a[b]"] != value {
			t.Fatalf("%s\nwas read as %+v", data, bound)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(readFile(f, fixture))
	f.Add([]byte(head + "steps: &a [*a]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if parsed, err := Parse("f.yaml", data); (parsed == nil) == (err == nil) {
			t.Fatalf("flow %v with error %v", parsed, err)
		}
	})
}
