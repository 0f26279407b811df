package record

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// Redacted stands in an address for a value that was removed.
const Redacted = "REDACTED"

// maxNesting is how many addresses inside addresses are looked into. Deeper ones are removed.
const maxNesting = 3

// RedactURL removes from an address its user name and password, the values of parameters
// named like credentials, and values and path segments that look like random tokens.
// Parameter names stay.
// The address may be relative or malformed.
func RedactURL(address string) string {
	return new(typedValues).redactURL(address)
}

// RedactText applies [RedactURL] to every address in text, and removes the field values of a page read.
func RedactText(text string) string {
	return new(typedValues).redactText(text)
}

// RedactTyped is [RedactText] that also removes the given values, as a trace does with those typed.
func RedactTyped(text string, values []string) string {
	var typed typedValues
	for _, value := range values {
		typed.add(value)
	}
	return typed.redactText(text)
}

var (
	// Browsers accept any number of slashes, of either kind, after http:.
	userinfo       = regexp.MustCompile(`(?i)(https?:[/\\]*|[a-z]://|^\s*[/\\]{2,})[^/\\?#]*@`)
	pathInText     = regexp.MustCompile(`[^\s'"<>()\[\]‘’“”]*/[^\s'"<>()\[\]‘’“”]+`)
	pathParameter  = regexp.MustCompile(`;[^/;=]+=[^/;]*`)
	queryParameter = regexp.MustCompile(`[^?#&;]+`)
	addressInText  = regexp.MustCompile(`\S*(?:://|[?#;]\S*=)\S*`)
	fieldValue     = regexp.MustCompile(`(?m)\bvalue='.*?(?:'( |$)|$)`)

	credentialName = regexp.MustCompile(`(?i)token|secret|passw|passphrase|passcode|pwd|sess|credential|signature|nonce|` +
		`csrf|xsrf|apikey|accesskey|jwt|saml|assertion|ticket|verifier|cookie|bearer|authoriz|authentic|tok$`)
	credentialWord = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:code|key|sig|sid|pass|pw|pin|t?otp|o?auth|hmac)(?:$|[^a-z])`)
	camelHump      = regexp.MustCompile(`([a-z])([A-Z])`)
	uuid           = regexp.MustCompile(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	tokenRun       = regexp.MustCompile(`[A-Za-z0-9_+/-]{12,}`)

	placeholderEscapes = strings.NewReplacer("%7B%7Btyped%3A", "{{typed:", "%7B%7Btyped", "{{typed", "%7D%7D", "}}")
)

func (t *typedValues) redactText(text string) string {
	if strings.Contains(text, "value='") {
		text = fieldValue.ReplaceAllString(t.remove(text), "value='…'$1")
	}
	if strings.Contains(text, "://") || strings.Contains(text, "=") {
		text = addressInText.ReplaceAllStringFunc(t.addressLike().remove(text), func(word string) string {
			address := strings.TrimRight(word, `'"”’.,;:)]>`)
			return t.redactURL(address) + word[len(address):]
		})
	}
	text = t.remove(text)
	if strings.Contains(text, "/") {
		text = pathInText.ReplaceAllStringFunc(text, func(word string) string {
			path := strings.TrimRight(word, ".,;:!?…")
			return withoutTokens(path) + word[len(path):]
		})
	}
	for _, token := range t.tokens {
		text = strings.ReplaceAll(text, token, Redacted)
	}
	return text
}

func (t *typedValues) redactURL(address string) string {
	return t.redactNested(address, 0)
}

func (t *typedValues) redactNested(address string, depth int) string {
	if strings.HasPrefix(strings.ToLower(address), "data:") {
		return "data:" + Redacted
	}
	path, parameters := address, ""
	if i := strings.IndexAny(address, "?#"); i >= 0 {
		path, parameters = address[:i], address[i:]
	}
	path = userinfo.ReplaceAllString(path, "$1")
	path = pathParameter.ReplaceAllStringFunc(path, func(parameter string) string {
		return ";" + t.redactParameter(parameter[1:], depth)
	})
	return withoutTokens(t.removeFromPath(path)) + queryParameter.ReplaceAllStringFunc(parameters, func(parameter string) string {
		return t.redactParameter(parameter, depth)
	})
}

// removeFromPath leaves the host alone: a typed "shop" is not what made it shop.example.
func (t *typedValues) removeFromPath(address string) string {
	segments := strings.Split(address, "/")
	first := 0
	if strings.Contains(address, "://") {
		first = 3
	}
	for i := first; i < len(segments); i++ {
		decoded := unescape(segments[i])
		if cleaned := t.remove(decoded); cleaned != decoded {
			segments[i] = placeholderEscapes.Replace(url.PathEscape(cleaned))
		}
	}
	return strings.Join(segments, "/")
}

func (t *typedValues) redactParameter(parameter string, depth int) string {
	name, value, named := strings.Cut(parameter, "=")
	if !named || strings.Trim(value, "=") == "" { // base64 ends in "="
		return t.redactValue(parameter, depth)
	}
	if namesCredential(unescape(name)) {
		return name + "=" + Redacted
	}
	return name + "=" + t.redactValue(value, depth)
}

func (t *typedValues) redactValue(value string, depth int) string {
	decoded := unescape(strings.ReplaceAll(value, "+", " "))
	cleaned := t.remove(decoded)
	if strings.ContainsAny(cleaned, "?#") || strings.Contains(cleaned, "://") {
		if depth == maxNesting {
			return Redacted
		}
		cleaned = t.redactNested(cleaned, depth+1)
	}
	if strings.HasPrefix(cleaned, "/") || strings.HasPrefix(cleaned, "!/") { // as in ?next=/invite/… and #/invite/…
		cleaned = withoutTokens(cleaned)
	}
	if looksRandom(cleaned) || cleaned == decoded && looksRandom(value) {
		return Redacted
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

func namesCredential(name string) bool {
	return credentialName.MatchString(name) || credentialWord.MatchString(camelHump.ReplaceAllString(name, "${1}_$2"))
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
