package session

// A Call is one use of a tool. The types in this file are all there are; their
// JSON form is the tool's arguments.
type Call interface {
	// Tool is the name the agent knows the call by.
	Tool() string
}

// SessionStart opens a session. Only a [Conversation] takes it.
type SessionStart struct {
	StartURL  string `json:"start_url"`
	Criterion string `json:"success_criterion"`
	Goal      string `json:"goal,omitempty"`
	Headed    bool   `json:"headed,omitempty"`
	ReadOnly  bool   `json:"read_only,omitempty"`
}

// SessionStatus reports progress and limits. It uses no turn.
type SessionStatus struct{}

// SessionEnd closes the browser and returns the summary. It uses no turn.
type SessionEnd struct{}

// ReadPage lists the page's text and controls.
type ReadPage struct {
	Find   string `json:"find,omitempty"`
	Offset int    `json:"offset,omitempty"`
	Within int    `json:"within,omitempty"`
}

// GetText gives the page as Markdown.
type GetText struct {
	Query  string `json:"query,omitempty"`
	Links  bool   `json:"links,omitempty"`
	Offset int    `json:"offset,omitempty"`
}

// Screenshot saves a picture of the page in the run's folder.
type Screenshot struct {
	FullPage bool `json:"full_page,omitempty"`
}

// InspectError lists validation errors and alerts.
type InspectError struct {
	Target string `json:"target,omitempty"`
}

// InspectLogs lists recent console messages, requests or writes.
type InspectLogs struct {
	Kind string `json:"kind"`
}

// Click clicks the one control with this name.
type Click struct {
	Target string `json:"target"`
}

// ClickIndex clicks a numbered control, at X and Y from its top left corner if given.
type ClickIndex struct {
	Index  int      `json:"index"`
	NewTab bool     `json:"new_tab,omitempty"`
	Double bool     `json:"double,omitempty"`
	Right  bool     `json:"right,omitempty"`
	X      *float64 `json:"x,omitempty"`
	Y      *float64 `json:"y,omitempty"`
}

// A Field is an input, named by Label or Index, and the value to give it.
type Field struct {
	Label string  `json:"label,omitempty"`
	Index int     `json:"index,omitempty"`
	Value *string `json:"value,omitempty"`
}

// Fill sets one input, or several in order.
type Fill struct {
	Field
	Fields []Field `json:"fields,omitempty"`
}

// Submit submits the form that holds Index, or else the one last filled, or else the only one.
type Submit struct {
	Index int `json:"index,omitempty"`
}

// PressKey presses a key or chord, on the control Index if given.
type PressKey struct {
	Key   string `json:"key"`
	Index int    `json:"index,omitempty"`
}

// Hover moves the pointer over a control.
type Hover struct {
	Index int `json:"index"`
}

// Scroll scrolls the page, or the area around Index.
type Scroll struct {
	Direction string `json:"direction,omitempty"`
	Index     int    `json:"index,omitempty"`
}

// Drag drags one control onto another.
type Drag struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// Upload gives files from the upload folder to a file input.
type Upload struct {
	Index int      `json:"index"`
	Files []string `json:"files"`
}

// Dialog answers the open JavaScript dialog.
type Dialog struct {
	Accept bool   `json:"accept"`
	Text   string `json:"text,omitempty"`
}

// Navigate opens an address, which may be relative to the page.
type Navigate struct {
	URL    string `json:"url"`
	NewTab bool   `json:"new_tab,omitempty"`
}

// History goes "back" or "forward", or does a "reload".
type History struct {
	Action string `json:"action"`
}

// Tabs does a "list", "switch" or "close". Tabs are numbered from 1.
type Tabs struct {
	Action string `json:"action,omitempty"`
	Index  int    `json:"index,omitempty"`
}

// WaitFor waits for quoted text to appear or go, or for the page to settle.
type WaitFor struct {
	Description string `json:"description,omitempty"`
	Gone        bool   `json:"gone,omitempty"`
	MS          int    `json:"ms,omitempty"`
}

// AssertState checks the page against the criterion; a match passes the run.
type AssertState struct{}

// GiveUp ends the run as failed.
type GiveUp struct {
	Reason string `json:"reason"`
}

// Note adds an observation to the trace.
type Note struct {
	Text string `json:"text"`
}

func (SessionStart) Tool() string  { return "session_start" }
func (SessionStatus) Tool() string { return "session_status" }
func (SessionEnd) Tool() string    { return "session_end" }
func (ReadPage) Tool() string      { return "read_page" }
func (GetText) Tool() string       { return "get_text" }
func (Screenshot) Tool() string    { return "screenshot" }
func (InspectError) Tool() string  { return "inspect_error" }
func (InspectLogs) Tool() string   { return "inspect_logs" }
func (Click) Tool() string         { return "click" }
func (ClickIndex) Tool() string    { return "click_index" }
func (Fill) Tool() string          { return "fill" }
func (Submit) Tool() string        { return "submit" }
func (PressKey) Tool() string      { return "press_key" }
func (Hover) Tool() string         { return "hover" }
func (Scroll) Tool() string        { return "scroll" }
func (Drag) Tool() string          { return "drag" }
func (Upload) Tool() string        { return "upload" }
func (Dialog) Tool() string        { return "dialog" }
func (Navigate) Tool() string      { return "navigate" }
func (History) Tool() string       { return "history" }
func (Tabs) Tool() string          { return "tabs" }
func (WaitFor) Tool() string       { return "wait_for" }
func (AssertState) Tool() string   { return "assert_state" }
func (GiveUp) Tool() string        { return "give_up" }
func (Note) Tool() string          { return "note" }
