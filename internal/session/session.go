// Package session is the only door to a browser, for every front end. It holds what the agent
// cannot change: the criterion, the limits, the strikes and the record. Start at [Start], then
// follow a call through do.go. The packages below this one are its parts, one job each.
package session

import (
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/journal"
	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/session/news"
	"github.com/theseus/theseus/internal/session/questions"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/session/rules"
	"github.com/theseus/theseus/internal/session/signin"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/session/vault"
)

// A Result is what came of a call.
type Result = result.Result

// A Session is one run in one browser. It is safe for concurrent use; calls take turns.
// Its fields are set by [Start] and never again: each part guards its own state.
type Session struct {
	options Options
	life    *life
	rules   *rules.Rules
	strikes *limits.Strikes
	vault   *vault.Vault
	news    *news.Box

	engine    *engine
	journal   *journal.Journal
	kit       *tools.Kit
	signIn    *signin.SignIn
	questions *questions.Service
	pictures  *illustrator
	results   *resultMaker
}

// Dir is the run's folder.
func (s *Session) Dir() string { return s.journal.Dir() }

// Writes returns the run's listed writes so far.
func (s *Session) Writes() []record.Write { return s.kit.Writes.All() }

// Inside reports whether the session may open an address.
func (s *Session) Inside(url string) bool { return s.rules.Inside(url) }

// Forbids reports whether a control's name or text holds a forbidden verb.
// It is a forecast: the engine judges each action again, as it happens.
func (s *Session) Forbids(c outline.Control) bool { return s.rules.Forbids(c) }

// Doubts reports whether a link may change data, although its address alone would pass the gate.
func (s *Session) Doubts(link outline.Control) bool { return s.rules.Doubts(link) }

// Redact returns text fit to be stored or logged: without secrets, without what the session has typed,
// and with no credential in its addresses. It also works after the session has ended.
func (s *Session) Redact(text string) string { return s.journal.Redact(s.vault.Mask(text)) }
