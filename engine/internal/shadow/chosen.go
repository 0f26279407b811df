package shadow

import (
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

const (
	// shortestChosenID leaves out the numbers and short words that a page would not draw at random.
	shortestChosenID = 8
	maxChosenIDs     = 2000
)

// chosenIDs are the ids that a page itself gave to new items in its held writes. A server may be asked about one,
// since only the page's word says that it is new.
type chosenIDs map[string]bool

// noteChosenIDs adds the ids in sent that are not in before, which is what the server had.
func (c *changes) noteChosenIDs(sent, before any) {
	known := chosenIDs{}
	known.add(before, nil)
	if len(known) == maxChosenIDs {
		return // it cannot be told which are new
	}
	if c.chosen == nil {
		c.chosen = chosenIDs{}
	}
	c.chosen.add(sent, known)
}

func (c chosenIDs) add(value any, except chosenIDs) {
	list, _ := value.([]any)
	for _, item := range list {
		c.add(item, except)
	}
	object := tree.AsObject(value)
	id, _ := object.Get("id").(string)
	if len(id) >= shortestChosenID && !except[id] && len(c) < maxChosenIDs {
		c[id] = true
	}
	for _, member := range object.All() {
		c.add(member, except)
	}
}

// detailOfNewItem answers a read about a new item, such as its status, which the server knows nothing of. A page
// may take that 404 for a lost connection, where the real write would have given it something.
func (s *Shadow) detailOfNewItem(r Request) *Answer {
	if !strings.Contains(r.Header.Get("Accept"), "json") {
		return nil
	}
	at := addressOf(r.URL)
	named := at.parent().segments
	for _, values := range r.URL.Query() {
		named = slices.Concat(named, values)
	}
	isNew := func(text string) bool { return s.changes.chosen[text] || s.ids.In(text) }
	if !slices.ContainsFunc(named, isNew) {
		return nil
	}
	return new(answerJSON(http.StatusOK, tree.Of()))
}
