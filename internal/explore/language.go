package explore

import (
	"net/url"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/text/lazy"
)

var (
	// languageName matches a label that is only what a language calls itself, perhaps with a region.
	languageName = lazy.Compile(`^(english|deutsch|français|español|italiano|português|nederlands|svenska|` +
		`dansk|norsk|suomi|íslenska|polski|čeština|slovenčina|slovenščina|magyar|română|hrvatski|srpski|català|` +
		`galego|euskara|gaeilge|cymraeg|eesti|latviešu|lietuvių|türkçe|ελληνικά|русский|українська|български|` +
		`српски|bahasa indonesia|bahasa melayu|tiếng việt|ไทย|हिन्दी|বাংলা|தமிழ்|മലയാളം|العربية|فارسی|עברית|日本語|` +
		`한국어|中文|简体中文|繁體中文)( ?[(（].*[)）]| (do|de) \pL+| nyelv)?$`)
	languageParameter = lazy.Compile(`(?i)^_?(set_?|user_?)?(lang|language|locale|lng|hl)$`)
)

// namesLanguage reports whether choosing a label probably shows the site in another language.
// The rest of the run would then read labels that the forbidden verbs do not cover, and that no baseline has.
func namesLanguage(label string) bool {
	return languageName.MatchString(strings.ToLower(strings.TrimSpace(label)))
}

// changesLanguage reports whether a link asks for another language than its page is in.
func changesLanguage(href string, page *layout) bool {
	asked := languageOf(href)
	return asked != "" && !strings.EqualFold(asked, page.language)
}

// languageOf returns the language that an address asks for, or "".
func languageOf(address string) string {
	if !strings.Contains(address, "?") {
		return ""
	}
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	for name, values := range u.Query() {
		if languageParameter.MatchString(name) && languageTag.MatchString(values[0]) {
			return values[0]
		}
	}
	return ""
}

var languageTag = lazy.Compile(`^[a-z]{2}([_-][A-Za-z]{2,4})?$`)

// usualLanguage is the language that a page's address asks for, or else most of its links do.
func usualLanguage(page *outline.Page) string {
	if asked := languageOf(page.URL); asked != "" {
		return asked
	}
	counts, links := map[string]int{}, 0
	for _, control := range page.Controls {
		if control.Href != "" {
			counts[languageOf(control.Href)]++
			links++
		}
	}
	for language, count := range counts {
		if count > 1 && 2*count > links {
			return language
		}
	}
	return ""
}
