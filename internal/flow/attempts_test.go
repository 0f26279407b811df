package flow

import (
	"fmt"
	"testing"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/run/record"
)

func TestWritesOfDeclaresOnlyWhatAStepCaused(t *testing.T) {
	post := func(host, path string, timing policy.Timing) record.Write {
		return record.Write{Write: traffic.Write{Method: "POST", Host: host, Path: path, Cause: policy.Cause{Timing: timing}}}
	}
	order := post("shop.test", "/orders/:param/", policy.OnAction)
	order.Fields, order.Query = []string{"name", "qty"}, []string{"lang"}
	save := post("api.test", "/ajax", policy.Late)
	save.Action = "save"
	rename := post("shop.test", "/rpc", policy.OnAction)
	rename.Operation = "torrent-rename"
	beat := post("shop.test", "/beat", policy.Late)
	beat.Background = true
	search := post("shop.test", "/search", policy.OnAction)
	search.Effect = effect.LikelyRead

	got := fmt.Sprint(WritesOf([]record.Write{
		post("shop.test", "/first-load", policy.Unprompted), order, order, post("shop.test", "/next-load", policy.OnLoad),
		save, rename, beat, search,
	}, "shop.test"))
	want := "[POST /orders/:param/ with name, qty POST api.test/ajax (action save) POST /rpc (operation torrent-rename)]"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
