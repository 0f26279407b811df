package gate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/theseus/theseus/engine/internal/cause"
	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/wire"
)

func pressing(name string) cause.Action {
	return cause.Action{Call: 1, Tab: 1, Role: "button", Name: name}
}

func TestTheLabelThatWasPressedHoldsAGet(t *testing.T) {
	r := newRig(t, false, nil)
	link := pressing("Delete")
	link.Address = r.site.URL + "/x.php?id=3"
	r.causes.Begin(link)
	r.do("GET", "/x.php?id=3", "", asDocument...)
	arrived, writes, _ := r.seen()
	want := policy.Cause{Timing: policy.OnAction, Call: 1, Role: "button", Name: "Delete", Own: true}
	if len(arrived) > 0 || writes[0].Cause != want || !writes[0].Guess {
		t.Errorf("arrived %v, recorded %+v", arrived, writes)
	}
}

func TestASuspectedWriteIsReportedAndThenHeld(t *testing.T) {
	var flips atomic.Int32
	r := newRig(t, false, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/zork.php" {
			flips.Add(1)
			http.Redirect(w, r, "/users", http.StatusFound)
			return
		}
		fmt.Fprintf(w, `<!doctype html><a href="/zork.php?id=1">%d</a>`, flips.Load())
	})
	for _, target := range []string{"/users", "/zork.php?id=1", "/zork.php?id=2"} {
		r.do("GET", target, "", asDocument...)
	}
	news := r.news()
	if flips.Load() != 1 || len(news) != 1 || news[0].Suspected.Path != "/zork.php" || !slices.Equal(news[0].Suspected.Query, []string{"id"}) {
		t.Errorf("%d writes arrived, and the news is %+v", flips.Load(), news)
	}
}

func TestAHashIsAskedForItsDocumentOnce(t *testing.T) {
	r := newRig(t, false, nil)
	persisted := func(document, more string) string {
		return fmt.Sprintf(`{%s"extensions":{"persistedQuery":{"version":1,"sha256Hash":"%x"}}}`, more, sha256.Sum256([]byte(document)))
	}
	for _, document := range []string{"{a}", "{b}"} {
		if got := r.do("POST", "/graphql", persisted(document, ""), asJSON...); !strings.Contains(got.body, "PersistedQueryNotFound") {
			t.Fatalf("got %+v", got)
		}
	}
	r.do("POST", "/graphql", persisted("{a}", `"query":"{a}",`), asJSON...)
	r.handler.hashes.giveUp()
	got := r.do("POST", "/graphql", persisted("{b}", ""), asJSON...)
	if arrived, writes, _ := r.seen(); len(arrived) != 1 || len(writes) != 2 || strings.Contains(got.body, "NotFound") {
		t.Errorf("arrived %v, recorded %+v, answered %s", arrived, writes, got.body)
	}
}

func TestAPongLeavesWithoutTheEventPackedWithIt(t *testing.T) {
	r := newRig(t, false, echo)
	got := r.do("POST", "/socket.io/?EIO=4&transport=polling&sid=abc", "42[\"order\",1]\x1e3", "Content-Type", "text/plain")
	if _, writes, _ := r.seen(); got.body != "3" || len(writes) != 1 || writes[0].Sent {
		t.Errorf("the server got %q, recorded %+v", got.body, writes)
	}
}

func serveNotes(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "max-age=60")
	fmt.Fprint(w, `[{"id":1,"title":"Tides"}]`)
}

// createNote has the shadow make up a note, and returns its id.
func (r *rig) createNote() string {
	r.do("GET", "/notes", "")
	got := r.do("POST", "/notes", `{"title":"Charts"}`, "Origin", "https://app.test")
	var note struct{ ID json.Number }
	must(r.t, json.Unmarshal([]byte(got.body), &note))
	if got.status != http.StatusCreated || !strings.Contains(got.header.Get("Access-Control-Expose-Headers"), "Location") {
		r.t.Errorf("got %+v", got)
	}
	return note.ID.String()
}

func TestLaterReadsShowAHeldWriteAndTheHostIsTold(t *testing.T) {
	overBoth(t, serveNotes, func(t *testing.T, r *rig) {
		id := r.createNote()
		for _, path := range []string{"/notes", "/notes/" + id} {
			if got := r.do("GET", path, ""); !strings.Contains(got.body, "Charts") {
				t.Errorf("%s: got %s", path, got.body)
			}
		}
		r.do("GET", "/tags", "")
		_, writes, _ := r.seen()
		if news := r.news(); len(news) != 2 || news[0].Shadowed.Path != "/notes" || !writes[0].Shadowed || r.cachesCleared.Load() != 1 {
			t.Errorf("recorded %+v and %+v", writes, news)
		}
	})
}

func TestAMadeUpIDNeverLeaves(t *testing.T) {
	var leaked atomic.Value
	var id atomic.Value
	id.Store("no id yet")
	r := newRig(t, false, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if text := fmt.Sprint(r.URL, r.Header, string(body)); strings.Contains(text, id.Load().(string)) {
			leaked.Store(r.Method + " " + r.URL.Path)
		}
		serveNotes(w, r)
	})
	made := r.createNote()
	id.Store(made)
	r.SetPolicy(policy.Policy{Live: true})
	r.do("DELETE", "/notes/"+made, "")
	r.do("POST", "/links", `{"note":`+made+`}`)
	r.do("OPTIONS", "/notes/"+made, "", "Access-Control-Request-Method", "PUT")
	r.do("GET", "/live?note="+made, "", "Upgrade", "websocket", "Connection", "Upgrade")
	r.do("PUT", "/settings", "{}", "Referer", r.site.URL+"/notes/"+made, "Cookie", "a=1; last="+made)
	_, _ = r.try("POST", "/upload", strings.Repeat("x", 2*maxSeenBytes)+made)
	arrived, writes, _ := r.seen()
	if slices.ContainsFunc(writes, func(w traffic.Write) bool { return w.Effect == effect.Read }) {
		t.Errorf("one is told as a held read: %+v", writes)
	}
	if leaked.Load() != nil || !slices.Contains(arrived, "PUT /settings") {
		t.Errorf("leaked in %v; arrived %v", leaked.Load(), arrived)
	}
}

func TestAProfilesReplyWinsAndALikelyReadGetsNothingMadeUp(t *testing.T) {
	r := newRig(t, false, serveNotes)
	notes, err := weburl.ParsePattern("**/notes")
	must(t, err)
	r.SetPolicy(policy.Policy{Replies: []policy.Reply{{To: policy.Allowance{URL: notes}, Status: 202, Type: "text/plain", Body: "queued"}}})
	if got := r.do("POST", "/notes", `{"title":"Charts"}`); got.body != "queued" || got.header.Get(wire.OurPageHeader) != wire.OurPageFaked {
		t.Errorf("got %+v", got)
	}
	if got := r.do("POST", "/notes/search", `{"title":"Charts"}`); got.body != "{}" {
		t.Errorf("got %+v", got)
	}
	if got := r.do("GET", "/notes", ""); strings.Contains(got.body, "Charts") {
		t.Errorf("got %+v", got)
	}
}
