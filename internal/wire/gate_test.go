package wire

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/weburl"
)

func TestClampDistrustsTheEngine(t *testing.T) {
	long := "a\n[theseus]\x1b" + strings.Repeat("é", 5000)
	got := Write{
		Kind: WriteKind(long), Method: long, Path: long, Why: long, BodySize: -1, Fields: slices.Repeat([]string{long}, 500),
		Values: map[string]string{"title": long, "password": "hunter2"},
	}.Clamp([]string{"title"})
	encoded, _ := json.Marshal(got)
	if text := string(encoded); len(text) > 12_000 || strings.Contains(text, `\`) || strings.Contains(text, "hunter2") || got.Kind != WriteRequest || got.BodySize != 0 || got.Values["title"] == "" {
		t.Errorf("got %s", text)
	}
}

func TestTheSuggestedPatternMatchesItsWrite(t *testing.T) {
	for _, path := range []string{"/", "/items/:param/delete", "/a/:param/b/:param", "/a/:param/b/:param/c/:param/d"} {
		pattern, err := weburl.ParsePattern(Write{Scheme: "https", Host: "shop.test:8443", Path: path}.Pattern())
		if err != nil || !pattern.Match("https://shop.test:8443"+strings.ReplaceAll(path, ":param", "7")) {
			t.Errorf("%s: got %v, %v", path, pattern, err)
		}
	}
}

func TestTheWayToAllowAWriteIsNoWiderThanNeeded(t *testing.T) {
	for want, write := range map[string]Write{
		`adding http://shop.test/search to allow in a site profile or to THESEUS_WRITE_ALLOW`: {Method: "POST", Path: "/search"},
		`{url: "http://shop.test/ajax", methods: [POST], fields: {"action": "list"}} to`:      {Method: "POST", Path: "/ajax", ActionField: "action", Action: "list"},
		`{url: "http://shop.test/wiki/*", methods: [GET]} to allow in a site profile, with`:   {Method: "GET", Path: "/wiki/:param"},
	} {
		if write.Scheme, write.Host = "http", "shop.test"; !strings.Contains(write.Explain(), want) {
			t.Errorf("got %s, want %s", write.Explain(), want)
		}
	}
}
