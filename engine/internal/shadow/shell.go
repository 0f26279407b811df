package shadow

import (
	"bytes"
	"net/http"
	"slices"

	"golang.org/x/net/html"

	"github.com/theseus/theseus/engine/internal/content"
)

const (
	maxShellBytes = 128 << 10
	// maxShellText leaves room for "Loading…" and no room for a page's content.
	maxShellText = 60

	noSuchPage = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Held by Theseus</title>` +
		`<link rel="icon" href="data:,"><h1>Held by Theseus</h1><p>This address names an item whose write was held, ` +
		`so the server has no page for it. Go back, or have a person approve the write.</p></html>`
)

// shell answers the load of a page about an item that only the shadow has. A single-page application serves one
// empty document for every address, so the last one will do. Any other page only its server can make.
func (s *Shadow) shell(at address) Answer {
	for _, seen := range slices.Backward(s.seen.answers) {
		if !seen.document || seen.at.origin != at.origin {
			continue
		}
		page := content.Unpack(seen.header, seen.body)
		if !isShell(page) {
			break
		}
		return AnswerWith(http.StatusOK, seen.header.Get("Content-Type"), string(page))
	}
	return AnswerWith(http.StatusNotFound, "text/html; charset=utf-8", noSuchPage)
}

// isShell reports whether a document has scripts and next to no text of its own.
func isShell(page []byte) bool {
	var (
		tokens    = html.NewTokenizer(bytes.NewReader(page))
		hasScript bool
		unseen    bool
		text      int
	)
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind == html.TextToken && !unseen {
			text += len(bytes.TrimSpace(tokens.Text()))
		}
		name, _ := tokens.TagName()
		tag := string(name)
		unseen = kind == html.StartTagToken && slices.Contains([]string{"script", "style", "title", "noscript"}, tag)
		hasScript = hasScript || tag == "script"
	}
	return hasScript && text <= maxShellText
}
