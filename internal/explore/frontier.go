package explore

import (
	"slices"
	"strings"
)

// maxLinks bounds the memory that a site with endless links can take.
const maxLinks = 20_000

// A link is an address that was found, and how.
type link struct {
	address
	// from is where the link stands and click is how to follow it there. The start has neither.
	from  *place
	click action
	// source is the template of the page it was first seen on.
	source string

	key    templateKeys
	opened bool
	// shunned is true for a link that is like one suspected of writing.
	shunned  bool
	seenOn   int // pages that hold the link
	lastSeen *place
}

// templateKeys caches an address's keys, which every pick compares.
type templateKeys struct {
	path, template, variant, edge string
	// pairs are the query's, each with the path.
	families, pairs []string
}

// A family is the templates that differ in one word.
type family struct {
	members map[string]bool
	shapes  map[string]bool
	// repeats counts the members opened since one last looked different.
	repeats int
}

// A frontier decides which link to open next: first what is least like anything opened.
type frontier struct {
	// samples is how many pages of a template are opened, or 0 for all.
	samples int
	// home is the folder of the start page, which comes before the rest of the site.
	home     string
	links    []*link
	byURL    map[string]*link
	opened   map[string]int // by each of a link's keys
	families map[string]*family
	pages    int
	// suspects are the links that were answered as writes are.
	suspects []*link
}

func newFrontier(home string, samples int) *frontier {
	return &frontier{
		samples: samples, home: home,
		byURL: map[string]*link{}, opened: map[string]int{}, families: map[string]*family{},
	}
}

// add notes a link and returns the first one found with its address.
func (f *frontier) add(l *link) *link {
	if known, ok := f.byURL[l.url]; ok {
		if known.lastSeen != l.from {
			known.seenOn++
			known.lastSeen = l.from
		}
		return known
	}
	l.key = templateKeys{
		path: "path " + l.path(), template: l.template(), variant: l.variant(),
		edge: l.source + " > " + l.template(), families: l.families(),
	}
	for _, pair := range l.query {
		l.key.pairs = append(l.key.pairs, l.key.path+" "+pair)
	}
	l.seenOn, l.lastSeen = 1, l.from
	l.shunned = slices.ContainsFunc(f.suspects, l.sameKind)
	for _, name := range l.key.families {
		if f.families[name] == nil {
			f.families[name] = &family{members: map[string]bool{}, shapes: map[string]bool{}}
		}
		f.families[name].members[l.key.template] = true
	}
	f.byURL[l.url] = l
	f.links = append(f.links, l)
	return l
}

func (f *frontier) full() bool { return len(f.links) >= maxLinks }

// open marks a link as followed.
func (f *frontier) open(l *link) {
	if l.opened {
		return
	}
	l.opened = true
	for _, key := range append([]string{l.key.path, l.key.template, l.key.variant, l.key.edge}, l.key.pairs...) {
		f.opened[key]++
	}
}

// learn notes the shape of the page that a link led to.
func (f *frontier) learn(l *link, shape string) {
	f.pages++
	for _, name := range l.key.families {
		kin := f.families[name]
		if !kin.shapes[shape] {
			kin.shapes[shape] = true
			kin.repeats = 0
		}
		kin.repeats++
	}
}

// folded reports whether enough pages like the link's have been seen.
func (f *frontier) folded(l *link) bool {
	if f.samples == 0 {
		return false
	}
	if opened := f.opened[l.key.template]; opened >= f.samples {
		// Another order, or a link from another kind of page, may still be the broken one.
		novel := f.opened[l.key.variant] == 0 || f.opened[l.key.edge] == 0
		return !novel || opened >= 3*f.samples
	}
	return !f.inMenu(l) && f.largeFamily(l) != ""
}

// inMenu reports whether most pages hold the link. It is then worth opening however alike its neighbours looked.
func (f *frontier) inMenu(l *link) bool { return 2*l.seenOn > f.pages }

// largeFamily names the link's family of many pages that have proved alike, if it has one.
func (f *frontier) largeFamily(l *link) string {
	for _, name := range l.key.families {
		if kin := f.families[name]; kin.repeats >= f.samples && len(kin.members) > 2*f.samples {
			return name
		}
	}
	return ""
}

// familiarity is 0 for a link to something wholly new.
func (f *frontier) familiarity(l *link) int {
	score := min(f.opened[l.key.path], 8) + 10*f.opened[l.key.template] + 5*f.opened[l.key.variant]
	for _, name := range l.key.families {
		if !f.inMenu(l) {
			score += max(f.families[name].repeats-1, 0)
		}
	}
	isNew := func(pair string) bool { return f.opened[pair] == 0 }
	if len(l.key.pairs) > 0 && !slices.ContainsFunc(l.key.pairs, isNew) {
		score += 6 // it only combines what is known
	}
	if !strings.HasPrefix(l.url, f.home) {
		score += 3
	}
	return score
}

// urgency is how many times more of the time pages get than controls, while l is the next link.
func (f *frontier) urgency(l *link) int {
	if f.familiarity(l) == 0 {
		return 3
	}
	return 1
}

// waiting returns the links still worth opening, in the order they were found.
func (f *frontier) waiting() []*link {
	return slices.DeleteFunc(slices.Clone(f.links), func(l *link) bool { return l.opened || l.shunned || f.folded(l) })
}

// next returns the link to open, or nil when none is left.
func (f *frontier) next() *link {
	return least(f.waiting(), f.familiarity)
}

// least returns the first item with the lowest score, or nil.
func least[T any](items []*T, score func(*T) int) *T {
	var best *T
	var lowest int
	for _, item := range items {
		s := score(item)
		if best == nil || s < lowest {
			best, lowest = item, s
		}
	}
	return best
}
