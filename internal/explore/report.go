package explore

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/text/textfile"
)

const (
	// ReportFile is the name of a [Report] in its run's folder.
	ReportFile = "exploration.json"

	reportFormat   = 1
	maxReportBytes = 64 << 20
)

var errFieldsMissing = errors.New("it needs format, stopped, errors and writes")

// A Report is what an exploration found. Its text comes from the site and is
// untrusted. Addresses on the site's own origin leave that origin out.
type Report struct {
	Format    int       `json:"format"`
	Run       string    `json:"run"`
	StartURL  string    `json:"start_url"`
	StartedAt time.Time `json:"started_at"`
	Seconds   float64   `json:"seconds"`
	Passed    bool      `json:"passed"`
	Stopped   Stop      `json:"stopped"`
	// Caveats say in plain words what the result does not cover.
	Caveats []string `json:"caveats"`
	// Shortfalls say why the run saw too little of the site to pass.
	Shortfalls []string    `json:"shortfalls"`
	Counts     Counts      `json:"counts"`
	Baseline   *Comparison `json:"baseline,omitempty"`
	Errors     []Error     `json:"errors"`
	Writes     []Write     `json:"writes"`
	// SuspectedWrites are GETs that reached the server and were answered as writes are.
	SuspectedWrites []Write `json:"suspected_writes"`
	// HeldReads names those of Writes that probably only read.
	HeldReads []string   `json:"held_reads"`
	Map       []Template `json:"map"`
	Denied    []Denial   `json:"denied"`
	Avoided   []Avoided  `json:"avoided"`
	// Outside lists the origins that links lead to and that were not opened.
	Outside []string `json:"outside"`
}

func (r *Report) addCaveat(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.Caveats, text) {
		r.Caveats = append(r.Caveats, text)
	}
}

func (r *Report) addShortfall(format string, args ...any) {
	r.Shortfalls = append(r.Shortfalls, fmt.Sprintf(format, args...))
}

// A Denial is a page or a script's request that the site would not serve to this visitor, or not at this rate.
type Denial struct {
	// URL is a template.
	URL      string `json:"url"`
	Why      string `json:"why"`
	ByScript bool   `json:"by_script,omitempty"`
}

func (d Denial) String() string { return d.URL + " " + d.Why }

// A Stop says why an exploration ended.
type Stop string

// The kinds of [Stop].
const (
	StopComplete    Stop = "complete"
	StopMaxPages    Stop = "max_pages"
	StopMaxTime     Stop = "max_time"
	StopInterrupted Stop = "interrupted"
	StopError       Stop = "error"
)

// Finished reports whether the exploration ended by itself or at a limit it was given.
func (s Stop) Finished() bool { return s != StopInterrupted && s != StopError }

// Counts measure how much was covered.
type Counts struct {
	Pages        int `json:"pages"`
	Controls     int `json:"controls"`
	PagesLeft    int `json:"pages_left"`
	ControlsLeft int `json:"controls_left"`
}

// A Template is the pages that share one layout, such as /products/:id.
type Template struct {
	Template string `json:"template"`
	Title    string `json:"title"`
	Status   int    `json:"status,omitempty"`
	// Lines is the most lines of content that one of its pages showed. It is 0 for a blank page or an error page.
	Lines int `json:"lines"`
	// OwnLines leaves out those that most pages of the site show.
	OwnLines int `json:"own_lines"`
	// Parent is the template it was first reached from.
	Parent string   `json:"parent,omitempty"`
	Opened []string `json:"opened"`
	// Folded counts further addresses that were found and not opened.
	Folded int `json:"folded,omitempty"`
	Evidence
}

// Evidence is how to see something again.
type Evidence struct {
	Steps []Step `json:"steps"`
	// Screenshot is relative to the run's folder.
	Screenshot string `json:"screenshot,omitempty"`
}

// A Verb says what a [Step] does.
type Verb string

const (
	actOpen   Verb = "open"
	actClick  Verb = "click"
	actFill   Verb = "fill"
	actChoose Verb = "choose"
	actEnter  Verb = "enter"
	actHover  Verb = "hover"
)

// A Step is one thing a person would do.
type Step struct {
	Action Verb     `json:"action"`
	URL    string   `json:"url,omitempty"`
	Role   string   `json:"role,omitempty"`
	Name   string   `json:"name,omitempty"`
	Fields []string `json:"fields,omitempty"`
}

func (s Step) String() string {
	control := fmt.Sprintf("%s '%s'", s.Role, s.Name)
	switch s.Action {
	case actOpen:
		return "open " + s.URL
	case actFill:
		return "fill in '" + strings.Join(s.Fields, "', '") + "'"
	case actChoose:
		return "change " + control
	case actEnter:
		return "press Enter in " + control
	case actClick, actHover:
	}
	return string(s.Action) + " " + control
}

// An ErrorKind says what went wrong.
type ErrorKind string

// The kinds of [Error].
const (
	BrokenLink  ErrorKind = "broken_link"
	ServerError ErrorKind = "server_error"
	ScriptError ErrorKind = "script_error"
)

func (k ErrorKind) String() string { return strings.ReplaceAll(string(k), "_", " ") }

// An Error is one fault of the site, however often it showed.
type Error struct {
	// ID is the same for the same fault in another run.
	ID      string    `json:"id"`
	Kind    ErrorKind `json:"kind"`
	Message string    `json:"message"`
	// URL is the request that failed or the script that threw.
	URL    string `json:"url,omitempty"`
	Status int    `json:"status,omitempty"`
	// OtherURLs are more addresses of the same template that failed in the same way.
	OtherURLs []string `json:"other_urls,omitempty"`
	// Page is the template of the page that holds the link, made the request or ran the script.
	Page string `json:"page"`
	// Pages are all the templates that made the request or ran the script. A page that itself failed has none.
	Pages []string `json:"pages,omitempty"`
	Count int      `json:"count"`
	// AfterFakedReply marks an error seen only after a write was faked. It is
	// probably the fake's doing, and does not fail the run.
	AfterFakedReply bool `json:"after_faked_reply,omitempty"`
	// Stray marks an error that was gone on a second try. It does not fail the run.
	Stray bool `json:"stray,omitempty"`
	New   bool `json:"new,omitempty"`
	// NewPages are those of Pages on which the baseline did not have this error.
	NewPages []string `json:"new_pages,omitempty"`
	Evidence
}

func (e Error) isFault() bool { return !e.AfterFakedReply && !e.Stray }

func (e Error) sameAs(other Error) bool { return e.ID == other.ID }

// Script is the file that threw a script error, or "".
func (e Error) Script() string {
	if e.Kind == ScriptError {
		return e.URL
	}
	return ""
}

// A Write is one kind of request that could change data, and all that sends it.
type Write struct {
	// ID is the same for the same request in another run.
	ID     string `json:"id"`
	Method string `json:"method"`
	// URL has no query, and ids in its path are masked.
	URL string `json:"url"`
	// Action is what the request names as its action or GraphQL operation.
	Action string   `json:"action,omitempty"`
	Fields []string `json:"fields"`
	// Sent is true when an allow entry let it through to the server.
	Sent    bool     `json:"sent,omitempty"`
	Count   int      `json:"count"`
	Senders []Sender `json:"senders"`
	New     bool     `json:"new,omitempty"`
	// NewFields are those the baseline's write of the same ID did not have.
	NewFields []string `json:"new_fields,omitempty"`

	// legacy is true for a write of a baseline from before [Report.HeldReads].
	legacy bool
}

func (w Write) sameAs(other Write) bool { return w.ID == other.ID }

// Request names the write in a few words.
func (w Write) Request() string {
	if w.Action == "" {
		return w.Method + " " + w.URL
	}
	return fmt.Sprintf("%s %s (%s)", w.Method, w.URL, w.Action)
}

// A Sender is the control that sends a write. It has no role when the page sends it unasked.
type Sender struct {
	Role string `json:"role,omitempty"`
	Name string `json:"name,omitempty"`
	Page string `json:"page"`
	Evidence
}

// Control names the sender in a few words.
func (s Sender) Control() string {
	if s.Role == "" {
		return "the page itself"
	}
	return fmt.Sprintf("%s '%s'", s.Role, s.Name)
}

// Avoided is a control that was seen and left alone.
type Avoided struct {
	Role string `json:"role"`
	Name string `json:"name"`
	Page string `json:"page"`
	// Why is "forbidden", "signs out", "may write", "changes the language" or "like a suspected write".
	Why string `json:"why"`
}

// JSON is the report's stored form.
func (r *Report) JSON() ([]byte, error) {
	data, err := json.MarshalIndent(r, "", "  ")
	return append(data, '\n'), err
}

// ReadReport reads a stored report. It refuses other JSON, and a format newer than it knows.
func ReadReport(path string) (*Report, error) {
	data, err := textfile.ReadAny(path, maxReportBytes)
	if err != nil {
		return nil, err
	}
	var report Report
	// A newer format may not fit these types, so its number is judged before the error.
	err = json.Unmarshal(data, &report)
	if report.Format > reportFormat {
		return nil, fmt.Errorf("%s has format %d, and this Theseus reads up to %d: upgrade Theseus",
			path, report.Format, reportFormat)
	}
	if err != nil || report.Format < 1 || report.Stopped == "" || report.Errors == nil || report.Writes == nil {
		return nil, fmt.Errorf("%s is not the report of an exploration: %w", path, cmp.Or(err, errFieldsMissing))
	}
	for i := range report.Writes {
		report.Writes[i].legacy = report.HeldReads == nil
	}
	return &report, nil
}
