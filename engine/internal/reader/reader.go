// Package reader holds the scripts that read and aim at a document. They run
// in an isolated world, out of reach of the page's own scripts. Start at api.js.
package reader

import (
	"embed"
	"io/fs"
	"regexp"
	"strings"
	"sync"
)

//go:embed *.js
var scripts embed.FS

// loadOrder puts each file after those whose constants it needs as it loads.
var loadOrder = []string{
	"dom.js", "roles.js", "names.js", "hidden.js", "controls.js", "lines.js", "read.js",
	"visible.js", "aim.js", "scroll.js", "guard.js", "fill.js", "options.js", "editor.js", "menu.js", "watch.js", "fingerprint.js", "api.js",
}

// commentLines matches the lines that are comment alone, and indentation: a third of what each document is sent.
var commentLines = regexp.MustCompile(`(?m)^ *(//.*|/\*\*[^*\n]*(\*/)?|\*( .*|/)?)$|^ +`)

// Source returns an expression whose value is the object that api.js builds.
var Source = sync.OnceValue(func() string {
	var source strings.Builder
	source.WriteString("(() => { 'use strict';\n")
	for _, name := range loadOrder {
		text, err := fs.ReadFile(scripts, name)
		if err != nil {
			panic(err) // the files are embedded
		}
		source.Write(commentLines.ReplaceAll(text, nil))
	}
	source.WriteString("return api(); })()")
	return source.String()
})
