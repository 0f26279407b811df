package explore

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/text/lazy"
)

// Addresses and numbers come from the ranges reserved for examples, so that
// none reaches a person if an allow entry lets a form through.
const (
	sampleEmail    = "theseus@example.com"
	sampleURL      = "https://example.com/"
	samplePhone    = "2025550123"
	samplePassword = "Sample-passw0rd!"
	sampleNumber   = "1"
	sampleText     = "Sample text"
	sampleProse    = "Sample text, written to try this form."
	dateLayout     = "2006-01-02"
)

var valuesByInput = map[string]string{
	"email": sampleEmail, "url": sampleURL, "tel": samplePhone, "password": samplePassword,
	"time": "10:30", "textarea": sampleProse, "editor": sampleProse,
}

// valuesByWord is tried in order on a field's label, then on its name.
var valuesByWord = []struct {
	words lazy.Regexp
	value string
}{
	{anyOf(`e ?mail`), sampleEmail},
	{anyOf(`url|website|homepage`), sampleURL},
	{anyOf(`phone|telephone|tel|mobile|fax`), samplePhone},
	{anyOf(`cvv|cvc|csc|security code`), "123"},
	{anyOf(`expiry|expiration|exp`), "12/39"},
	{anyOf(`card (number|no)|cc number|credit card|^card$`), "4242424242424242"},
	{anyOf(`zip|zipcode|post ?code|postal`), "12345"},
	{anyOf(`otp|pin|verification code`), "123456"},
	{anyOf(`birth|birthday|dob`), "1990-01-15"},
	{anyOf(`year`), "2020"},
	{anyOf(`age`), "30"},
	{anyOf(`quantity|qty|count|number|amount|price`), sampleNumber},
	{anyOf(`user ?name|login|slug|handle`), "lorem"},
	{anyOf(`(first|given) ?name`), "Sample"},
	{anyOf(`(last|family) ?name|surname`), "Person"},
	{anyOf(`name`), "Sample Person"},
	{anyOf(`street|address`), "1 Sample Street"},
	{anyOf(`city|town`), "Sampleton"},
	{anyOf(`country`), "United States"},
	{anyOf(`search|find|query|q`), "lorem"},
}

var (
	camelHump = lazy.Compile(`([a-z])([A-Z])`)
	notLetter = lazy.Compile(`[^\pL]+`)
	dateWord  = anyOf(`date`)
	// promptOption matches the choice that stands for "nothing chosen yet".
	promptOption = lazy.Compile(`(?i)^[^\pL\pN]*$|^[-–—. ]*(please|select|choose|pick)\b|^(--|—).*(--|—)$`)
	// askedNumber finds the bound in a message such as "must be greater than or equal to 18".
	askedNumber = lazy.Compile(`-?[0-9]+(\.[0-9]+)?`)
)

func anyOf(alternatives string) lazy.Regexp {
	return lazy.Compile(`\b(` + alternatives + `)\b`)
}

// plainWords turns "billing[postCode]" into "billing post code".
func plainWords(text string) string {
	text = camelHump.ReplaceAllString(text, "$1 $2")
	return strings.TrimSpace(notLetter.ReplaceAllString(strings.ToLower(text), " "))
}

// needsValue reports whether a person would have to set the field before sending its form.
func needsValue(field outline.Control) bool {
	switch {
	case !editable(field):
		return false
	case field.Input == "checkbox" || field.Input == "radio":
		return has(field, "required") && !has(field, "checked")
	case field.Input == "select":
		return promptOption.MatchString(field.Value)
	case field.Role == "combobox" && !has(field, "required"):
		return false // it probably takes only what its list offers
	}
	return field.Value == "" && !has(field, "filled")
}

func editable(field outline.Control) bool {
	return field.Input != "" && field.Input != "file" && !has(field, "disabled") && !has(field, "read-only")
}

func isTyped(field outline.Control) bool {
	return editable(field) && !slices.Contains([]string{"checkbox", "radio", "select", "range", "color"}, field.Input)
}

func has(control outline.Control, state string) bool { return slices.Contains(control.States, state) }

// plausibleValue returns what to set the field to, or false when nothing fits.
// It never picks an option that avoid names.
func plausibleValue(field outline.Control, now time.Time, avoid func(option string) bool) (string, bool) {
	soon := now.AddDate(0, 0, 14)
	switch field.Input {
	case "checkbox", "radio":
		return "true", true
	case "select":
		i := slices.IndexFunc(field.Options, func(option string) bool {
			return option != field.Value && !promptOption.MatchString(option) && !avoid(option)
		})
		if i < 0 {
			return "", false
		}
		return field.Options[i], true
	case "range", "color", "file":
		return "", false
	case "datetime-local":
		return soon.Format(dateLayout) + "T10:30", true
	case "month":
		return soon.Format("2006-01"), true
	case "week":
		return soon.AddDate(1, 0, 0).Format("2006") + "-W10", true
	}
	if value, ok := valuesByInput[field.Input]; ok {
		return value, true
	}
	value := valueByWord(field)
	switch {
	case field.Input == "number" && askedNumber.FindString(value) != value:
		return sampleNumber, true
	case field.Input == "number":
		return cmp.Or(value, sampleNumber), true
	case field.Input == "date" || field.Input == "parts" || value == "" && dateWord.MatchString(plainWords(field.Name)):
		if _, err := time.Parse(dateLayout, value); err != nil {
			value = soon.Format(dateLayout)
		}
	}
	return cmp.Or(value, sampleText), true
}

func valueByWord(field outline.Control) string {
	for _, label := range []string{plainWords(field.Name), plainWords(field.Field)} {
		for _, rule := range valuesByWord {
			if rule.words.MatchString(label) {
				return rule.value
			}
		}
	}
	return ""
}

// fallbackValues are for a field that rejected its plausible value. Between
// them they meet the usual patterns: digits, letters, codes, long and short.
func fallbackValues(field outline.Control) []string {
	if field.Input == "number" {
		return append(askedNumber.FindAllString(field.Problem, 1), "10", "100")
	}
	return []string{"12345", "lorem", "ABC123", "1234567890", "1234", strings.Repeat(sampleProse+" ", 3)}
}
