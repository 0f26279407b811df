package session

import (
	"strings"
	"testing"
	"time"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

func TestPhrasesMatchAsAReaderWould(t *testing.T) {
	for _, c := range []struct {
		phrase, page string
		shown        bool
	}{
		{"Order placed", "Your\nORDER\u00a0 placed.", true},
		{"Order placed", "Orderplaced", true},
		{"Order placed", "Order not placed", false},
		{"It's done", "It’s done", true},
		{"Total: 5", "Total : 5 EUR", true},
		{"注文完了", "注文\n完了しました", true},
		{"Saved", "StatusSaved", true},
		{"Saved", "Unsaved changes", false},
		{"Saved", "UNSAVED", false},
		{"notable", "not able", false},
		{"Total 12", "Total 120", false},
		{"Total 12", "Total 1 2", false},
		{"2 items", "12 items", false},
		{"a.c", "abc", false},
	} {
		if missing := lacking(parsePhrases(`"`+c.phrase+`"`), c.page, false); (len(missing) == 0) != c.shown {
			t.Errorf("%q in %q: shown is %t, want %t", c.phrase, c.page, !c.shown, c.shown)
		}
	}
}

func TestAnEchoIsOnlyWhatTheAgentSupplied(t *testing.T) {
	for _, c := range []struct {
		typed, address string
		echoed         bool
	}{
		{typed: "order PLACED now", echoed: true},
		{typed: "Order|placed", echoed: true},
		{address: "/?q=Order+placed", echoed: true},
		{typed: "Order"},
		{address: "/order-placed"},
	} {
		v, _ := newVerdict("'Order placed'")
		for piece := range strings.SplitSeq(c.typed, "|") {
			v.supply(piece)
		}
		if v.supplyAddress(c.address); v.echoes("Results for Order placed") != c.echoed {
			t.Errorf("%+v: echoed is %t", c, !c.echoed)
		}
	}
}

func TestWritesAreToldApartByCause(t *testing.T) {
	var log writeLog
	check := func(path string, size int64, after time.Duration, background bool) {
		t.Helper()
		w := record.Write{At: time.Now().Add(after), Write: wire.Write{Kind: wire.WriteRequest, Method: "POST", Path: path, BodySize: size}}
		if got := log.add(w).Background; got != background {
			t.Errorf("%s: background is %t, want %t", path, got, background)
		}
	}
	check("/rpc", 20, 0, true) // before any action
	log.noteInput()
	check("/rpc", 22, 0, true) // the same again, by chance during one
	check("/analytics/collect", 90, 0, true)
	if log.faked {
		t.Fatal("background writes alone count as faked")
	}
	check("/rpc", 300, 0, false)
	log.noteActionEnd()
	check("/orders", 50, time.Second, false)
	check("/later", 50, time.Minute, true)
	if !log.faked || !log.fakedLate {
		t.Errorf("faked is %t and fakedLate %t, want both", log.faked, log.fakedLate)
	}
	if lines, writes := log.take(); len(writes) != 6 || len(lines) != 3 || !strings.Contains(lines[2], "Background writes blocked: 4") {
		t.Errorf("%d writes are told as %q", len(writes), lines)
	}
}
