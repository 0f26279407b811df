package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/text/lazy"
)

// The lengths from which a path segment may be a token, by how much else speaks for it.
const (
	minAnnouncedToken = 6
	minUnbrokenToken  = 12
	minToken          = 16
	// maxNumberDigits is above any counter and any 64-bit id.
	maxNumberDigits = 20
	// announcerReach is how many segments may lie between /reset and its token, as a user's id does.
	announcerReach = 2
)

// acronyms are words of a route, though they cannot be spoken.
const acronyms = `HTML|HTTPS?|JSON|XML|CSV|PDF|URL|API|SQL|SMS`

var (
	acronym = lazy.Compile(`^(?:` + acronyms + `)$`)
	// An announcer is a word after which a path is expected to carry a credential.
	announcer = lazy.Compile(`(?i)token|secret|passw|invit|reset|verif|confirm|activat|unsub|magic|recover|` +
		`redeem|unlock|webhook|session|ticket|(?:^|[^a-z])(?:shared?|shares|join|keys?|codes?|o?auth|otp|login|` +
		`sign-?(?:in|up|ed)?|accept|claim|hooks?|links?|private|preview|downloads?|guests?|access|feeds?)(?:$|[^a-z])`)
	// A collection is a word after which an id names a record.
	collection = lazy.Compile(`(?i)^(?:[a-z_-]{2,}[a-rt-z]s|addresses|people|order|product|item|user|customer|` +
		`project|post|issue|account|invoice|commit|blob|tree)$`)
	// recordID is a UUID, a MongoDB id, a commit's hash or a ULID.
	recordID = lazy.Compile(`^(?:` + uuid.String() + `|[0-9a-f]{24}|[0-9a-f]{40}|0[0-9A-Z]{25})$`)

	// runID is the name of a run's own folder, which results give in paths.
	runID = lazy.Compile(`^\d{8}-\d{6}-\d{3}[a-z2-7]{5}$`)

	// groupedCode is written to be read out, as ABCD-EFGH-1234 is.
	groupedCode = lazy.Compile(`^[A-Z0-9]{3,6}(?:-[A-Z0-9]{3,6})+$`)

	fileExtension = lazy.Compile(`\.[a-z]{2,4}\d?$`)
	unbrokenRun   = lazy.Compile(`[\pL\pM\pN]+`)
	digitRun      = lazy.Compile(`\d+`)
	// wordOrNumber cuts "getHTMLPage2" into get, HTML, Page and 2.
	wordOrNumber = lazy.Compile(acronyms + `|[A-Z]{2,}|[A-Z]?[a-z]+|[A-Z]|\d+|[^\x00-\x7f]+`)
	// numberedWord is a name such as oauth2, step12 or v1beta1.
	numberedWord = lazy.Compile(`^(?:v\d)?[A-Za-z][a-z]{2,}\d{1,4}$`)
	consonantRun = lazy.Compile(`[^aeiouy]{4,}`)
	oneConsonant = strings.NewReplacer("sch", "s", "ch", "c", "sh", "s", "th", "t", "ng", "n", "ck", "c", "gh", "")
)

// tokenIn returns the credential that a path segment is, without any file extension, or "".
// It is a guess from the segment's shape and from the segments before it. All are unescaped.
func tokenIn(segment string, before []string) string {
	stem := fileExtension.ReplaceAllString(segment, "")
	if len(stem) < minAnnouncedToken || placeholder.MatchString(stem) || runID.MatchString(stem) {
		return ""
	}
	announced := false
	for _, word := range before[max(0, len(before)-1-announcerReach):] {
		announced = announced || announcer.MatchString(word)
	}
	inCollection := len(before) > 0 && collection.MatchString(before[len(before)-1])

	var isToken bool
	switch {
	case digitRun.FindString(stem) == stem:
		isToken = len(stem) > maxNumberDigits || announced && !inCollection
	case recordID.MatchString(stem):
		isToken = announced || !inCollection
	default:
		isCode := isNoWord(stem) || groupedCode.MatchString(stem)
		isToken = isRandom(stem) || isShortLink(stem, before) || announced && isCode
	}
	if !isToken {
		return ""
	}
	return stem
}

// isShortLink reports whether text is the jumble of letters in both cases that follows a folder such as /s/.
func isShortLink(text string, before []string) bool {
	followsALetter := len(before) > 0 && len(before[len(before)-1]) == 1
	hasBothCases := text != strings.ToLower(text) && text != strings.ToUpper(text)
	return followsALetter && hasBothCases && unbrokenRun.FindString(text) == text && readableShare(text) < 0.5
}

// isRandom reports whether text is a token wherever it stands.
func isRandom(text string) bool {
	if strings.HasPrefix(text, "eyJ") || uuid.MatchString(text) { // a JSON Web Token begins with {"
		return true
	}
	runs := unbrokenRun.FindAllString(text, -1)
	for _, run := range runs {
		long := len(run) >= minToken || len(runs) == 1 && len(run) >= minUnbrokenToken
		if long && (readableShare(run) < 0.7 || len(digitRun.FindAllString(run, 3)) == 3) {
			return true
		}
	}
	// Base64 for URLs, and keys written in groups, are broken by hyphens as a slug is.
	enough := 0.3
	if camelHump.MatchString(text) {
		enough = 0.55
	}
	return len(text) >= minToken && readableShare(text) < enough
}

// isNoWord reports whether text is anything but words, for where a token is expected.
func isNoWord(text string) bool {
	if numberedWord.MatchString(text) {
		return false
	}
	runs := unbrokenRun.FindAllString(text, -1)
	for _, run := range runs {
		mixed := digitRun.MatchString(run) && strings.ContainsFunc(run, isLatinLetter)
		endless := len(run) >= 20 && len(wordOrNumber.FindString(run)) == len(run) && isLatinLetter(rune(run[0]))
		// Names in camel case have long parts, and random letters of both cases short ones.
		choppy := len(run) >= minToken && len(wordOrNumber.FindAllString(run, -1))*4 > len(run)
		numbered := mixed && len(run) >= minAnnouncedToken && !numberedWord.MatchString(run)
		if endless || choppy || numbered {
			return true
		}
	}
	return readableShare(text) < 0.6 && !isCompound(text)
}

// isCompound reports whether text is two short words run together, as "workflow" is. Such a word is
// hard to speak only at its seam.
func isCompound(text string) bool {
	const shortest, longest = 4, 5
	if strings.ContainsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' }) || len(text) > 2*longest {
		return false
	}
	for seam := shortest; seam <= len(text)-shortest; seam++ {
		if isWord(text[:seam]) && isWord(text[seam:]) {
			return true
		}
	}
	return false
}

func isLatinLetter(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }

// readableShare is the part of text's letters and digits that lie in words or in plain numbers.
func readableShare(text string) float64 {
	readable, all := 0, 0
	for _, run := range unbrokenRun.FindAllString(text, -1) {
		parts := wordOrNumber.FindAllString(run, -1)
		oneNumber := len(digitRun.FindAllString(run, 2)) == 1
		for _, part := range parts {
			all += len(part)
			shortWord := len(parts) == 1 && len(part) <= 3
			plainNumber := unicode.IsDigit(rune(part[0])) && oneNumber && (len(parts) <= 2 || len(part) >= 4)
			if shortWord || plainNumber || isWord(part) {
				readable += len(part)
			}
		}
	}
	if all == 0 {
		return 1
	}
	return float64(readable) / float64(all)
}

// commonShortWords are those of two letters that names in camel case are made of.
const commonShortWords = " by id of to in on is as at or up my "

// isWord reports whether letters could be spoken. Random ones have too many rare letters and too few vowels.
func isWord(letters string) bool {
	if letters[0] >= utf8.RuneSelf || acronym.MatchString(letters) {
		return true
	}
	word := strings.ToLower(letters)
	if len(word) < 3 || !strings.ContainsAny(word, "aeiouy") {
		return strings.Contains(commonShortWords, " "+word+" ")
	}
	oddness := 0
	for _, letter := range strings.ReplaceAll(word, "qu", "u") {
		switch {
		case strings.ContainsRune("jqxz", letter):
			oddness += 2
		case strings.ContainsRune("fkvwy", letter):
			oddness++
		}
	}
	for _, run := range consonantRun.FindAllString(oneConsonant.Replace(word), -1) {
		oddness += len(run) - 2
	}
	return oddness <= 1+len(word)/3
}
