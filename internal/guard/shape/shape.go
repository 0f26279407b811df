// Package shape tells what a programmer wrote, such as a route or a field's name, from what
// a user or a server made up. A record may keep the first kind. Each answer is a guess.
package shape

import (
	"regexp"
	"strings"
	"sync"
)

const (
	maxWordBytes  = 64
	maxFieldBytes = 40
	maxSegments   = 24
	// minPartLength is the least that the parts of a name in mixed case average. A random token's are shorter.
	minPartLength = 2.5
)

var (
	// words are joined by punctuation or by capitals, and each may end in a small number, as oauth2 does.
	words   = matcher(`^[._$@~]{0,2}[A-Za-z]+\d{0,2}(([._:-]{1,2}[A-Za-z]+|[A-Z][a-z]+)\d{0,2})*$`)
	version = matcher(`^([vV]\d{1,2}((alpha|beta)\d?)?|[vV]?\d{1,2}\.\d{1,2}|(19|20)\d\d-[01]\d(-[0-3]\d)?)$`)
	// code is a voucher or a stock number, such as SAVE20.
	code = matcher(`^[A-Z]{3,}\d\d`)
	part = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`) })

	fieldName = matcher(`^[A-Za-z0-9_.\[\]-]+$`)
	madeUp    = matcher(`[0-9a-fA-F]{8}-[0-9a-fA-F]{4}|[0-9a-fA-F]{12}|\d{6}|[A-Za-z]\d+[A-Za-z]+\d+[A-Za-z]` +
		`|^[\d._-]+$|([a-z][A-Z]+[a-z]?[A-Z].*){3}`)

	number     = matcher(`^(\d+|[A-Z]{2,10}-\d+)$`)
	hexNumber  = matcher(`^[0-9a-fA-F]{7,}(-[0-9a-fA-F]{4,})*$`)
	randomText = matcher(`^[A-Za-z_-]*(\d+[A-Za-z_-]+){2,}\d+[A-Za-z_-]*$`)
)

// matcher compiles at the first use, to keep that out of every launch.
func matcher(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(text string) bool { return compiled().MatchString(text) }
}

// IsRouteWord reports whether text looks like part of a route or the name of an operation,
// as orders, GetList, shop.v1.OrderService and 2.0 do. So does the "-" that some routes have.
func IsRouteWord(text string) bool {
	switch {
	case text == "-" || version(text):
		return true
	case len(text) > maxWordBytes || !words(text) || madeUp(text) || code(text):
		return false
	}
	parts := part().FindAllString(text, -1)
	letters := 0
	for _, word := range parts {
		if len(word) > 20 {
			return false
		}
		letters += len(word)
	}
	isMixed := text != strings.ToLower(text) && len(parts) > 2
	return !isMixed || float64(letters)/float64(len(parts)) > minPartLength
}

// IsID reports whether text can only be an item's id, and no name of something to do.
func IsID(text string) bool {
	hasDigit := strings.ContainsAny(text, "0123456789")
	return number(text) || hasDigit && hexNumber(text) || len(text) >= 12 && randomText(text)
}

// IsFieldName reports whether text looks like the name of a form's field.
func IsFieldName(text string) bool {
	if len(text) > maxFieldBytes || !fieldName(text) || madeUp(text) {
		return false
	}
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("_.[]-", r) }) {
		// addressLine2 ends in a digit; a token has them anywhere.
		hasInnerDigit := strings.ContainsAny(strings.TrimRight(run, "0123456789"), "0123456789")
		if hasInnerDigit && (run != strings.ToLower(run) || len(run) > 12) {
			return false
		}
	}
	return true
}

// Path returns a path with ":param" for each segment that is no route word.
func Path(path string) string {
	segments := strings.SplitN(path, "/", maxSegments)
	for i, segment := range segments {
		if segment != "" && !IsRouteWord(segment) {
			segments[i] = ":param"
		}
	}
	return strings.Join(segments, "/")
}
