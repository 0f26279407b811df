package suspect

import (
	"bytes"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/theseus/theseus/engine/internal/content"
	"github.com/theseus/theseus/internal/text/lazy"
)

// A page is an HTML response as it came. It is parsed only when a redirect leads back to it.
type page struct {
	url *url.URL
	// key is equal for two copies of one page.
	key    string
	header http.Header
	body   []byte
}

// A reading is what a page says.
type reading struct {
	// state is its text, and the attributes in which a switch or an icon shows its position.
	state string
	// text is its words alone.
	text string
	// links are absolute.
	links map[string]bool
}

var stateAttributes = []string{"href", "alt", "class", "checked", "selected", "aria-checked", "aria-pressed"}

// noise is what differs between two loads of a page that has not changed: clocks, ages, timings and tokens.
var noise = lazy.Compile(`(?i)\d+:\d\d(:\d\d)?|\d+(\.\d+)? ?(ms|s|secs?|seconds?|mins?|minutes?|[kmg]i?b)\b|` +
	`\d+\.\d{3,}|[0-9a-f]{10,}|[\w%+=-]{20,}`)

func (p page) read() reading {
	var (
		tokens      = html.NewTokenizer(bytes.NewReader(content.Unpack(p.header, p.body)))
		links       = map[string]bool{}
		state, text []string
		inCode      bool
	)
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		if token.Type == html.TextToken && !inCode {
			state = append(state, strings.Fields(token.Data)...)
			text = append(text, strings.Fields(token.Data)...)
		}
		inCode = token.Type == html.StartTagToken && (token.Data == "script" || token.Data == "style")
		for _, attribute := range token.Attr {
			if token.Data != "link" && slices.Contains(stateAttributes, attribute.Key) {
				state = append(state, attribute.Key+":", attribute.Val)
			}
			if attribute.Key != "href" {
				continue
			}
			if link, err := p.url.Parse(attribute.Val); err == nil {
				link.Fragment = ""
				links[link.String()] = true
			}
		}
	}
	quiet := noise.ReplaceAllString(strings.Join(state, " "), "")
	return reading{state: quiet, text: strings.Join(text, " "), links: links}
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}
