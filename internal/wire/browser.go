package wire

import (
	"time"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/page/outline"
)

// What the host can ask of the browser. The engine runs these one at a time.
const (
	// Configure is the first call of a session. It returns once the browser is up.
	Configure Method[Setup, None] = "configure"
	// Confine sets the boundary. Until then a tab may go anywhere, as a sign-in does.
	Confine Method[Confinement, None] = "confine"
	// SetVerbs replaces the forbidden verbs of the [Setup]. It may be called during another call.
	SetVerbs Method[policy.Verbs, None] = "verbs"
	// Read reads the current tab.
	Read Method[Reading, outline.Page] = "read"
	// See returns the text that a person could see in the current tab.
	See Method[None, outline.Sight] = "see"
	// Locate numbers the elements whose whole text is the given one, controls or not.
	Locate Method[string, []outline.Control] = "locate"
	// Act does an action, waits for the page to settle and reads it.
	Act Method[Action, Outcome] = "act"
	// AwaitChange returns when the page may have changed, or after the given time.
	AwaitChange Method[time.Duration, None] = "await-change"
	// Settle waits for loading to end, wherever the tab is, and says where that is.
	Settle Method[None, Location] = "settle"
	// ListTabs lists the open tabs in the order they opened.
	ListTabs Method[None, []Tab] = "tabs"
	// Capture takes a screenshot.
	Capture Method[Framing, Picture] = "capture"
	// Logs returns the entries still kept that came after the given [LogEntry.Seq].
	Logs Method[int, []LogEntry] = "logs"
)

// Download carries a finished download to the host, under the name the site suggested.
const Download Stream[string] = "download"

// Size caps on files that cross the link.
const (
	MaxDownloadBytes = 100 << 20
	MaxUploadBytes   = 32 << 20
)

// A Setup is all the engine is told about a session.
type Setup struct {
	Policy policy.Policy `json:"policy"`
	Verbs  policy.Verbs  `json:"verbs"`
	// Width and Height are the window's. Where they are 0, the device's own are taken.
	Width     int       `json:"width"`
	Height    int       `json:"height"`
	Emulation Emulation `json:"emulation,omitzero"`
	// NavigationTimeout bounds the wait for a server's answer to a navigation.
	NavigationTimeout time.Duration `json:"navigation_timeout"`
	// ExtraSettle is added to the wait after each action.
	ExtraSettle time.Duration `json:"extra_settle"`
	// ReadOnly fakes every action that could activate a control.
	ReadOnly bool `json:"read_only"`
	// Trace collects what [TraceCopy] gives.
	Trace bool `json:"trace,omitempty"`
	// CoverSecrets has the engine paint over what [FindSecrets] finds, in every picture.
	CoverSecrets bool `json:"cover_secrets,omitempty"`
}

// An Emulation is what pages are told of the user and their machine.
type Emulation struct {
	// Device names a preset of package device. "" is a desktop.
	Device string `json:"device,omitempty"`
	// Locale is a BCP 47 tag, such as "de-CH". "" is "en-US".
	Locale string `json:"locale,omitempty"`
	// TimeZone is an IANA name, such as "Asia/Tokyo", or an offset, such as "+05:30". "" is UTC.
	TimeZone string `json:"time_zone,omitempty"`
	// ColorScheme is "light" or "dark". "" is light.
	ColorScheme string `json:"color_scheme,omitempty"`
}

// A Confinement says where tabs may go, and the page to go back to when one is found elsewhere.
type Confinement struct {
	Boundary weburl.Boundary `json:"boundary"`
	Home     string          `json:"home"`
}

// A Reading says what to read.
type Reading struct {
	// Within is a control to read around, or 0 for the whole page.
	Within int `json:"within,omitempty"`
	// Known is the [Page.Serial] of a page that the host still has. If nothing
	// has changed since, the answer is that serial alone.
	Known int `json:"known,omitempty"`
}

// A Location is where the current tab is.
type Location struct {
	URL    string `json:"url"`
	Inside bool   `json:"inside,omitempty"`
	// Ours is the [OurPageHeader] of a page the gate made.
	Ours string `json:"ours,omitempty"`
}

// A Tab is an open tab. Its number is never used twice.
type Tab struct {
	Number  int    `json:"number"`
	URL     string `json:"url"`
	Title   string `json:"title,omitempty"`
	Current bool   `json:"current,omitempty"`
	// Loading is true from the start of a navigation until its page has loaded.
	Loading bool `json:"loading,omitempty"`
}

// A Framing says what a screenshot shows.
type Framing struct {
	FullPage bool `json:"full_page,omitempty"`
	// Small asks for a compact JPEG, for a report.
	Small bool `json:"small,omitempty"`
	// Numbers draws on the picture the number of each control that the last reading listed.
	Numbers bool `json:"numbers,omitempty"`
}

// A Picture is a screenshot.
type Picture struct {
	Data []byte `json:"data"`
	// Scale is below 1 when the picture was shrunk.
	Scale float64 `json:"scale"`
	// Cut is true when the page is taller than one picture can be.
	Cut bool `json:"cut,omitempty"`
	// Notes say what else the picture leaves out.
	Notes []Note `json:"notes,omitempty"`
}
