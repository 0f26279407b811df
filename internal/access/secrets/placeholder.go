package secrets

import "github.com/theseus/theseus/internal/text/lazy"

var placeholder = lazy.Compile(`\{\{\s*secret\s*:\s*([^{}\s]*)\s*\}\}`)

// placeholderOf is how a secret is named in a fill, and how it is shown once masked.
func placeholderOf(name string) string { return "{{secret:" + name + "}}" }

// Names lists the secrets that text has placeholders for.
func Names(text string) []string {
	var names []string
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// Expand replaces each placeholder with its value. A value is not expanded again.
func Expand(text string, values map[string]string) string {
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		return values[Names(found)[0]]
	})
}
