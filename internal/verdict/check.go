package verdict

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/page/view"
)

// Caps, in characters, on what a message quotes.
const (
	maxQuotedPhrase = 200
	// quotedContext is how much of a long block is kept on each side of the phrase.
	quotedContext = 80
)

// A Check is what a page shows of a criterion.
type Check struct {
	Met bool
	// Shown says which clauses hold, and Miss which do not and why. Each follows the words "the page".
	Shown, Miss string
	// Matched has the lines of the page that show the phrases.
	Matched []string

	// found has the phrases that show, as the page spells them.
	found []string
	// onErrorPage is true when the page, or a frame that shows a phrase, came with an error status.
	onErrorPage bool
}

// Check compares the criterion with what a page shows.
func (c Criterion) Check(sight outline.Sight) Check {
	page := levelPage(sight)
	check := Check{onErrorPage: len(c) > 0 && sight.Status >= http.StatusBadRequest}
	var shown, missed []string
	for _, clause := range c {
		var misses []string
		for _, term := range clause {
			seen := page.lookFor(term.Phrase)
			miss := page.miss(term, seen)
			if miss != "" {
				misses = append(misses, miss)
				continue
			}
			shown = append(shown, Clause{term}.describe(quote))
			if !term.Absent {
				check.note(seen)
			}
			break
		}
		if len(misses) == len(clause) {
			missed = append(missed, misses...)
		}
	}
	check.Met = len(missed) == 0
	check.Shown = joinStatements(shown)
	check.Miss = strings.Join(missed, ", and ")
	return check
}

func (c *Check) note(seen sighting) {
	c.found = append(c.found, seen.found)
	c.onErrorPage = c.onErrorPage || seen.frameStatus >= http.StatusBadRequest
	if !slices.Contains(c.Matched, seen.line) {
		c.Matched = append(c.Matched, seen.line)
	}
}

// joinStatements says "shows 'A' and 'B'" for "shows 'A'" and "shows 'B'".
func joinStatements(statements []string) string {
	const verb = "shows "
	joined := slices.Clone(statements)
	for i := 1; i < len(statements); i++ {
		if strings.HasPrefix(statements[i-1], verb) {
			joined[i] = strings.TrimPrefix(statements[i], verb)
		}
	}
	return strings.Join(joined, " and ")
}

func quote(text string) string { return view.Quote(text, maxQuotedPhrase+2*quotedContext) }

// A presence is how well a page shows a phrase. A higher one wins.
type presence int

const (
	nowhere presence = iota
	acrossBlocks
	partOfAWord
	struckOut
	negated
	affirmed
)

// A sighting is the best appearance of a phrase on a page.
type sighting struct {
	presence presence
	// found is the phrase as the page spells it, and line the text around it.
	found, line string
	frameStatus int
}

// A levelledPage is a sight whose blocks are levelled for matching.
type levelledPage struct {
	outline.Sight
	levelled []outline.Block
}

func levelPage(sight outline.Sight) levelledPage {
	page := levelledPage{Sight: sight, levelled: make([]outline.Block, len(sight.Blocks))}
	for i, block := range sight.Blocks {
		page.levelled[i] = outline.Block{Text: levelBlock(block.Text), WithStruck: levelBlock(block.WithStruck)}
	}
	return page
}

func (p levelledPage) lookFor(phrase string) sighting {
	wanted := patternOf(phrase)
	var best sighting
	for i, block := range p.levelled {
		seen, at := wanted.bestIn(block.Text)
		if seen < struckOut && block.WithStruck != "" {
			if struck, where := wanted.bestIn(block.WithStruck); struck > partOfAWord {
				seen, at = struckOut, where
			}
		}
		if seen > best.presence {
			best = sighting{seen, level(at.found), p.lineOf(i, at), p.Blocks[i].FrameStatus}
		}
		if seen == affirmed {
			break
		}
	}
	if best.presence == nowhere && wanted.MatchString(level(p.Text())) {
		best.presence = acrossBlocks
	}
	return best
}

// bestIn takes a levelled block.
func (p pattern) bestIn(text string) (best presence, where place) {
	places := p.placesIn(text)
	segmented := len(places) > 0 && strings.ContainsRune(text, outline.WordEdge)
	for _, at := range places {
		seen := affirmed
		switch {
		case !at.isWhole(segmented):
			seen = partOfAWord
		case at.isNegated():
			seen = negated
		}
		if seen > best {
			best, where = seen, at
		}
		if seen == affirmed {
			break
		}
	}
	return best, where
}

// lineOf gives a short block as the page has it, and of a long one the words around the phrase.
func (p levelledPage) lineOf(block int, at place) string {
	whole := outline.Block{Text: cmp.Or(p.Blocks[block].WithStruck, p.Blocks[block].Text)}
	if strings.Contains(p.levelled[block].Text, at.before+at.found) {
		whole = p.Blocks[block]
	}
	before, after := []rune(at.before), []rune(at.after)
	if len(before) <= quotedContext && len(after) <= quotedContext {
		return whole.Line()
	}
	lead, trail := at.before, at.after
	if len(before) > quotedContext {
		_, lead, _ = strings.Cut(string(before[len(before)-quotedContext:]), " ")
		lead = "… " + lead
	}
	if len(after) > quotedContext {
		trail = string(after[:quotedContext])
		trail = trail[:max(0, strings.LastIndex(trail, " "))] + " …"
	}
	return outline.Block{Text: lead + at.found + trail}.Line()
}

// miss says why the term does not hold, to follow "the page". It returns "" if it does.
func (p levelledPage) miss(term Term, seen sighting) string {
	phrase := quote(term.Phrase)
	if term.Absent {
		switch {
		case seen.presence >= struckOut:
			return "still shows " + phrase + " (in " + quote(seen.line) + ")"
		case p.Ours:
			return "is not the site's own, so it cannot show that " + phrase + " is absent"
		case p.Partial:
			return "could not be seen whole, so it may still show " + phrase
		}
		return ""
	}
	miss := "does not show " + phrase
	switch seen.presence {
	case affirmed:
		return ""
	case negated:
		return miss + " (the sentence " + quote(seen.line) + " denies it)"
	case struckOut:
		return miss + " (it is struck out)"
	case partOfAWord:
		return miss + " (in " + quote(seen.line) + " it is only part of a word or number)"
	case acrossBlocks:
		return miss + " (its words are in separate blocks, such as two cells, and each needs a phrase of its own)"
	case nowhere:
	}
	if p.Partial {
		return miss + " (not all of the page could be seen)"
	}
	return miss
}
