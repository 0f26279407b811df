package flow

import (
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

// pageLoad is about as long as a slow page takes to load.
const pageLoad = 5 * time.Second

// WritesOf declares each distinct write that a run's actions caused. The host
// is left out where it is startHost, so that the flow can run on another.
func WritesOf(attempted []record.Write, startHost string) []Write {
	var declared []Write
	var form *record.Write
	for _, attempt := range attempted {
		// What a script sends straight after a form went out is the next page loading, which may differ on another day.
		loading := form != nil && attempt.Kind != wire.WriteDocument && attempt.Call == form.Call && attempt.At.Sub(form.At) < pageLoad
		if attempt.Background || attempt.Kind == wire.WriteReport || loading || len(declared) == maxListItems {
			continue
		}
		if attempt.Kind == wire.WriteDocument && attempt.Sent {
			form = &attempt
		}
		w := Write{Method: attempt.Method, Path: attempt.Path, Fields: attempt.Fields, Action: attempt.Action, Operation: attempt.OperationName}
		if len(w.Fields) == 0 {
			w.Fields = attempt.Query
		}
		if attempt.Host != startHost {
			w.Host = attempt.Host
		}
		if !slices.ContainsFunc(declared, func(other Write) bool { return other.String() == w.String() }) {
			declared = append(declared, w)
		}
	}
	return declared
}

// Missing returns the declared writes that were not attempted. Order does not
// matter, and one request answers for only one of them.
func (f *Flow) Missing(attempted []record.Write) []Write {
	// A broad declaration gives its request up to a narrow one when it can take another.
	takenBy := map[int]int{}
	var assign func(declared int, tried map[int]bool) bool
	assign = func(declared int, tried map[int]bool) bool {
		for i := range attempted {
			if tried[i] || !f.Writes[declared].matches(attempted[i].Write) {
				continue
			}
			tried[i] = true
			if other, taken := takenBy[i]; !taken || assign(other, tried) {
				takenBy[i] = declared
				return true
			}
		}
		return false
	}
	var missing []Write
	for i, w := range f.Writes {
		if !assign(i, map[int]bool{}) {
			missing = append(missing, w)
		}
	}
	return missing
}

func (w Write) matches(attempt wire.Write) bool {
	fits := func(want, got string) bool { return want == "" || want == got }
	absent := func(name string) bool {
		return !slices.Contains(attempt.Fields, name) && !slices.Contains(attempt.Query, name)
	}
	return w.Method == attempt.Method && fits(w.Host, attempt.Host) && pathMatches(w.Path, attempt.Path) &&
		fits(w.Action, attempt.Action) && fits(w.Operation, attempt.OperationName) && !slices.ContainsFunc(w.Fields, absent)
}

// pathMatches compares by segment. A final slash does not matter.
func pathMatches(pattern, path string) bool {
	want, got := strings.Split(strings.TrimSuffix(pattern, "/"), "/"), strings.Split(strings.TrimSuffix(path, "/"), "/")
	for i, segment := range want {
		if segment == "**" && i == len(want)-1 {
			return true
		}
		if i == len(got) || segment != got[i] && segment != "*" && !strings.HasPrefix(segment, ":") {
			return false
		}
	}
	return len(want) == len(got)
}
