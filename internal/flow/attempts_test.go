package flow

import (
	"fmt"
	"testing"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

var attempted = []record.Write{
	{Write: wire.Write{Method: "POST", Host: "shop.test", Path: "/orders/:param/", Fields: []string{"name", "qty"}, Query: []string{"lang"}}},
	{Write: wire.Write{Method: "POST", Host: "api.test", Path: "/ajax", Action: "save"}},
	{Write: wire.Write{Method: "PUT", Host: "shop.test", Path: "/beat"}, Background: true},
}

func TestMissing(t *testing.T) {
	for writes, want := range map[string]int{
		"[post /orders/*]":                  0,
		"['POST /orders/:id']":              0,
		"[POST /**, POST /orders/*]":        0,
		"[POST /orders]":                    1,
		"[POST /orders/7]":                  1,
		"[POST /orders/*/items]":            1,
		"[PUT /orders/*]":                   1,
		"[POST /orders/*, POST /orders/**]": 1,

		"[{method: POST, path: /orders/*, fields: [qty, lang]}]":    0,
		"[{method: POST, path: /orders/*, fields: [qty, price]}]":   1,
		"[{method: POST, path: /ajax, host: API.test}]":             0,
		"[{method: POST, path: /ajax, host: shop.test}]":            1,
		"[{method: POST, path: /ajax, action: save}]":               0,
		"[{method: POST, path: /ajax, action: lock}]":               1,
		"[{method: POST, path: /ajax, operation: CreateOrderItem}]": 1,
	} {
		if got := mustParse(t, head+"writes: "+writes).Missing(attempted); len(got) != want {
			t.Errorf("%s: missing %v, want %d", writes, got, want)
		}
	}
}

func TestWritesOfLeavesOutWhatTheNextPageSendsAsItLoads(t *testing.T) {
	got := fmt.Sprint(WritesOf([]record.Write{
		{Call: 2, Write: wire.Write{Kind: wire.WriteDocument, Method: "POST", Path: "/login", Sent: true}},
		{Call: 2, Write: wire.Write{Method: "POST", Path: "/news"}},
		{Call: 3, Write: wire.Write{Method: "POST", Path: "/save"}},
	}, ""))
	if want := "[POST /login POST /save]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWritesOf(t *testing.T) {
	got := fmt.Sprint(WritesOf(append(attempted[:3:3], attempted...), "shop.test"))
	if want := "[POST /orders/:param/ with name, qty POST api.test/ajax (action save)]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
