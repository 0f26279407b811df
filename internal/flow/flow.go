// Package flow is the file format of a flow: a start URL, steps that name
// controls by role and name, a criterion, and the writes the steps must attempt.
// [Load] reads one and [Flow.Marshal] writes one.
package flow

import "time"

// Format is the version of the file format that this package reads and writes.
const Format = 1

// DefaultTimeout is how long a step waits for its control or text.
const DefaultTimeout = 8 * time.Second

// A Flow is one path through a site. Its start URL, phrases, targets and step
// texts are templates: pass text from a page through [Literal], and see [Flow.Bind].
type Flow struct {
	// File is where the flow was read from.
	File string
	// Name defaults to the file's name.
	Name     string
	StartURL string
	// Criterion holds the phrases that must all be visible after the last step.
	Criterion []string
	Variables []Variable
	Steps     []Step
	Writes    []Write

	// StartLine and CriterionLine say where in File those keys stand.
	StartLine, CriterionLine int

	// typed has the template that stands for each value typed in a recorded run, by its number.
	typed map[int]string
}

// ExpectText adds to the criterion that the page shows text, which is no template.
func (f *Flow) ExpectText(text string) {
	f.Criterion = append(f.Criterion, Literal(text))
}

// A Variable declares a name that templates use as ${NAME}.
type Variable struct {
	Name string
	// Default is nil when the value must be given.
	Default *string
	// About is written beside the variable as a comment.
	About string
}

// An Action is what a step does, spelt as in the file.
type Action string

// The actions, each with the fields of [Step] it uses.
const (
	Click      Action = "click"      // Target, NewTab, Double, Right, X, Y
	Fill       Action = "fill"       // Target, Text
	Select     Action = "select"     // Target, Text
	Check      Action = "check"      // Target
	Uncheck    Action = "uncheck"    // Target
	Submit     Action = "submit"     // Target, if any: a field or button of the form
	Press      Action = "press"      // Text is the key; Target, if any
	Hover      Action = "hover"      // Target
	Scroll     Action = "scroll"     // Text is the direction; Target, if any
	Drag       Action = "drag"       // Target, To
	Upload     Action = "upload"     // Target, Files
	Accept     Action = "accept"     // Text, if any, answers a prompt
	Dismiss    Action = "dismiss"    //
	Navigate   Action = "navigate"   // Text is the URL; NewTab
	Back       Action = "back"       //
	Forward    Action = "forward"    //
	Reload     Action = "reload"     //
	SwitchTab  Action = "switch_tab" // Tab
	CloseTab   Action = "close_tab"  // Tab, or 0 for the current one
	WaitFor    Action = "wait_for"   // Text
	WaitGone   Action = "wait_gone"  // Text
	Wait       Action = "wait"       // Pause, or 0 until the page settles
	Screenshot Action = "screenshot" // FullPage
	Note       Action = "note"       // Text
)

// A Step is one action. The fields its [Action] does not use are zero.
type Step struct {
	Action Action
	Line   int

	Target, To Target
	Text       string
	Files      []string
	Tab        int
	Pause      time.Duration

	NewTab, Double, Right, FullPage bool
	X, Y                            *float64

	// Timeout bounds the wait for the target or text. Zero is [DefaultTimeout].
	Timeout time.Duration
}

// A Write is a request that the flow must attempt, whether it is held or sent.
type Write struct {
	Line   int
	Method string
	// Host is a host and port, or "" for any.
	Host string
	// Path is matched by segment: * and :name stand for any one, a final ** for the rest.
	Path string
	// Fields must all be among the request's body fields or query parameters.
	Fields []string
	// Action is what a field such as action= or do[…] asks for, and Operation a GraphQL operation's name. "" is any.
	Action, Operation string
}
