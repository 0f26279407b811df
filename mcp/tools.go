package mcp

import (
	_ "embed"

	"github.com/theseus/theseus/internal/session/tools"
)

// An effect is what a tool can do, which clients use to decide when to ask the user.
type effect int

const (
	looks effect = iota // touches neither the page nor the run
	keeps               // changes the run or its files, but not the page
	acts                // works the page
)

// A tool's arguments are the fields of its call. Every word of a description is sent with
// each of the model's turns, so arguments are explained there and only where the name does not.
type tool struct {
	call        tools.Call
	title       string
	effect      effect
	description string
	choices     map[string][]string
	// takesHandle is set over HTTP, where a user may have several sessions.
	takesHandle bool
}

var catalog = []tool{
	{
		call: tools.SessionStart{}, title: "Start a session", effect: acts,
		description: "Open start_url in a guarded browser and get a first view. Call this first. What passes is fixed " +
			"now: success_criterion quotes the exact text shown at the goal, e.g. the page shows 'Order " +
			"placed'; expected_writes lists requests that your actions must make (* in a path is any segment). " +
			"Give either or both; for a classic form use expected_writes. Navigation stays on the start origin. " +
			"Writes are held and their answers faked unless the user allowed them. device: phone or tablet. " +
			"headed shows the user a live view. read_only fakes every click and fill too.",
	},
	{
		call: tools.SessionStatus{}, title: "Show the session's status", effect: looks,
		description: "Show progress, limits left and whether the run has ended. Uses no turn.",
	},
	{
		call: tools.SessionEnd{}, title: "End the session", effect: keeps,
		description: "Close the browser and return the summary and run folder. Always call this last.",
	},
	{
		call: tools.ReadPage{}, title: "Read the page", effect: looks,
		description: "Read the page's text with its controls as [index] role 'name'. An index stays valid while its " +
			"control lives. On a long page: find keeps lines with that text, within reads around one control, " +
			"offset continues.",
	},
	{
		call: tools.GetText{}, title: "Get the page's text", effect: looks,
		description: "Get the page as Markdown, without controls. query returns the best-matching passages; links adds " +
			"URLs; offset continues.",
	},
	{
		call: tools.Screenshot{}, title: "Take a screenshot", effect: looks,
		description: "Return and save a picture of the window or the full page. numbers draws each control's index. Only " +
			"for layout, icons and drawings: read_page is cheaper.",
	},
	{
		call: tools.InspectError{}, title: "List validation errors", effect: looks,
		description: "List validation errors and alerts, optionally for the field named target.",
	},
	{
		call: tools.InspectLogs{}, title: "List logs", effect: looks,
		description: "List recent console messages, requests, or held and sent writes with their values.",
		choices:     map[string][]string{"kind": {"console", "network", "writes"}},
	},
	{
		call: tools.Click{}, title: "Click by name", effect: acts,
		description: "Click the one control with this name or visible text. Prefer click_index.",
	},
	{
		call: tools.ClickIndex{}, title: "Click by index", effect: acts,
		description: "Click a control. The result says what changed, so rarely read again. x, y: pixels from its top " +
			"left corner. Controls with verbs like Delete or Publish are refused; three refusals end the run.",
	},
	{
		call: tools.Fill{}, title: "Fill fields", effect: acts,
		description: "Set an input, by label or index, replacing its value; or several at once with fields. Handles " +
			"text, rich text, select (option label, or a JSON list of them), checkbox or radio " +
			`("true"/"false"), date (YYYY-MM-DD) and range. {{secret:NAME}} types a secret the user set up.`,
	},
	{
		call: tools.Submit{}, title: "Submit a form", effect: acts,
		description: "Submit the form last filled, or the one with the field or button at index.",
	},
	{
		call: tools.PressKey{}, title: "Press a key", effect: acts,
		description: "Press a key or chord (Enter, Escape, ArrowDown, Control+a), on index or the focused control.",
	},
	{
		call: tools.Hover{}, title: "Hover", effect: acts,
		description: "Hover over a control to open its menu or tooltip.",
	},
	{
		call: tools.Scroll{}, title: "Scroll", effect: acts,
		description: "Scroll the page, or the area holding index, to load more. Reads and clicks need no scrolling.",
		choices:     map[string][]string{"direction": {"up", "down", "left", "right", "top", "bottom"}},
	},
	{
		call: tools.Drag{}, title: "Drag and drop", effect: acts,
		description: "Drag one control onto another, by index. To draw, slide or select, omit to and give offsets: " +
			"pixels from a control's top left corner.",
	},
	{
		call: tools.Upload{}, title: "Choose files", effect: acts,
		description: "Give a file input files, by name, from the user's upload folder.",
	},
	{
		call: tools.Dialog{}, title: "Answer a dialog", effect: acts,
		description: "Accept or dismiss the open alert, confirm or prompt. text answers a prompt.",
	},
	{
		call: tools.Navigate{}, title: "Open an address", effect: acts,
		description: "Open a URL or relative path. Leaving the site is refused; three tries end the run.",
	},
	{
		call: tools.History{}, title: "Go back, forward or reload", effect: acts,
		description: "Go back or forward, or reload.",
		choices:     map[string][]string{"action": {"back", "forward", "reload"}},
	},
	{
		call: tools.Tabs{}, title: "Work with tabs", effect: acts,
		description: "List tabs, or switch to or close tab number index.",
		choices:     map[string][]string{"action": {"list", "switch", "close"}},
	},
	{
		call: tools.WaitFor{}, title: "Wait", effect: looks,
		description: "Wait up to 8 s, or ms (30000 at most), for text quoted in description ('Saved') to appear, or with " +
			"gone to disappear. Without quotes, wait ms and then for the page to settle. Actions already wait.",
	},
	{
		call: tools.AssertState{}, title: "Check the criterion", effect: keeps,
		description: "Check the criterion and the expected writes. A match passes and ends the run; after a miss you can " +
			"go on. Tell the user any caveats.",
	},
	{
		call: tools.GiveUp{}, title: "Give up", effect: keeps,
		description: "End the run as failed, saying why.",
	},
	{
		call: tools.Note{}, title: "Add a note", effect: keeps,
		description: "Add an observation to the run's trace.",
	},
}

// instructions are read once by a client. Clients cut them at 2 KB.
//
//go:embed instructions.txt
var instructions string
