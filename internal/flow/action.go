package flow

import (
	"maps"
	"slices"
)

// An Action is what a step does, spelt as in the file. A new one needs its syntax below, and
// a case in replay and in export; the exhaustive linter names each place.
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
	Drag       Action = "drag"       // Target, X, Y, To, ToX, ToY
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

// An argument is the kind of value that follows an action's colon.
type argument int

const (
	noArgument argument = iota
	targetArgument
	textArgument
	phraseArgument // text of the page, which a message quotes
	typedArgument  // text that is typed, which no message repeats
	directionArgument
	tabArgument
	pauseArgument
)

var directions = []string{"up", "down", "left", "right", "top", "bottom"}

// A syntax is how one action is written. Reading, writing and the JSON Schema all follow from it.
type syntax struct {
	argument argument
	// optional is true when the action can stand alone.
	optional bool
	// needs is an option that must be given.
	needs   string
	options []string
	example string
}

// onControl is the syntax of an action that waits for a control.
func onControl(example, needs string, options ...string) syntax {
	return syntax{argument: targetArgument, needs: needs, options: append(options, "timeout"), example: example}
}

//exhaustive:enforce
var syntaxes = map[Action]syntax{
	Click:      onControl("button 'Save'", "", "new_tab", "double", "right", "x", "y"),
	Fill:       onControl("textbox 'Name'", "value", "value"),
	Select:     onControl("combobox 'Size'", "value", "value"),
	Check:      onControl("checkbox 'Gift wrap'", ""),
	Uncheck:    onControl("checkbox 'Gift wrap'", ""),
	Hover:      onControl("link 'Products'", ""),
	Drag:       onControl("Task one", "to", "from_x", "from_y", "to", "to_x", "to_y"),
	Upload:     onControl("Photo", "files", "files"),
	Submit:     {argument: targetArgument, optional: true, options: []string{"timeout"}},
	Press:      {argument: textArgument, options: []string{"in", "timeout"}, example: "Enter"},
	Scroll:     {argument: directionArgument, options: []string{"in", "timeout"}, example: "down"},
	Accept:     {argument: typedArgument, optional: true},
	Dismiss:    {optional: true},
	Navigate:   {argument: textArgument, options: []string{"new_tab"}, example: "/cart"},
	Back:       {optional: true},
	Forward:    {optional: true},
	Reload:     {optional: true},
	SwitchTab:  {argument: tabArgument, example: "1"},
	CloseTab:   {argument: tabArgument, optional: true},
	WaitFor:    {argument: phraseArgument, options: []string{"timeout"}, example: "Order placed"},
	WaitGone:   {argument: phraseArgument, options: []string{"timeout"}, example: "Loading"},
	Wait:       {argument: pauseArgument, optional: true},
	Screenshot: {optional: true, options: []string{"full_page"}},
	Note:       {argument: textArgument, example: "the cart is full"},
}

// Actions lists every action, in alphabetical order.
func Actions() []Action { return slices.Sorted(maps.Keys(syntaxes)) }

func actionNames() []string {
	var names []string
	for _, action := range Actions() {
		names = append(names, string(action))
	}
	return names
}
