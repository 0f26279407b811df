package wire

import "github.com/theseus/theseus/internal/page/outline"

// An ActionKind names what an [Action] does.
type ActionKind string

// The kinds of [Action], with the fields each one reads.
const (
	ActClick     ActionKind = "click"     // Index, NewTab, Double, Right, Offset
	ActFill      ActionKind = "fill"      // Index, Text, Secret
	ActPress     ActionKind = "press"     // Text, and Index if not the focused control
	ActHover     ActionKind = "hover"     // Index
	ActScroll    ActionKind = "scroll"    // Text, and Index if not the page
	ActDrag      ActionKind = "drag"      // Index, To, Offset, ToOffset
	ActUpload    ActionKind = "upload"    // Index, Files
	ActAnswer    ActionKind = "answer"    // Accept, Text
	ActNavigate  ActionKind = "navigate"  // Text, NewTab, Unconfined
	ActHistory   ActionKind = "history"   // Text
	ActSwitchTab ActionKind = "switch"    // Index is a tab's number
	ActCloseTab  ActionKind = "close-tab" // Index is a tab's number, or 0 for the current one
)

// An Action is one thing done to the browser.
type Action struct {
	Kind ActionKind `json:"kind"`
	// Call is the number of the session's call, which the requests that the action causes will carry.
	Call   int    `json:"call,omitempty"`
	Index  int    `json:"index,omitempty"`
	To     int    `json:"to,omitempty"`
	Text   string `json:"text,omitempty"`
	NewTab bool   `json:"new_tab,omitempty"`
	Double bool   `json:"double,omitempty"`
	Right  bool   `json:"right,omitempty"`
	Accept bool   `json:"accept,omitempty"`
	// Offset is measured from the control's top left corner.
	Offset *Point `json:"offset,omitempty"`
	// ToOffset is where a drag ends, measured from the top left corner of To. It may lie outside that control.
	ToOffset *Point  `json:"to_offset,omitempty"`
	Files    []File  `json:"files,omitempty"`
	Secret   *Secret `json:"secret,omitempty"`
	// Brisk says that more input follows at once, so that typing does not wait for a late effect.
	Brisk bool `json:"brisk,omitempty"`
	// Unconfined lets a navigation of the session's own follow redirects anywhere.
	Unconfined bool `json:"unconfined,omitempty"`
	// AwaitLoad has it wait longer for a slow page, which may begin a sign-in once it has loaded.
	AwaitLoad bool `json:"await_load,omitempty"`
}

// A Point is in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// A File is something to upload.
type File struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// A Secret limits where a fill's text may be typed.
type Secret struct {
	// Origins lists those the field's frame may have.
	Origins []string `json:"origins"`
	// AnyField lifts the rule that the field be a password.
	AnyField bool `json:"any_field,omitempty"`
}

// An Outcome is what came of an [Action]. Some of it is set even when the action fails.
type Outcome struct {
	// Control is the one acted on, as it was just before.
	Control *outline.Control `json:"control,omitempty"`
	// Page is the tab afterwards. It is nil while a dialog is open or the tab is off the boundary.
	Page     *outline.Page `json:"page,omitempty"`
	Location Location      `json:"location"`
	Dialog   *Dialog       `json:"dialog,omitempty"`
	// Faked is true when read-only mode kept the action from the page.
	Faked bool `json:"faked,omitempty"`
	// Invalid lists the fields that kept a form from being sent, each with its message.
	Invalid []string `json:"invalid,omitempty"`
	// Notes are what else there is to know of the action.
	Notes []Note `json:"notes,omitempty"`
	// Unchosen is true when a fill typed its text and left suggestions open, of which none is chosen.
	Unchosen bool `json:"unchosen,omitempty"`
	// Unchanged is true when the page was watched and nothing in it changed, not even a class or a position.
	Unchanged bool `json:"unchanged,omitempty"`
	// Errors are those that the page's scripts did not catch, since the last action.
	Errors []LogEntry `json:"errors,omitempty"`
	Tabs   int        `json:"tabs"`
	// OpenedTab is true when the current tab is one that the action opened.
	OpenedTab bool `json:"opened_tab,omitempty"`
}

// A Note is a remark on an action or a picture.
type Note struct {
	// Text is one sentence with no full stop. It may quote the page.
	Text   string `json:"text"`
	Remedy Remedy `json:"remedy,omitempty"`
}

// A Dialog is an open alert, confirm, prompt or beforeunload.
type Dialog struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	// Default is the text that a prompt offers.
	Default string `json:"default,omitempty"`
}
