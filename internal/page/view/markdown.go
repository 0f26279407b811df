package view

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/theseus/theseus/internal/page/outline"
)

const (
	// passageBytes is the size at which a passage is long enough to stand alone.
	passageBytes = 500
	// queryTokens is the budget of the passages that answer a query.
	queryTokens = 1200
)

// Markdown gives the page's text from a line offset, or with a query the passages that best match it.
func (v *View) Markdown(query string, links bool, offset int) (string, error) {
	lines := v.markdownLines(links)
	if query == "" {
		return v.window(lines, offset, ", or narrow with query")
	}
	best := v.bestPassages(lines, query)
	if len(best) == 0 {
		return v.header() + "\n" + News + "No passage holds a word of that query.", nil
	}
	return v.window(best, offset, "")
}

// runningKinds are the lines that follow their like with no blank line between.
var runningKinds = []outline.LineKind{outline.LineRow, outline.LineItem, outline.LineCode}

func (v *View) markdownLines(links bool) []line {
	var lines []line
	previous := outline.LineKind("start")
	for i, source := range v.Page.Lines {
		words, cells := v.markdownWords(source, links)
		if len(words) == 0 || v.marker(i) != "" {
			continue
		}
		add := func(text string) { lines = append(lines, line{text, i}) }
		if previous == outline.LineCode && source.Kind != outline.LineCode {
			add("```")
		}
		runsOn := previous == source.Kind && slices.Contains(runningKinds, previous)
		if len(lines) > 0 && !runsOn {
			add("")
		}
		prefix := prefixOf(source)
		switch source.Kind {
		case outline.LineRow:
			prefix, words = "| ", append(words, "|")
		case outline.LineItem:
			prefix = "- "
		case outline.LineCode:
			if !runsOn {
				add("```")
			}
		default:
		}
		for _, text := range wrap(prefix, words) {
			add(Safe(text)) // again, now that controls and the text around them are joined
		}
		if source.Kind == outline.LineRow && !runsOn {
			add(strings.Repeat("| --- ", min(cells, maxName)) + "|")
		}
		previous = source.Kind
	}
	if previous == outline.LineCode {
		lines = append(lines, line{"```", len(v.Page.Lines) - 1})
	}
	return lines
}

// markdownWords gives a line's words, with each control as its text, and its number of cells.
func (v *View) markdownWords(source outline.Line, links bool) (words []string, cells int) {
	for _, part := range source.Parts {
		text := part.Text
		c := v.controls[part.Control]
		if c != nil {
			text = controlText(c, links)
		}
		text = Safe(text)
		if source.Kind == outline.LineRow {
			text = strings.ReplaceAll(text, "|", `\|`)
		}
		switch {
		case part.Cell:
			words, cells = append(words, "|"), cells+1
		case c != nil && links && strings.HasPrefix(c.Href, "http"):
			address := strings.NewReplacer("(", "%28", ")", "%29", " ", "%20").Replace(Safe(c.Href))
			label := strings.NewReplacer("[", `\[`, "]", `\]`).Replace(Clip(text, maxName))
			words = append(words, Safe("["+label+"]")+"("+Clip(address, maxLine)+")")
		case len(words) > 0 && words[len(words)-1] != "|" && len(text) < maxLine && strings.IndexAny(text, ".,;:") == 0:
			words[len(words)-1] += text // punctuation after a link
		case text != "":
			words = append(words, pieces(text)...)
		}
	}
	return words, cells + 1
}

// controlText is a control as a part of the page's text, which has no name that we made up.
func controlText(c *outline.Control, links bool) string {
	hasValue := c.Input != "" && c.Input != "checkbox" && c.Input != "radio"
	isNamedByUs := c.MadeUp || c.Icon && c.Fallback
	switch {
	case hasValue && c.MadeUp:
		return cmp.Or(c.Value, "___")
	case hasValue:
		return strings.TrimSuffix(shownName(c), ":") + ": " + cmp.Or(c.Value, "___")
	case c.Href != "" && (links || !isNamedByUs):
		return shownName(c)
	case c.Icon || isNamedByUs:
		return ""
	}
	return shownName(c)
}

// A passage is a few lines of one section.
type passage struct {
	heading *line
	lines   []line
	counts  map[string]int
	length  int
	score   float64
}

func (v *View) passagesOf(lines []line) []*passage {
	var passages []*passage
	var heading *line
	size := passageBytes
	for _, l := range lines {
		if l.text == "" {
			continue
		}
		isHeading := v.Page.Lines[l.source].Kind == outline.LineHeading
		if isHeading {
			heading = &l
		}
		if isHeading || size >= passageBytes {
			passages, size = append(passages, &passage{heading: heading, counts: map[string]int{}}), 0
		}
		p := passages[len(passages)-1]
		if !isHeading {
			p.lines = append(p.lines, l)
		}
		size += len(l.text)
		for _, term := range terms(l.text) {
			p.counts[term]++
			p.length++
		}
	}
	return passages
}

// bestPassages ranks by BM25, and keeps those that come near the best, best first.
func (v *View) bestPassages(lines []line, query string) []line {
	const k1, b, typicalLength, nearBest = 1.2, 0.5, 60.0, 0.4
	passages := v.passagesOf(lines)
	wanted := terms(query)
	slices.Sort(wanted)
	for _, term := range slices.Compact(wanted) {
		holding := slices.DeleteFunc(slices.Clone(passages), func(p *passage) bool { return p.counts[term] == 0 })
		rarity := math.Log(1 + (float64(len(passages)-len(holding))+0.5)/(float64(len(holding))+0.5))
		for _, p := range holding {
			count := float64(p.counts[term])
			p.score += rarity * count * (k1 + 1) / (count + k1*(1-b+b*float64(p.length)/typicalLength))
		}
	}
	slices.SortStableFunc(passages, func(x, y *passage) int { return cmp.Compare(y.score, x.score) })
	var best []line
	for _, p := range passages {
		if p.score == 0 || p.score < passages[0].score*nearBest || fit(best, queryTokens) < len(best) {
			break
		}
		if len(best) > 0 {
			best = append(best, line{})
		}
		if p.heading != nil {
			best = append(best, *p.heading)
		}
		best = append(best, p.lines...)
	}
	return best
}

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// terms splits text into words without their commonest English
// endings. In scripts with no spaces each character is one.
func terms(text string) []string {
	var found []string
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isWordCharacter(r) }) {
		if strings.ContainsFunc(word, isUnspaced) {
			found = append(found, strings.Split(word, "")...)
			continue
		}
		for _, ending := range []string{"ing", "ed", "s", "e"} {
			if stem, has := strings.CutSuffix(word, ending); has && len(stem) > 2 {
				word = stem
			}
		}
		found = append(found, word)
	}
	return found
}

// Text is the page's words alone, in order.
func (v *View) Text() string {
	var text strings.Builder
	for _, source := range v.Page.Lines {
		text.WriteString(v.plain(source) + "\n")
	}
	return text.String()
}
