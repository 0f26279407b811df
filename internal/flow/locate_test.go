package flow

import (
	"testing"

	"github.com/theseus/theseus/internal/page/outline"
)

var cart = &outline.Page{
	Lines: []outline.Line{
		{Parts: []outline.Part{{Text: "Anchor rope"}, {Cell: true}, {Control: 1}}},
		{Parts: []outline.Part{{Control: 3}, {Cell: true}, {Control: 2}}},
	},
	Controls: []outline.Control{
		{Index: 1, Role: "button", Name: "Change"},
		{Index: 2, Role: "button", Name: "Change"},
		{Index: 3, Role: "link", Name: "Brass bell"},
		{Index: 4, Role: "button", Name: "Pay"},
		{Index: 5, Role: "button", Name: "Pay", Frame: "Card"},
		{Index: 6, Role: "textbox", Name: "Number", Frame: "Card"},
		{Index: 7, Role: "button", Name: "Close the cart", Text: "×"},
	},
}

func TestLocate(t *testing.T) {
	for target, want := range map[Target]int{
		{Name: "brass  BELL"}:                3,
		{Name: "Brass"}:                      0,
		{Role: "button", Name: "Brass bell"}: 0,
		{Name: "Change"}:                     0,
		{Name: "Change", Nth: 2}:             2,
		{Name: "Change", Nth: 3}:             0,
		{Name: "Change", Near: "rope"}:       1,
		{Name: "Change", Near: "Brass bell"}: 2,
		{Name: "Change", Near: "Sail"}:       0,
		{Name: "Pay"}:                        4,
		{Name: "Pay", Frame: "Card"}:         5,
		{Name: "Pay", Frame: "Other"}:        0,
		{Name: "Number"}:                     6,
		{Name: "×"}:                          7,
	} {
		if got, miss := target.Locate(cart); got.Index != want || (miss != nil) != (want == 0) {
			t.Errorf("%v: found %d (%v), want %d", target, got.Index, miss, want)
		}
	}
}

func TestTargetOfFindsItsControlAgain(t *testing.T) {
	for _, control := range cart.Controls {
		if got, miss := TargetOf(cart, control).Locate(cart); got.Index != control.Index {
			t.Errorf("control %d was found as %d (%v)", control.Index, got.Index, miss)
		}
	}
}

func TestAControlInAModalDialogComesFirst(t *testing.T) {
	page := *cart
	page.Modal = 1
	if got, miss := (Target{Name: "Change"}).Locate(&page); got.Index != 1 {
		t.Errorf("found %d (%v)", got.Index, miss)
	}
}
