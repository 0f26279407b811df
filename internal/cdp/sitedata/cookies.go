// Package sitedata copies what a browser keeps for sites out of it and into it: cookies, localStorage and
// IndexedDB. It serves both the session's browser and the person's own. No loss or error quotes a stored value.
package sitedata

import (
	"context"
	"strings"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// maxCookieBytes is the limit of RFC 6265bis on a cookie's name and value together.
const maxCookieBytes = 4096

// A devToolsCookie is a [wire.Cookie] as the DevTools protocol spells it.
type devToolsCookie struct {
	wire.Cookie
	Key *partitionKey `json:"partitionKey,omitempty"`
	// Opaque marks a cookie of a sandboxed or fenced frame, which no other browser could use.
	Opaque bool `json:"partitionKeyOpaque,omitempty"`
}

type partitionKey struct {
	Site      string `json:"topLevelSite"`
	CrossSite bool   `json:"hasCrossSiteAncestor"`
}

type cookieList struct {
	Cookies []devToolsCookie `json:"cookies"`
}

var (
	setCookies = protocol.Command[cookieList, protocol.Empty]{Method: "Storage.setCookies"}
	getCookies = protocol.Command[protocol.Empty, cookieList]{Method: "Storage.getCookies"}
)

// Cookies returns all the cookies of a browser that another could use.
func Cookies(ctx context.Context, browser cdp.Session) ([]wire.Cookie, error) {
	all, err := cdp.Call(ctx, browser, getCookies, protocol.Empty{})
	var usable []wire.Cookie
	for _, cookie := range all.Cookies {
		if key := cookie.Key; key != nil {
			cookie.Partition, cookie.CrossSite = key.Site, &key.CrossSite
		}
		if !cookie.Opaque {
			usable = append(usable, cookie.Cookie)
		}
	}
	return usable, err
}

// SetCookies gives a browser cookies, and returns those that it does not hold afterwards.
func SetCookies(ctx context.Context, browser cdp.Session, cookies []wire.Cookie) ([]wire.Loss, error) {
	if len(cookies) == 0 {
		return nil, nil
	}
	// One command each, since Chromium refuses a whole list for one bad cookie.
	var replies []cdp.Reply[protocol.Empty]
	for _, cookie := range cookies {
		replies = append(replies, cdp.Send(browser, setCookies, cookieList{[]devToolsCookie{toDevTools(cookie)}}))
	}
	for _, reply := range replies {
		_, _ = reply.Wait(ctx) // it also drops cookies with no error, so only reading them back tells
	}
	kept, err := Cookies(ctx, browser)
	if err != nil {
		return nil, err
	}
	held := map[cookieID]bool{}
	for _, cookie := range kept {
		held[idOf(cookie)] = true
	}
	var losses []wire.Loss
	for _, cookie := range cookies {
		if !held[idOf(cookie)] {
			loss := wire.Loss{Kind: wire.LostCookie, Name: cookie.Name, Place: cookie.Domain, Why: whyDropped(cookie)}
			losses = append(losses, loss)
		}
	}
	return losses, nil
}

type cookieID struct{ name, domain, path string }

func idOf(cookie wire.Cookie) cookieID {
	return cookieID{cookie.Name, strings.Trim(strings.ToLower(cookie.Domain), ".[]"), cookie.Path}
}

func toDevTools(cookie wire.Cookie) devToolsCookie {
	converted := devToolsCookie{Cookie: cookie}
	converted.CrossSite = nil
	if cookie.Expires <= 0 {
		converted.Expires = -1
	}
	// Firefox and WebKit write None where the site said nothing. Chromium takes None only with Secure.
	if cookie.SameSite == "None" && !cookie.Secure {
		converted.SameSite = ""
	}
	if cookie.Partition != "" {
		crossSite := cookie.CrossSite == nil || *cookie.CrossSite
		converted.Key = &partitionKey{Site: cookie.Partition, CrossSite: crossSite}
	}
	return converted
}

func whyDropped(cookie wire.Cookie) string {
	name := strings.ToLower(cookie.Name)
	hostOnly := strings.HasPrefix(name, "__host-")
	switch {
	case cookie.Expires > 0 && cookie.Expires <= float64(time.Now().Unix()):
		return "it has expired"
	case len(cookie.Name)+len(cookie.Value) > maxCookieBytes:
		return "it is over 4,096 bytes"
	case !cookie.Secure && (hostOnly || strings.HasPrefix(name, "__secure-") || cookie.Partition != ""):
		return "a cookie of its kind must be Secure"
	case hostOnly:
		return "a __Host- cookie must have the path / and no dot before its domain"
	}
	return "Chromium refuses its name, value, domain or path"
}
