package secrets

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readText(t *testing.T, content string) (map[string]string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestRead(t *testing.T) {
	for content, want := range map[string]string{
		"A=pa$$word":                        "pa$$word",
		"\ufeff# note\r\n\r\nA=one\r\n":     "one",
		"export A = two words  # comment\n": "two words",
		"A=old\n\nA=new":                    "new",
		"A=a#b=c":                           "a#b=c",
		`A='it\n $HOME #1' # comment`:       `it\n $HOME #1`,
		`A="say \"hi\"\n\q\\"`:              "say \"hi\"\n\\q\\",
		"A=\"first\r\nsecond\"\r\n":         "first\nsecond",
		"A= # unset":                        "",
		"\xff\xfeA\x00=\x00\xe9\x00":        "é",
	} {
		if got, err := readText(t, content); err != nil || !maps.Equal(got, map[string]string{"A": want}) {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
}

func TestReadNamesTheCauseOnly(t *testing.T) {
	for content, want := range map[string]string{
		"A=1\nZq7":                          "line 2 is not NAME=value",
		"A='1\n2'\nB=\"Zq7":                 "line 3 opens a quote",
		"A='x'Zq7":                          "line 1 has text after",
		"A=Zq7\xff":                         "not UTF-8",
		"A=" + strings.Repeat("Zq7", 4000):  "more than 10000 characters",
		"#" + strings.Repeat("Zq7", 90_000): "limit of 256 KB",
	} {
		_, err := readText(t, content)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Zq7") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("export A=\"b\\n\" # c\nD='e'\nF=g")
	f.Fuzz(func(t *testing.T, text string) {
		values, _ := parse(text)
		for name := range values {
			if name == "" || !strings.Contains(text, name) {
				t.Errorf("made up the name %q", name)
			}
		}
	})
}
