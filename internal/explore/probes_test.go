package explore

import (
	"fmt"
	"slices"
	"testing"

	"github.com/theseus/theseus/internal/page/outline"
)

func TestNewControlsAreTriedInPassing(t *testing.T) {
	here, elsewhere := &place{visit: &visit{kind: "/a"}}, &place{visit: &visit{kind: "/b"}}
	controls := newAgenda()
	add := func(at *place, name string, promise int) {
		controls.add(at, action{key: name, control: outline.Control{Name: name}}, promise)
	}
	add(elsewhere, "far", promiseForm)
	add(here, "close", promiseLittle)
	for i := range 6 {
		add(here, fmt.Sprint("menu", i), promiseButton)
	}
	add(here, "form", promiseForm)

	var tried []string
	for p := controls.newAt(here); p != nil; p = controls.newAt(here) {
		tried = append(tried, p.key)
		controls.done(p, true)
	}
	if want := []string{"form", "menu0", "menu1", "menu2"}; !slices.Equal(tried, want) {
		t.Errorf("tried %v, want %v", tried, want)
	}
}
