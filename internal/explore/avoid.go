package explore

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/text/lazy"
)

// Why a control is left alone.
const (
	whyForbidden = "forbidden"
	whySignsOut  = "signs out"
	whyMayWrite  = "may write"
	whyLanguage  = "changes the language"
	whySuspected = "like a suspected write"
)

var (
	signOutWords = lazy.Compile(`(^| )((log|sign) ?(me )?(out|off)|end (my |this )?session|` +
		`switch (user|account)|abmelden|ausloggen|(se )?d[ée]connecter|d[ée]connexion|cerrar (la )?sesi[óo]n|` +
		`salir|sair|terminar sessão|esci|disconnetti|uitloggen|afmelden|logga ut|logg ut|log ud|wyloguj|` +
		`odhlásit|выйти|выход|çıkış)( |$)|` +
		`ログアウト|サインアウト|退出|登出|注销|로그아웃`)
	// assentWords mark a dialog's button that agrees to whatever the dialog asks.
	assentWords = lazy.Compile(`^(yes|ok|okay|confirm|continue|proceed|sure)( |$)`)
)

// guards forecast what the session would refuse or hold.
type guards interface {
	Forbids(outline.Control) bool
	Doubts(outline.Control) bool
}

// reasonToAvoid says why a control must not be touched, or "".
func reasonToAvoid(rules guards, page *layout, control outline.Control) string {
	if signsOut(control.Name) || signsOut(control.Text) || hrefSignsOut(control.Href, page.URL) {
		return whySignsOut
	}
	if rules.Forbids(control) {
		return whyForbidden
	}
	isChoice := control.Input == "" || control.Input == "radio"
	if isChoice && namesLanguage(cmp.Or(control.Text, control.Name)) || changesLanguage(control.Href, page) {
		return whyLanguage
	}
	if control.Href != "" && !sameDocument(control.Href, page.URL) && rules.Doubts(control) {
		return whyMayWrite
	}
	if page.Modal > 0 && control.Input == "" && assentWords.MatchString(plainWords(control.Name)) {
		return reasonToRefuse(rules, page.modalText)
	}
	return ""
}

// reasonToRefuse judges a dialog's question or a select's option.
func reasonToRefuse(rules guards, text string) string {
	if signsOut(text) {
		return whySignsOut
	}
	// The leading word keeps "Show and delete?" from passing as a label that only opens a view.
	if rules.Forbids(outline.Control{Role: "button", Name: "confirm " + text}) {
		return whyForbidden
	}
	return ""
}

func signsOut(text string) bool { return signOutWords.MatchString(plainWords(text)) }

// hrefSignsOut catches a link whose label is an icon or in a language not listed.
func hrefSignsOut(href, pageURL string) bool {
	if sameDocument(href, pageURL) {
		_, fragment, _ := strings.Cut(href, "#")
		return signsOut(fragment)
	}
	u, err := url.Parse(href)
	return err == nil && signsOut(u.Path+" "+u.RawQuery+" "+u.Fragment)
}

// leadsToSection reports whether href ends in the name of a part of its page.
func leadsToSection(href string) bool {
	_, fragment, _ := strings.Cut(href, "#")
	return fragment != "" && !isHashRoute(fragment)
}
