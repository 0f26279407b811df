package profiles

import (
	"fmt"

	"github.com/theseus/theseus/internal/text/cut"
	"github.com/theseus/theseus/internal/text/yamldoc"
)

const (
	// profileFormat is the newest layout of a profile that this version reads.
	profileFormat   = 1
	maxProblemChars = 400
)

// parseFile returns what it could read even when there are problems, which come in order of line.
func parseFile(text []byte) File {
	doc := yamldoc.Parse(text)
	values := doc.Root.Fields(sayEach(keys, func(k key) string { return k.name })...)
	var p profile
	for _, key := range keys {
		key.read(&p, values[key.name])
	}
	checkTogether(p, doc, values)

	file := File{Origins: p.origins, profile: p, originsLine: values["origins"].Line()}
	if len(p.origins) == 0 || len(p.origins) < len(values["origins"].List()) {
		file.clues = cluesIn(text)
	}
	if p.format > profileFormat {
		// Its other settings may be right for that version.
		message := fmt.Sprintf("format %d is newer than this Theseus reads (%d); upgrade Theseus",
			p.format, profileFormat)
		file.Problems = []Problem{{values["format"].Line(), message}}
		return file
	}
	for _, problem := range doc.Problems() {
		file.Problems = append(file.Problems, Problem{problem.Line, cut.Chars(problem.Message, maxProblemChars)})
	}
	return file
}

// checkTogether finds the problems that no key has alone.
func checkTogether(p profile, doc *yamldoc.Doc, values map[string]yamldoc.Value) {
	if len(p.origins) == 0 && len(doc.Problems()) == 0 {
		doc.Root.Problemf("origins is missing; list the sites this profile is for, " +
			"as in origins: [https://app.example.com]")
	}
	if p.live && p.authorizedBy == "" {
		values["writes"].Problemf("writes: live needs authorized_by, which says who allowed it")
	}
	if p.live && len(p.rules.Allow) > 0 {
		values["writes"].Problemf("writes: live cannot be combined with allow; keep one")
	}
}
