package shadow

import (
	"maps"
	"net/url"
	"slices"

	"github.com/theseus/theseus/engine/internal/shadow/ledger"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

// A scope is the part of a query that says whose data is meant, as workspace=a does. A write with one shows only
// in the reads that have it too.

// maxScopes bounds the work that one read can cause.
const maxScopes = 100

// scopeOf returns the parameters of a write that reads of its site have had too, encoded.
func (s *Shadow) scopeOf(r Request) string {
	origin := addressOf(r.URL).origin
	scope := r.URL.Query()
	maps.DeleteFunc(scope, func(name string, values []string) bool {
		isNeutral := name == "id" || ledger.ViewOf(tree.Of(name, values[0])).IsWhole()
		return isNeutral || !slices.ContainsFunc(s.seen.answers, func(read seenAnswer) bool {
			return !read.document && read.at.origin == origin && read.query.Has(name)
		})
	})
	if len(scope) == 0 {
		return ""
	}
	if s.changes.scopes == nil {
		s.changes.scopes = map[string]url.Values{}
	}
	if len(s.changes.scopes) < maxScopes {
		s.changes.scopes[scope.Encode()] = scope
	}
	return scope.Encode()
}

// scopesIn returns the scopes of held writes that a read's query has, the empty one first.
func (c *changes) scopesIn(query url.Values) []string {
	found := []string{""}
	for _, encoded := range slices.Sorted(maps.Keys(c.scopes)) {
		has := true
		for name, values := range c.scopes[encoded] {
			has = has && slices.Equal(values, query[name])
		}
		if has {
			found = append(found, encoded)
		}
	}
	return found
}

// outside returns a read's arguments without those of a scope, which filter nothing within it.
func (c *changes) outside(scope string, arguments *tree.Object) *tree.Object {
	rest := &tree.Object{}
	for name, value := range arguments.All() {
		if !c.scopes[scope].Has(name) {
			rest.Set(name, value)
		}
	}
	return rest
}
