// Package redact takes credentials and typed text out of addresses and messages, before they are stored.
// [URL] and [Text] go by shape alone. A [Known] also removes what it has been told of.
package redact

import (
	"net/url"
	"strings"
	"unicode"

	"github.com/theseus/theseus/internal/text/lazy"
)

// Mark stands in an address for a value that was removed.
const Mark = "REDACTED"

// maxNesting is how many addresses inside addresses are looked into. Deeper ones are removed.
const maxNesting = 3

// URL removes from an address its user name and password, the values of parameters
// named like credentials, and values and path segments that look like random tokens.
// Parameter names stay.
// The address may be relative or malformed.
func URL(address string) string {
	return new(Known).URL(address)
}

// Text applies [URL] to every address in text, and removes the field values of a page read.
func Text(text string) string {
	return new(Known).Text(text)
}

var (
	// Browsers accept any number of slashes, of either kind, after http:.
	userinfo       = lazy.Compile(`(?i)(https?:[/\\]*|[a-z]://|^\s*[/\\]{2,})[^/\\?#]*@`)
	pathInText     = lazy.Compile(`[^\s'"<>()\[\]‘’“”]*/[^\s'"<>()\[\]‘’“”]+`)
	pathParameter  = lazy.Compile(`;[^/;=]+=[^/;]*`)
	queryParameter = lazy.Compile(`[^?#&;]+`)
	addressInText  = lazy.Compile(`\S*(?:://|[?#;]\S*=)\S*`)
	fieldValue     = lazy.Compile(`(?m)\bvalue='.*?(?:'( |$)|$)`)

	// routeStart tells ?next=/invite/… and #/invite/… from Base64 that happens to begin with a slash.
	routeStart = lazy.Compile(`^!?/[A-Za-z][a-z_-]*/`)

	credentialName = lazy.Compile(`(?i)token|secret|passw|passphrase|passcode|pwd|sess|credential|` +
		`signature|nonce|csrf|xsrf|apikey|accesskey|jwt|saml|assertion|ticket|verifier|cookie|bearer|` +
		`authoriz|authentic|tok$`)
	credentialWord = lazy.Compile(`(?i)(?:^|[^a-z])(?:code|key|sig|sid|pass|pw|pin|t?otp|o?auth|hmac)` +
		`(?:$|[^a-z])`)
	camelHump = lazy.Compile(`([a-z])([A-Z])`)
	uuid      = lazy.Compile(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	tokenRun  = lazy.Compile(`[A-Za-z0-9_+/-]{12,}`)

	placeholderEscapes = strings.NewReplacer("%7B%7Btyped%3A", "{{typed:", "%7B%7Btyped", "{{typed", "%7D%7D", "}}")
)

// Text is the function [Text], and also removes all that k knows.
func (k *Known) Text(text string) string {
	if strings.Contains(text, "value='") {
		text = fieldValue.ReplaceAllString(k.remove(text), "value='…'$1")
	}
	if strings.Contains(text, "://") || strings.Contains(text, "=") {
		text = addressInText.ReplaceAllStringFunc(k.addressLike().remove(text), func(word string) string {
			address := strings.TrimRight(word, `'"”’.,;:)]>`)
			return k.URL(address) + word[len(address):]
		})
	}
	text = k.remove(text)
	if strings.Contains(text, "/") {
		text = pathInText.ReplaceAllStringFunc(text, func(word string) string {
			path := strings.TrimRight(word, ".,;:!?…")
			return withoutTokens(path) + word[len(path):]
		})
	}
	return k.withoutKnownTokens(text)
}

// URL is the function [URL], and also removes all that k knows.
func (k *Known) URL(address string) string {
	return k.withoutKnownTokens(k.redactNested(address, 0))
}

func (k *Known) redactNested(address string, depth int) string {
	if strings.HasPrefix(strings.ToLower(address), "data:") {
		return "data:" + Mark
	}
	path, parameters := address, ""
	if i := strings.IndexAny(address, "?#"); i >= 0 {
		path, parameters = address[:i], address[i:]
	}
	path = userinfo.ReplaceAllString(path, "$1")
	path = pathParameter.ReplaceAllStringFunc(path, func(parameter string) string {
		return ";" + k.redactParameter(parameter[1:], depth)
	})
	parameters = queryParameter.ReplaceAllStringFunc(parameters, func(parameter string) string {
		return k.redactParameter(parameter, depth)
	})
	return withoutTokens(k.removeFromPath(path)) + parameters
}

// removeFromPath leaves the host alone: a typed "shop" is not what made it shop.example.
func (k *Known) removeFromPath(address string) string {
	segments := strings.Split(address, "/")
	first := 0
	if strings.Contains(address, "://") {
		first = 3
	}
	for i := first; i < len(segments); i++ {
		decoded := unescape(segments[i])
		if cleaned := k.remove(decoded); cleaned != decoded {
			segments[i] = placeholderEscapes.Replace(url.PathEscape(cleaned))
		}
	}
	return strings.Join(segments, "/")
}

func (k *Known) redactParameter(parameter string, depth int) string {
	name, value, named := strings.Cut(parameter, "=")
	if !named || strings.Trim(value, "=") == "" { // base64 ends in "="
		return k.redactValue(parameter, depth)
	}
	if NamesCredential(unescape(name)) {
		return name + "=" + Mark
	}
	return name + "=" + k.redactValue(value, depth)
}

func (k *Known) redactValue(value string, depth int) string {
	decoded := unescape(strings.ReplaceAll(value, "+", " "))
	cleaned := k.remove(decoded)
	if strings.ContainsAny(cleaned, "?#") || strings.Contains(cleaned, "://") {
		if depth == maxNesting {
			return Mark
		}
		cleaned = k.redactNested(cleaned, depth+1)
	}
	if routeStart.MatchString(cleaned) {
		cleaned = withoutTokens(cleaned)
	}
	if looksRandom(cleaned) || cleaned == decoded && looksRandom(value) {
		return Mark
	}
	if cleaned == decoded {
		return value
	}
	escaped := placeholderEscapes.Replace(url.QueryEscape(cleaned))
	if strings.Contains(value, "/") { // a route in a fragment works only with its slashes bare
		escaped = strings.NewReplacer("%2F", "/", "%21", "!").Replace(escaped)
	}
	return escaped
}

func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

// NamesCredential reports whether a field or parameter of this name is likely to hold a credential.
func NamesCredential(name string) bool {
	parted := camelHump.ReplaceAllString(name, "${1}_$2")
	return credentialName.MatchString(name) || credentialWord.MatchString(parted)
}

// looksRandom guesses from the shape: words and numbers keep to one class of character
// for long stretches, and tokens do not.
func looksRandom(text string) bool {
	if strings.Contains(text, "%") {
		text = unescape(text)
	}
	for _, run := range tokenRun.FindAllString(text, -1) {
		if uuid.MatchString(run) {
			return true
		}
		changes, stretch, longest := 0, 0, 0
		var last rune
		for _, r := range run {
			stretch++
			switch {
			case r == '-' || r == '_' || r == '+' || r == '/':
				stretch, r = 0, 0
			case last == 0:
			case unicode.IsDigit(r) != unicode.IsDigit(last), unicode.IsLower(last) && unicode.IsUpper(r):
				changes++
			}
			last, longest = r, max(longest, stretch)
		}
		restless := changes >= 6 || changes >= 3 && changes*6 >= len(run)
		if restless || longest >= 32 || longest >= 16 && strings.ContainsAny(run, "0123456789") {
			return true
		}
	}
	return false
}
