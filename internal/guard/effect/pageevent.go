package effect

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/form"
)

// pageEvent knows the frameworks that post every event of a page to that
// page's own address. The address then says nothing: /search may delete.
func pageEvent(r *Request) (Result, bool) {
	has := func(part string) bool {
		return slices.ContainsFunc(r.Form.Fields, func(f form.Field) bool { return strings.Contains(f.Name, part) })
	}
	switch {
	case r.Header.Get("Next-Action") != "", has("$ACTION_"):
		return found(Unknown, "server action", r.Header.Get("Next-Action")), true
	case len(r.Header.Values("X-Livewire")) > 0:
		return found(Unknown, "livewire", ""), true
	case has("__VIEWSTATE"), has(".faces.ViewState"):
		return found(Unknown, "postback", r.Form.Value("__EVENTTARGET")), true
	}
	return Result{}, false
}
