package ledger

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/theseus/theseus/engine/internal/shadow/tree"
	"github.com/theseus/theseus/internal/text/lazy"
)

const (
	// MaxIDs is how many ids a session makes up.
	MaxIDs = 2000
	// shortestID is long enough that no real id or other value is the same by chance.
	shortestID = 10
	longestID  = 64

	digits       = "0123456789"
	hexDigits    = digits + "abcdef"
	alphanumeric = digits + "abcdefghijklmnopqrstuvwxyz"
)

var (
	uuidShape   = lazy.Compile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)
	prefixShape = lazy.Compile(`^([A-Za-z]{1,12}[_-]|[a-z]+://.*/)`)
)

// IDs are the ids made up so far. Each is so unlikely that finding it in a request shows where it came from.
type IDs struct {
	count int
	// forms are the ids as they are, and as they stand in Base64 text.
	forms []string
}

// New makes an id of the same kind as example, which may be nil. It reports false past [MaxIDs].
func (ids *IDs) New(example any) (any, bool) {
	if ids.count == MaxIDs {
		return nil, false
	}
	text := tree.Text(example)
	prefix := prefixShape.FindString(text)
	if uuidShape.MatchString(text) {
		prefix = ""
	}
	own := randomLike(strings.TrimPrefix(text, prefix))
	ids.count++
	ids.forms = append(ids.forms, own)
	ids.forms = append(ids.forms, inBase64(own)...)
	if _, isText := example.(string); isText {
		return prefix + own, true
	}
	return json.Number(own), true
}

// inBase64 returns the characters that an id alone decides, for each of the three places at which it may begin.
func inBase64(id string) []string {
	var forms []string
	for before := range 3 {
		text := base64.RawStdEncoding.EncodeToString(append(make([]byte, before), id...))
		first, end := (8*before+5)/6, 8*(before+len(id))/6
		forms = append(forms, text[first:end])
	}
	return forms
}

func randomLike(example string) string {
	length := min(max(len(example), shortestID), longestID)
	switch {
	case uuidShape.MatchString(example):
		groups := []string{random(hexDigits, 8), random(hexDigits, 4), "4" + random(hexDigits, 3)}
		return strings.Join(append(groups, "8"+random(hexDigits, 3), random(hexDigits, 12)), "-")
	case strings.Trim(example, digits+"-.") == "":
		// It fits 32 bits and is no time of these years. Past 15 digits a script would round it.
		return "20" + random(digits, min(length, 15)-2)
	case strings.Trim(example, hexDigits) == "":
		return random(hexDigits, length)
	case example == strings.ToUpper(example):
		return strings.ToUpper(random(alphanumeric, length))
	}
	return random(alphanumeric, length)
}

func random(alphabet string, length int) string {
	text := make([]byte, length)
	rand.Read(text)
	for i, b := range text {
		text[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(text)
}

// In reports whether text holds a made-up id.
func (ids *IDs) In(text string) bool {
	for _, id := range ids.forms {
		if strings.Contains(text, id) {
			return true
		}
	}
	return false
}

// Any reports whether an id has been made.
func (ids *IDs) Any() bool { return ids.count > 0 }
