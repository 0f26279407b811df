package session

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/wire"
)

var schemePrefix = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:`)

// absolute resolves an address against the page's. An absolute one stays as written, since browsers take more than Go does.
func (s *Session) absolute(address string) (string, error) {
	address = strings.TrimSpace(address)
	if scheme := strings.ToLower(schemePrefix.FindString(address)); scheme == "http:" || scheme == "https:" {
		return scheme + address[len(scheme):], nil
	} else if scheme != "" || address == "" {
		return "", failf(wire.FaultInput, "only http and https addresses can be opened; give one, or a path on this site")
	}
	page := s.options.StartURL
	if s.seen != nil && s.Inside(s.seen.Page.URL) {
		page = s.seen.Page.URL
	}
	base, err := url.Parse(page)
	if err == nil {
		base, err = base.Parse(address)
	}
	if err != nil {
		return "", failf(wire.FaultInput, "that is not a path that can be opened from this page; give the whole address")
	}
	return base.String(), nil
}

func (c Navigate) perform(ctx context.Context, s *Session, r *reply) error {
	address, err := s.absolute(c.URL)
	if err != nil {
		return err
	}
	s.verdict.supplyAddress(c.URL)
	_, err = s.act(ctx, r, "Navigated", wire.Action{Kind: wire.ActNavigate, Text: address, NewTab: c.NewTab})
	return err
}

func (c History) perform(ctx context.Context, s *Session, r *reply) error {
	action := strings.ToLower(c.Action)
	done := map[string]string{"back": "Went back", "forward": "Went forward", "reload": "Reloaded"}[action]
	if done == "" {
		return failf(wire.FaultInput, "action must be back, forward or reload")
	}
	_, err := s.act(ctx, r, done, wire.Action{Kind: wire.ActHistory, Text: action})
	return err
}

func (c Tabs) perform(ctx context.Context, s *Session, r *reply) (err error) {
	switch strings.ToLower(c.Action) {
	case "", "list":
		return s.listTabs(ctx, r)
	case "switch":
		s.seen = nil // the tab is shown afresh, even if it is the current one
		_, err = s.act(ctx, r, fmt.Sprintf("Switched to tab %d", c.Index), wire.Action{Kind: wire.ActSwitchTab, Index: c.Index})
	case "close":
		_, err = s.act(ctx, r, "Closed the tab", wire.Action{Kind: wire.ActCloseTab, Index: c.Index})
	default:
		err = failf(wire.FaultInput, "action must be list, switch or close")
	}
	return err
}

func (s *Session) listTabs(ctx context.Context, r *reply) error {
	tabs, err := wire.ListTabs.Call(ctx, s.link, wire.None{})
	var lines []string
	for _, tab := range tabs[:min(len(tabs), maxItems)] {
		line := fmt.Sprintf("Tab %d: %s %s", tab.Number, view.Quote(s.mask(tab.Title), maxLogLine), view.Clip(view.Safe(s.mask(tab.URL)), maxLogLine))
		if !s.Inside(tab.URL) && tab.Title == "" {
			line = fmt.Sprintf("Tab %d: blank or outside the boundary", tab.Number)
		}
		if tab.Current {
			line += " (current)"
		}
		lines = append(lines, line)
	}
	r.body = strings.Join(lines, "\n")
	return err
}
