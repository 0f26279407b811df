package wire

import "encoding/json"

// A Login is what a browser holds of a sign-in. Its JSON is that of a Playwright storage state.
type Login struct {
	Cookies []Cookie  `json:"cookies"`
	Origins []Storage `json:"origins"`
}

// Empty reports whether the login holds no cookie, no stored item and no database.
func (l Login) Empty() bool { return len(l.Cookies) == 0 && l.Items() == 0 && l.Databases() == 0 }

// Databases counts the IndexedDB databases of all origins.
func (l Login) Databases() int {
	count := 0
	for _, storage := range l.Origins {
		count += len(storage.Databases)
	}
	return count
}

// Items counts the localStorage items of all origins.
func (l Login) Items() int {
	count := 0
	for _, storage := range l.Origins {
		count += len(storage.Items)
	}
	return count
}

// A Cookie is one cookie with every attribute that decides where it is sent.
type Cookie struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Domain starts with a dot when subdomains get the cookie too.
	Domain string `json:"domain"`
	Path   string `json:"path"`
	// Expires is in Unix seconds, or -1 for a cookie that lasts as long as the browser.
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	// SameSite is "Strict", "Lax", "None", or "" where the site did not say.
	SameSite string `json:"sameSite,omitempty"`
	// Partition is the top-level site a partitioned cookie belongs to.
	Partition string `json:"partitionKey,omitempty"`
	// CrossSite says whether a partitioned cookie was set below a frame of another site. Nil means true.
	CrossSite *bool `json:"_crHasCrossSiteAncestor,omitempty"`
}

// Storage is one origin's localStorage and IndexedDB.
type Storage struct {
	Origin string `json:"origin"`
	Items  []Item `json:"localStorage"`
	// Databases are JSON objects that only the scripts of package sitedata read and write.
	Databases []json.RawMessage `json:"indexedDB,omitempty"`
}

// An Item is one entry of localStorage.
type Item struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// A Loss is a part of a login that the browser would not take, or could not give.
type Loss struct {
	Kind LossKind `json:"kind"`
	// Name is empty where all of that kind is lost.
	Name string `json:"name"`
	// Place is a cookie's domain, or an origin.
	Place string `json:"place"`
	// Why is a clause, such as "it has expired". It holds no value.
	Why string `json:"why"`
}

// A LossKind is what a [Loss] was, in words for a person.
type LossKind string

// The kinds of [Loss].
const (
	LostCookie         LossKind = "cookie"
	LostItem           LossKind = "localStorage"
	LostDatabase       LossKind = "IndexedDB"
	LostStorage        LossKind = "localStorage and IndexedDB"
	LostSessionStorage LossKind = "sessionStorage"
	LostFiles          LossKind = "private file system"
)

// A TakenLogin is a login with what it lacks.
type TakenLogin struct {
	Login  Login  `json:"login"`
	Losses []Loss `json:"losses,omitempty"`
}

const (
	// ImportLogin adds a login to the browser, without a request to any site. It repairs the cookies
	// that another browser kept and Chromium would drop, and answers with what is missing all the same.
	ImportLogin Method[Login, []Loss] = "login.import"
	// ExportLogin returns all cookies, and the localStorage and IndexedDB of the origins named.
	ExportLogin Method[[]string, TakenLogin] = "login.export"
	// AwaitLanding is [Settle], and also waits for a slow page and for a refresh to another origin.
	AwaitLanding Method[None, Location] = "login.land"
)
