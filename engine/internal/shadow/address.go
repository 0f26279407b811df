package shadow

import (
	"net/url"
	"slices"
	"strings"

	"github.com/theseus/theseus/engine/internal/shadow/ledger"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
	"github.com/theseus/theseus/internal/text/lazy"
)

// An address is a URL without its query, and without what servers ignore: a last slash, or ".json".
type address struct {
	origin   string
	segments []string
	// scope tells the changes at one address apart. Only key heeds it.
	scope string
}

// odataKey is a segment such as People(7) or People('ann').
var odataKey = lazy.Compile(`^(\w+)\('?([^'(),=]+)'?\)$`)

func addressOf(u *url.URL) address {
	path := strings.TrimSuffix(strings.TrimSuffix(u.EscapedPath(), "/"), ".json")
	at := address{origin: u.Scheme + "://" + u.Host}
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		plain, _ := url.PathUnescape(segment) // EscapedPath is always valid
		if key := odataKey.FindStringSubmatch(plain); key != nil {
			at.segments = append(at.segments, key[1], key[2])
			continue
		}
		at.segments = append(at.segments, plain)
	}
	return at
}

func (a address) key() string { return a.origin + "/" + strings.Join(a.segments, "/") + "?" + a.scope }

func (a address) url() string {
	return a.origin + (&url.URL{Path: "/" + strings.Join(a.segments, "/")}).EscapedPath()
}

func (a address) is(other address) bool {
	return a.origin == other.origin && slices.Equal(a.segments, other.segments)
}

func (a address) isBeside(other address) bool { return a.parent().is(other.parent()) }

func (a address) last() string {
	if len(a.segments) == 0 {
		return ""
	}
	return a.segments[len(a.segments)-1]
}

func (a address) parent() address {
	return address{a.origin, a.segments[:max(0, len(a.segments)-1)], a.scope}
}

func (a address) child(segment string) address {
	return address{a.origin, slices.Concat(a.segments, []string{segment}), a.scope}
}

// noun names one item of the collection at this address.
func (a address) noun() string { return ledger.Singular(a.last()) }

// resembles reports whether two addresses differ in their ids alone.
func (a address) resembles(other address) bool {
	return a.origin == other.origin && slices.EqualFunc(a.segments, other.segments, func(mine, theirs string) bool {
		return mine == theirs || looksLikeID(mine) && looksLikeID(theirs)
	})
}

var versionSegment = lazy.Compile(`^v\d+$|^\d+\.\d+$`)

func looksLikeID(segment string) bool {
	return strings.ContainsAny(segment, "0123456789") && !versionSegment.MatchString(segment)
}

// objectOf returns a query or a form as an object. A repeated name has a list.
func objectOf(values url.Values) *tree.Object {
	o := &tree.Object{}
	for name, texts := range values {
		var list []any
		for _, text := range texts {
			list = append(list, text)
		}
		o.Set(name, list)
		if len(list) == 1 {
			o.Set(name, list[0])
		}
	}
	return o
}
