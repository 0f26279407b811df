package explore

import (
	"hash/maphash"
	"net/http"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
)

var lineSeed = maphash.MakeSeed()

// A content is the set of a page's lines, as hashes.
type content map[uint64]bool

// contentOf leaves out the lines that say the page is loading. An error page has no content.
func contentOf(page *outline.Page) content {
	if page.Status >= http.StatusBadRequest {
		return nil
	}
	names := map[int]string{}
	for _, control := range page.Controls {
		names[control.Index] = control.Name
	}
	lines := content{}
	for _, line := range page.Lines {
		var text strings.Builder
		for _, part := range line.Parts {
			text.WriteString(part.Text + names[part.Control])
		}
		if !saysLoading(line) {
			lines[maphash.String(lineSeed, text.String())] = true
		}
	}
	return lines
}

// see keeps the fullest content that the page has shown.
func (v *visit) see(page *outline.Page) {
	if now := contentOf(page); len(now) > len(v.content) {
		v.content = now
	}
}

// commonLines returns the lines that most pages show, such as a menu, a footer, or an apology for an outage.
func commonLines(visits []*visit) content {
	counts := map[uint64]int{}
	for _, v := range visits {
		for line := range v.content {
			counts[line]++
		}
	}
	common := content{}
	for line, count := range counts {
		if count > 1 && 2*count > len(visits) {
			common[line] = true
		}
	}
	return common
}

// countBesides counts the lines that are not in other.
func (c content) countBesides(other content) int {
	count := 0
	for line := range c {
		if !other[line] {
			count++
		}
	}
	return count
}
