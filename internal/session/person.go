package session

import (
	"context"
	"errors"
	"slices"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/session/signin"
	"github.com/theseus/theseus/internal/wire"
)

// maxSavedOrigins caps the origins whose storage is saved with a login.
const maxSavedOrigins = 20

var errNoPerson = errors.New("only a person who signs in or records a flow may work the browser by hand")

// A Person works a session's browser by hand, to sign in or to record a flow.
// What they do spends no turn and leaves no line in the trace.
type Person struct {
	session *Session
}

// PersonAt returns the way to work a session by hand. It refuses any session that an agent or a flow works.
func PersonAt(s *Session) (*Person, error) {
	if s.options.Kind != KindLogin && s.options.Kind != KindRecord {
		return nil, errNoPerson
	}
	return &Person{s}, nil
}

// Perform passes a gesture to the browser, and returns the menu that it opened, if any. In a recording,
// the boundary and the forbidden verbs refuse what they would for an agent, with no strike.
func (p *Person) Perform(ctx context.Context, gesture wire.Gesture) (*wire.Menu, error) {
	s := p.session
	ctx, leave, err := s.life.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	if gesture.Acts() {
		s.questions.BeginCall()
	}
	if gesture.Address != "" {
		gesture.Address, err = s.kit.Absolute(gesture.Address)
		if err != nil {
			return nil, err
		}
	}
	menu, err := wire.Perform.Call(ctx, s.engine.Link(), wire.Performance{
		Gesture: gesture, Unguarded: s.options.Kind == KindLogin, Call: s.journal.NextCall(),
	})
	if menu != nil {
		for i, option := range menu.Options {
			menu.Options[i].Label, menu.Options[i].Group = s.vault.Mask(option.Label), s.vault.Mask(option.Group)
		}
	}
	return menu, err
}

// Stalled reports whether the page waits for a server or a dialog, as any reading of it would.
func (p *Person) Stalled(ctx context.Context) bool {
	stalled, err := wire.Stalled.Call(ctx, p.session.engine.Link(), wire.None{})
	return err == nil && stalled
}

// Look reads the page.
func (p *Person) Look(ctx context.Context) (*outline.Page, error) { return p.session.Look(ctx) }

// Inside reports whether the session may open an address.
func (p *Person) Inside(url string) bool { return p.session.Inside(url) }

// ControlAt returns the index of the control under the mouse or, for nil, the one with the keyboard focus.
// It is 0 for none.
func (p *Person) ControlAt(ctx context.Context, mouse *wire.Mouse) (int, error) {
	return callBetween(ctx, p.session, wire.ControlAt, mouse)
}

// TextAt returns the elements that have the same text as the one under the mouse, and the index of that one.
func (p *Person) TextAt(ctx context.Context, mouse wire.Mouse) (equals []outline.Control, index int, err error) {
	found, err := callBetween(ctx, p.session, wire.TextAt, mouse)
	if err != nil || found.Text == "" {
		return nil, 0, err
	}
	equals, err = p.session.PointAt(ctx, found.Text)
	return equals, found.Index, err
}

// Chosen returns the labels of the selected options, in the list with this index.
func (p *Person) Chosen(ctx context.Context, index int) ([]string, error) {
	labels, err := callBetween(ctx, p.session, wire.Chosen, index)
	for i, label := range labels {
		labels[i] = p.session.vault.Mask(label)
	}
	return labels, err
}

// NoteTyped keeps a value that the person typed out of the run's record.
func (p *Person) NoteTyped(value string) {
	_ = p.session.journal.LearnTyped(value) // a record that cannot be written says so when the run ends
}

// Authenticate answers a site's HTTP authentication from now on, and loads the page again.
func (p *Person) Authenticate(ctx context.Context, credential wire.Credential) error {
	p.session.vault.SetCredentials(credential)
	if err := p.session.kit.Browser.SendCredentials(ctx); err != nil {
		return err
	}
	_, err := p.Perform(ctx, wire.Gesture{History: "reload"})
	return err
}

// Settle waits for the page to finish loading. One that never does is left as it is.
func (p *Person) Settle(ctx context.Context) {
	_ = p.session.betweenCalls(ctx, p.session.kit.Browser.Settle)
}

// ReopenStart loads the start URL in a new tab, as a later session would, and closes the tab again.
func (p *Person) ReopenStart(ctx context.Context) (page *outline.Page, err error) {
	s := p.session
	err = s.betweenCalls(ctx, func(ctx context.Context) error {
		browser := s.kit.Browser
		before, err := browser.Tabs(ctx)
		if err != nil {
			return err
		}
		open := wire.Action{Kind: wire.ActNavigate, Text: s.kit.StartURL, NewTab: true, AwaitLoad: true}
		opened, openErr := browser.Act(ctx, open)
		page = opened.Page
		return errors.Join(openErr, p.restoreTabs(ctx, before))
	})
	return page, err
}

// restoreTabs closes the tabs that were not there before, and goes back to the one that was current.
func (p *Person) restoreTabs(ctx context.Context, before []wire.Tab) error {
	browser := p.session.kit.Browser
	now, err := browser.Tabs(ctx)
	for _, tab := range now {
		if !slices.ContainsFunc(before, func(old wire.Tab) bool { return old.Number == tab.Number }) {
			_, closeErr := browser.Act(ctx, wire.Action{Kind: wire.ActCloseTab, Index: tab.Number})
			err = errors.Join(err, closeErr)
		}
	}
	if current := slices.IndexFunc(before, func(old wire.Tab) bool { return old.Current }); current >= 0 {
		// A sign-in's pop-up may have closed itself meanwhile.
		_, _ = browser.Act(ctx, wire.Action{Kind: wire.ActSwitchTab, Index: before[current].Number})
	}
	return err
}

// TakeLogin returns what a sign-in has left in the browser.
func (p *Person) TakeLogin(ctx context.Context) (wire.TakenLogin, error) {
	s := p.session
	if s.options.Kind != KindLogin {
		return wire.TakenLogin{}, errNoPerson
	}
	visits := append(s.kit.Browser.Loads.Visits(), s.options.StartURL)
	slices.Reverse(visits) // if there are too many, the start origin and the latest matter most
	origins := signin.OriginsOf(visits)
	return callBetween(ctx, s, wire.ExportLogin, origins[:min(len(origins), maxSavedOrigins)])
}

func callBetween[In, Out any](ctx context.Context, s *Session, method wire.Method[In, Out], in In) (Out, error) {
	var out Out
	err := s.betweenCalls(ctx, func(ctx context.Context) (err error) {
		out, err = method.Call(ctx, s.engine.Link(), in)
		return err
	})
	return out, err
}
