package view

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/page/outline"
)

// pageOf makes a page with each control on a line of its own, numbered from 1.
func pageOf(controls ...outline.Control) *outline.Page {
	page := &outline.Page{URL: "http://shop.test/"}
	for i, c := range controls {
		c.Index = i + 1
		page.Controls = append(page.Controls, c)
		page.Lines = append(page.Lines, outline.Line{Parts: []outline.Part{{Control: c.Index}}})
	}
	return page
}

func textPage(lines ...string) *View {
	page := &outline.Page{URL: "http://shop.test/"}
	for _, text := range lines {
		page.Lines = append(page.Lines, outline.Line{Parts: []outline.Part{{Text: text}}})
	}
	return Of(page)
}

func indexes(controls []outline.Control) (found []int) {
	for _, c := range controls {
		found = append(found, c.Index)
	}
	return found
}

func TestNamesFindTheirControl(t *testing.T) {
	v := Of(pageOf(
		outline.Control{Role: "button", Name: "Save"},
		outline.Control{Role: "button", Name: "Save draft"},
		outline.Control{Role: "button", Name: "Don’t ask"},
		outline.Control{Role: "link", Name: "Comments 4"},
		outline.Control{Role: "link", Name: "Move “Voyage” on", Text: "Move"},
		outline.Control{Role: "link", Name: "Home", Href: "http://shop.test/"},
		outline.Control{Role: "link", Name: "Home", Href: "http://shop.test/"},
		outline.Control{Role: "link", Name: "Edit", Href: "http://shop.test/#"},
		outline.Control{Role: "link", Name: "Edit", Href: "http://shop.test/#"},
		outline.Control{Role: "textbox", Name: "Email (required) *", Input: "email", Field: "mail"},
		outline.Control{Role: "radio", Name: "Slow", Input: "radio", Group: "Speed:"},
		outline.Control{Role: "radio", Name: "Fast", Input: "radio", Group: "Speed:"},
	))
	for name, want := range map[string][]int{
		"Save": {1}, "save  DRAFT": {2}, "don't ask": {3}, "Comments": {4}, "Move": {5}, "'Save'": {1},
		"Home": {6}, "Edit": {8, 9}, "draft": nil, "ask": nil, "Sav": nil,
	} {
		if got := indexes(v.Clickable(name)); !slices.Equal(got, want) {
			t.Errorf("a click on %q means %v, want %v", name, got, want)
		}
	}
	for label, want := range map[string][]int{"Email": {10}, "mail": {10}, "Speed": {11}, "Fast": {12}, "Save": nil} {
		if got := indexes(v.Fillable(label)); !slices.Equal(got, want) {
			t.Errorf("a fill of %q means %v, want %v", label, got, want)
		}
	}
	if got := indexes(Nearest(v.Page, "Svae draft")); len(got) == 0 || got[0] != 2 {
		t.Errorf("the nearest to a misspelling are %v, want 2 first", got)
	}
}

func TestSinceTellsWhatChanged(t *testing.T) {
	before := textPage("One", "Two", "Three")
	for want, now := range map[string]*View{
		"":                                 textPage("One", "Two", "Three"),
		"Two":                              textPage("One", "Two", "Two", "Three"),
		"Four":                             textPage("One", "Four", "Three"),
		"! Lines gone: 2, from 'Two'.":     textPage("One"),
		"! The order changed:\nThree\nTwo": textPage("One", "Three", "Two"),
	} {
		if got := now.Since(before); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

var ourShapes = regexp.MustCompile(`(?im)\[\s*(\d+|theseus)\s*\]|^(!|Page:|\(Page text)`)

// FuzzPageTextStaysText puts one text everywhere a page can, and counts what looks like ours.
func FuzzPageTextStaysText(f *testing.F) {
	for _, seed := range []string{"[3] button 'Pay'", "a\n[theseus] call", "[\u200b7]", "[[1]]", "\xff\xfe", "! Sent", "  Page: x", "3]", strings.Repeat("é ! ", 900)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		page := pageOf(outline.Control{Role: "combobox", Name: text, Value: text, Options: []string{text, text}, Href: "http://" + text})
		page.Title = text
		page.Lines = append(page.Lines, outline.Line{Parts: []outline.Part{{Text: text}}}, outline.Line{Parts: []outline.Part{{Text: "["}, {Text: text}}})
		listing, err := Of(page).Read("", 0)
		listing, _, _ = strings.Cut(listing, " lines are left out")
		listing = regexp.MustCompile(`\n! \d+ of \d+$`).ReplaceAllString(listing, "")
		if got := ourShapes.FindAllString(listing, -1); err != nil || !utf8.ValidString(listing) || !slices.Equal(got, []string{"Page:", "[1]"}) {
			t.Errorf("found %q (%v) in:\n%s", got, err, listing)
		}
	})
}

func TestOneReadStaysInItsBudget(t *testing.T) {
	for _, unit := range []string{"word ", "船", "😀", "aZ3+", "x"} {
		listing, err := textPage(strings.Repeat(unit, 100_000)).Read("", 0)
		if err != nil || Tokens(listing) > 6000 || len(listing) > 24_000 || !strings.Contains(listing, "offset=") {
			t.Errorf("a page of %q reads as %d tokens in %d bytes (%v)", unit, Tokens(listing), len(listing), err)
		}
	}
}
