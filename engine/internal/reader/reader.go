// Package reader holds the scripts that read and aim at a document. They run
// in an isolated world, out of reach of the page's own scripts. Start at api.js.
package reader

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

//go:embed *.js
var scripts embed.FS

// loadOrder returns the scripts' names. Those whose constants others need as they load come first.
func loadOrder() []string {
	order := []string{"dom.js", "roles.js", "names.js", "read.js"}
	all, _ := fs.Glob(scripts, "*.js") // the pattern is valid
	for _, name := range all {
		if !slices.Contains(order, name) {
			order = append(order, name)
		}
	}
	return order
}

// isComment reports whether a line with no indentation is comment alone.
func isComment(line string) bool {
	if strings.HasPrefix(line, "/**") {
		_, rest, _ := strings.Cut(line, "*/")
		return strings.TrimSpace(rest) == ""
	}
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "* ") || line == "*\n" || line == "*/\n"
}

// Start is an expression for a world that has run [Source]. Its value is the object that
// api.js builds, and in any other world undefined.
const Start = "Object.hasOwn(globalThis, 'startReader') ? startReader() : undefined"

// Source returns a script that prepares a world for [Start], and does nothing to its document.
var Source = sync.OnceValue(func() string {
	var source strings.Builder
	source.WriteString("globalThis.startReader = () => { 'use strict';\n")
	for _, name := range loadOrder() {
		text, err := fs.ReadFile(scripts, name)
		if err != nil {
			panic(err) // the files are embedded
		}
		// Comments and indentation are a third of what each document would be sent.
		for line := range strings.Lines(string(text)) {
			if bare := strings.TrimLeft(line, " "); !isComment(bare) {
				source.WriteString(bare)
			}
		}
	}
	source.WriteString("return api(); };")
	return source.String()
})
