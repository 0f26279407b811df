package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/text/lazy"
)

// These have no ARIA role, or none that Playwright and a browser agree on.
var (
	labelledInputs = strings.Fields("password date time datetime datetime-local month week color file")
	scriptedRoles  = strings.Fields("clickable draggable dropzone hoverable text")
)

// locator writes the Playwright locator for a target. isField says that the step gives it a value.
func (s *script) locator(t flow.Target, isField bool) string {
	scope := "page"
	if t.Frame != "" {
		s.Frames = true
		for name := range strings.SplitSeq(t.Frame, " > ") {
			scope = s.call(scope, "frameLocator", s.quote(frameSelector(name)))
		}
	}
	if t.Near != "" {
		// The last element that holds both the text and the control is the innermost.
		both := s.call(s.call(scope, "locator", `"*"`), "filter",
			option{"hasText", s.text(t.Near)}, option{"has", s.control(scope, t, isField)})
		scope = s.call(both, "nth", -1)
	}
	code := s.control(scope, t, isField)
	if t.Nth > 0 {
		code = s.call(code, "nth", t.Nth-1)
	}
	return code
}

func (s *script) control(scope string, t flow.Target, isField bool) string {
	recorded := s.controls[t]
	// A typed value is recorded whatever its case, and only an inexact name ignores case.
	var exact []any
	if !slices.ContainsFunc(flow.Pieces(t.Name), func(p flow.Piece) bool { return p.Variable != "" }) {
		exact = []any{option{"exact", s.yes}}
	}
	byName := func(method string) string {
		return s.call(scope, method, append([]any{s.text(t.Name)}, exact...)...)
	}
	byRole := func(role string) string {
		return s.call(scope, "getByRole", append([]any{s.quote(role), option{"name", s.text(t.Name)}}, exact...)...)
	}
	switch {
	case t.Role == "canvas":
		return s.call(scope, "locator", `"canvas"`)
	case slices.Contains(scriptedRoles, t.Role):
		return s.call(byName("getByText"), s.or, byName("getByLabel"))
	case recorded.Fallback && recorded.Input == "editor":
		return s.call(scope, "locator", `"[contenteditable]"`)
	case recorded.Fallback && slices.Contains(labelledInputs, recorded.Input):
		return s.call(scope, "locator", s.quote("input[type="+recorded.Input+"]"))
	case recorded.Fallback:
		s.Patterns = true
		nameless := s.call(scope, "getByRole", s.quote(t.Role), option{"name", s.nameless})
		return s.call(byRole(t.Role), s.or, nameless)
	case recorded.Input == "editor", slices.Contains(labelledInputs, cmp.Or(recorded.Input, t.Role)):
		return byName("getByLabel")
	case t.Role == "" && isField:
		return s.call(byName("getByLabel"), s.or, byName("getByPlaceholder"))
	case t.Role == "":
		return s.call(s.call(byRole("button"), s.or, byRole("link")), s.or, byName("getByLabel"))
	}
	return byRole(t.Role)
}

var unnamedFrame = lazy.Compile(`^frame (\d+)$`)

// frameSelector finds a frame by each attribute that its name can come from.
func frameSelector(name string) string {
	if match := unnamedFrame.FindStringSubmatch(name); match != nil {
		return ":nth-match(iframe:visible:not([title], [aria-label], [name]), " + match[1] + ")"
	}
	var escaped strings.Builder
	for _, r := range name {
		if r == '\'' || r == '\\' || !unicode.IsPrint(r) {
			fmt.Fprintf(&escaped, `\%x `, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return fmt.Sprintf(`iframe:is([title='%[1]s'], [aria-label='%[1]s'], [name='%[1]s'])`, escaped.String())
}
