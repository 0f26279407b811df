package session

import (
	"context"

	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/wire"
)

// These have moved to package tools.
type (
	Call          = tools.Call
	SessionStart  = tools.SessionStart
	SessionStatus = tools.SessionStatus
	SessionEnd    = tools.SessionEnd
	ReadPage      = tools.ReadPage
	GetText       = tools.GetText
	Screenshot    = tools.Screenshot
	InspectError  = tools.InspectError
	InspectLogs   = tools.InspectLogs
	Click         = tools.Click
	ClickIndex    = tools.ClickIndex
	Field         = tools.Field
	Fill          = tools.Fill
	Submit        = tools.Submit
	PressKey      = tools.PressKey
	Hover         = tools.Hover
	Scroll        = tools.Scroll
	Drag          = tools.Drag
	Upload        = tools.Upload
	Dialog        = tools.Dialog
	Navigate      = tools.Navigate
	History       = tools.History
	Tabs          = tools.Tabs
	WaitFor       = tools.WaitFor
	AssertState   = tools.AssertState
	GiveUp        = tools.GiveUp
	Note          = tools.Note
)

// Lockout has moved to package limits.
type Lockout = limits.Lockout

// NewLockout has moved to package limits.
var NewLockout = limits.NewLockout

// Repeat is now [Session.DoWithoutPicture].
func (s *Session) Repeat(ctx context.Context, call Call) Result { return s.DoWithoutPicture(ctx, call) }

// Perform is now [Session.PassGesture].
func (s *Session) Perform(ctx context.Context, gesture wire.Gesture) (*wire.Menu, error) {
	return s.PassGesture(ctx, gesture)
}
