package view

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/text/lazy"
)

func isWordCharacter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

var closingBrackets = lazy.Compile(`\s*\([^)]*\)\s*$`)

// bare drops the marks around a folded name and a last part in brackets, as in "email (required):".
func bare(name string) string {
	isMark := func(r rune) bool { return !isWordCharacter(r) && r != ')' }
	stripped := strings.TrimFunc(closingBrackets.ReplaceAllString(strings.TrimFunc(name, isMark), ""), isMark)
	if stripped != "" {
		return stripped
	}
	return name
}

// A nameTest says whether a control goes by a name. The tests of one search come closest first.
type nameTest func(c *outline.Control) bool

func nameTests(name string) []nameTest {
	folded := fold(name)
	unquoted := strings.Trim(folded, `'"`)
	start, clipped := strings.CutSuffix(unquoted, "…")
	either := func(test func(string) bool) nameTest {
		return func(c *outline.Control) bool { return test(fold(c.Name)) || c.Text != "" && test(fold(c.Text)) }
	}
	return []nameTest{
		func(c *outline.Control) bool { return c.Name == name || c.Text == name },
		either(func(own string) bool { return own == folded }),
		either(func(own string) bool {
			return own == unquoted || bare(own) == unquoted || clipped && strings.HasPrefix(own, start)
		}),
		either(func(own string) bool { // "Comments 4", but not "Comments off"
			rest, found := strings.CutPrefix(own, unquoted+" ")
			return found && !strings.ContainsFunc(rest, unicode.IsLetter)
		}),
	}
}

// Clickable returns the controls that a click on this name could mean. More than one is ambiguous.
func (v *View) Clickable(name string) []outline.Control {
	found := v.closest(nameTests(name), func(*outline.Control) bool { return true })
	// A field that only borrows its name from a button's neighbour is not what a click means.
	borrowsName := func(c outline.Control) bool { return c.Fallback && c.Input != "" }
	if named := slices.DeleteFunc(slices.Clone(found), borrowsName); len(named) > 0 {
		found = named
	}
	leadsElsewhere := func(c outline.Control) bool { return !sameDestination(&c, &found[0]) }
	if len(found) > 1 && !slices.ContainsFunc(found, leadsElsewhere) {
		return found[:1]
	}
	return found
}

// Fillable returns the inputs that this label could mean. A radio group is given as its first radio.
func (v *View) Fillable(label string) []outline.Control {
	folded := fold(label)
	tests := append(nameTests(label),
		func(c *outline.Control) bool { return c.Group != "" && bare(fold(c.Group)) == bare(folded) },
		func(c *outline.Control) bool { return c.Field != "" && fold(c.Field) == folded },
		func(c *outline.Control) bool {
			return strings.HasPrefix(fold(c.Name), folded+" ") || strings.HasPrefix(fold(c.Name), folded+": ")
		},
	)
	found := v.closest(tests, func(c *outline.Control) bool { return c.Input != "" })
	// An open list goes by the name of its field.
	isList := func(c outline.Control) bool { return c.Role == "listbox" }
	isOpenField := func(c outline.Control) bool { return slices.Contains(c.States, "expanded") && !isList(c) }
	if slices.ContainsFunc(found, isOpenField) {
		found = slices.DeleteFunc(found, isList)
	}
	otherGroup := func(c outline.Control) bool {
		return c.Input != "radio" || c.Field != found[0].Field || c.Group != found[0].Group || c.Form != found[0].Form
	}
	if len(found) > 1 && !slices.ContainsFunc(found, otherGroup) && fold(found[0].Name) != fold(found[1].Name) {
		return found[:1]
	}
	return found
}

// closest returns the controls that pass the first test that any passes, those of an open modal dialog if it has some.
func (v *View) closest(tests []nameTest, eligible func(*outline.Control) bool) []outline.Control {
	for _, test := range tests {
		var found []outline.Control
		for i := range v.Page.Controls {
			if c := &v.Page.Controls[i]; eligible(c) && test(c) {
				found = append(found, *c)
			}
		}
		if len(found) > 0 {
			return v.InReach(found)
		}
	}
	return nil
}

// InReach narrows controls to those in the open modal dialog, if any are.
func (v *View) InReach(controls []outline.Control) []outline.Control {
	isBehind := func(c outline.Control) bool { return v.lineOf[c.Index] >= v.Page.Modal }
	if inModal := slices.DeleteFunc(slices.Clone(controls), isBehind); len(inModal) > 0 {
		return inModal
	}
	return controls
}

// Nearest returns a few controls whose names are most like this one, best first.
func Nearest(page *outline.Page, name string) []outline.Control {
	const wanted, leastLikeness = 5, 0.45
	type scored struct {
		control  outline.Control
		likeness float64
	}
	var found []scored
	folded := Clip(fold(name), maxName)
	for _, c := range page.Controls {
		own := Clip(fold(c.Name), maxName)
		longest := float64(max(len([]rune(own)), len([]rune(folded)), 1))
		likeness := 1 - float64(levenshtein.ComputeDistance(own, folded))/longest
		if len(own) > 2 && strings.Contains(folded, own) || strings.Contains(own, folded) {
			likeness = 0.5 + likeness/2
		}
		if likeness >= leastLikeness {
			found = append(found, scored{c, likeness})
		}
	}
	slices.SortStableFunc(found, func(a, b scored) int { return int(1000 * (b.likeness - a.likeness)) })
	var nearest []outline.Control
	for _, s := range found[:min(len(found), wanted)] {
		nearest = append(nearest, s.control)
	}
	return nearest
}
