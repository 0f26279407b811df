package suspect

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/words"
)

var (
	signOnWords = words.NewSet(`login signin logon signon authorize authenticate oauth oidc openid sso saml cas
		callback`)
	// signOnParameters are those of OAuth, OpenID Connect, SAML, CAS and WS-Federation.
	signOnParameters = words.NewSet(`client_id response_type session_state oauth_token SAMLRequest SAMLResponse
		SAMLart wresult`)
	// noticeWords name a parameter that only tells the page what to say of a write.
	noticeWords = words.NewSet(`msg message notice flash alert success ok done result updated saved deleted changed`)
)

// Redirect returns where a response sends the browser, with no fragment, or nil.
func Redirect(from *url.URL, status int, header http.Header) *url.URL {
	location := header.Get("Location")
	if status/100 != 3 || location == "" {
		return nil
	}
	target, err := from.Parse(location)
	if err != nil {
		return nil
	}
	target.Fragment, target.RawFragment = "", ""
	if target.Path == "" {
		target.Path = "/"
	}
	return target
}

// isInnocent reports whether a redirect is a step of a sign-on, or only leads to the proper form of an address.
func isInnocent(from, to *url.URL, status int) bool {
	isPermanent := status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect
	leavesSite := from.Scheme != to.Scheme || from.Host != to.Host
	return isPermanent || leavesSite || isSignOn(from) || isSignOn(to) || spellsOut(from, to)
}

func isSignOn(u *url.URL) bool {
	query := u.Query()
	for name := range query {
		if signOnParameters[name] {
			return true
		}
	}
	if query.Has("code") && query.Has("state") || strings.HasPrefix(query.Get("ticket"), "ST-") {
		return true
	}
	if path.Base(u.Path) == "auth" { // as a folder it may hold the pages that manage users
		return true
	}
	named := words.Split(u.Path)
	for i := range named {
		if signOnWords[named[i]] || i > 0 && signOnWords[named[i-1]+named[i]] {
			return true
		}
	}
	return false
}

// hasArgument reports whether an address may name an item.
func hasArgument(u *url.URL) bool {
	return u.RawQuery != "" || strings.ContainsAny(u.Path, "0123456789@")
}

// spellsOut reports whether to says all that from does, as /en/docs/intro?v=2 does of /docs.
func spellsOut(from, to *url.URL) bool {
	have := segmentsOf(to)
	for _, segment := range segmentsOf(from) {
		isKept := slices.ContainsFunc(have, func(other string) bool {
			return other == segment || strings.HasPrefix(other, segment+"-")
		})
		if !isKept {
			return false
		}
	}
	kept := to.Query()
	for name, values := range from.Query() {
		isTracking := strings.HasPrefix(name, "utm_")
		if !isTracking && values[0] != "" && !slices.Equal(values, kept[name]) {
			return false
		}
	}
	return true
}

// segmentsOf leaves out extensions, and the names that stand for a folder's or a site's first page.
func segmentsOf(u *url.URL) []string {
	var segments []string
	for segment := range strings.SplitSeq(strings.ToLower(u.Path), "/") {
		segment = strings.TrimSuffix(segment, path.Ext(segment))
		if !slices.Contains([]string{"", "index", "default", "home"}, segment) {
			segments = append(segments, segment)
		}
	}
	return segments
}

// withoutNotices is the same for /users and /users?msg=saved.
func withoutNotices(u *url.URL) string {
	query := u.Query()
	for name, values := range query {
		isFirstPage := name == "page" && values[0] == "1"
		if isFirstPage || noticeWords.HasAny(words.Split(name)) || name == "status" && noticeWords[values[0]] {
			delete(query, name)
		}
	}
	return u.Scheme + "://" + u.Host + u.Path + "?" + query.Encode()
}
