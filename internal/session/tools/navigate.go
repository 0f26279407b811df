package tools

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/session/wording"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/wire"
)

// Navigate opens an address, which may be relative to the page.
type Navigate struct {
	URL    string `json:"url"`
	NewTab bool   `json:"new_tab,omitempty"`
}

func (Navigate) Tool() string { return "navigate" }

func (c Navigate) run(ctx context.Context, k *Kit, r *Reply) error {
	address, err := k.Absolute(c.URL)
	if err != nil {
		return err
	}
	k.Judge.SeeAddress(c.URL)
	_, err = k.act(ctx, r, "Navigated", wire.Action{Kind: wire.ActNavigate, Text: address, NewTab: c.NewTab})
	return err
}

var schemePrefix = lazy.Compile(`^[A-Za-z][A-Za-z0-9+.-]*:`)

// Absolute resolves an address against the page's.
// One that is absolute stays as written, since browsers take more than Go does.
func (k *Kit) Absolute(address string) (string, error) {
	address = strings.TrimSpace(address)
	scheme := strings.ToLower(schemePrefix.FindString(address))
	if scheme == "http:" || scheme == "https:" {
		return scheme + address[len(scheme):], nil
	}
	if scheme != "" || address == "" {
		return "", badInput("only http and https addresses can be opened; give one, or a path on this site")
	}
	page := k.StartURL
	if shown := k.Browser.Shown(); shown != nil && k.Inside(shown.Page.URL) {
		page = shown.Page.URL
	}
	resolved, err := url.Parse(page)
	if err == nil {
		resolved, err = resolved.Parse(address)
	}
	if err != nil {
		return "", badInput("that is not a path that can be opened from this page; give the whole address")
	}
	return resolved.String(), nil
}

// History goes "back" or "forward", or does a "reload".
type History struct {
	Action string `json:"action"`
}

func (History) Tool() string { return "history" }

func (c History) run(ctx context.Context, k *Kit, r *Reply) error {
	action := strings.ToLower(c.Action)
	done := map[string]string{"back": "Went back", "forward": "Went forward", "reload": "Reloaded"}[action]
	if done == "" {
		return badInput("action must be back, forward or reload")
	}
	_, err := k.act(ctx, r, done, wire.Action{Kind: wire.ActHistory, Text: action})
	return err
}

// Tabs does a "list", "switch" or "close". Tabs are numbered from 1.
type Tabs struct {
	Action string `json:"action,omitempty"`
	Index  int    `json:"index,omitempty"`
}

func (Tabs) Tool() string { return "tabs" }

func (c Tabs) run(ctx context.Context, k *Kit, r *Reply) (err error) {
	switch strings.ToLower(c.Action) {
	case "", "list":
		err = listTabs(ctx, k, r)
	case "switch":
		k.Browser.SetShown(nil) // the tab is shown afresh, even if it is the current one
		done := fmt.Sprintf("Switched to tab %d", c.Index)
		_, err = k.act(ctx, r, done, wire.Action{Kind: wire.ActSwitchTab, Index: c.Index})
	case "close":
		_, err = k.act(ctx, r, "Closed the tab", wire.Action{Kind: wire.ActCloseTab, Index: c.Index})
	default:
		err = badInput("action must be list, switch or close")
	}
	r.Trace.Loaded = false // another tab's document is not a new one
	return err
}

func listTabs(ctx context.Context, k *Kit, r *Reply) error {
	tabs, err := k.Browser.Tabs(ctx)
	var lines []string
	for _, tab := range tabs[:min(len(tabs), limits.MaxItems)] {
		lines = append(lines, wording.Tab(tab, k.Inside(tab.URL)))
	}
	r.Body = strings.Join(lines, "\n")
	return err
}
