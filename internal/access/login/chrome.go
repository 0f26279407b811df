package login

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/wire"
)

const (
	// visitTimeout bounds one connection, so that a frozen Chrome cannot hold up a session.
	visitTimeout = 15 * time.Second
	// tabTimeout is how long a tab has to answer. One that shows a dialog never does.
	tabTimeout = 2 * time.Second
	// maxTabsAsked caps the tabs of one origin that are asked for its localStorage.
	maxTabsAsked = 8
)

// A Chrome is the person's own browser, which THESEUS_CDP_URL names. It is a
// [Source]. It only reads: no tab is opened, focused, scripted or closed.
type Chrome struct {
	endpoint *url.URL
}

// NewChrome checks that address is a DevTools endpoint on this machine. It does not connect.
func NewChrome(address string) (*Chrome, error) {
	endpoint, err := parseEndpoint(address)
	if err != nil {
		return nil, fmt.Errorf("THESEUS_CDP_URL %w\nhint: write it as http://127.0.0.1:9222; whoever reaches that port controls Chrome and every login in it", err)
	}
	return &Chrome{endpoint: endpoint}, nil
}

// Address is the host and port of the endpoint, which no session may reach.
func (c *Chrome) Address() string {
	return net.JoinHostPort(c.endpoint.Hostname(), cmp.Or(c.endpoint.Port(), "80"))
}

// ChromeCommand is the command that starts Chrome, on this system, so that logins can be borrowed.
func ChromeCommand() string {
	const flags = ` --remote-debugging-port=9222 --user-data-dir=`
	switch runtime.GOOS {
	case "darwin":
		return `"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"` + flags + `"$HOME/.theseus-chrome"`
	case "windows":
		return `start chrome` + flags + `"%USERPROFILE%\.theseus-chrome"`
	default:
		return `google-chrome` + flags + `"$HOME/.theseus-chrome"`
	}
}

// Check connects as a session would, and counts the open tabs and the cookies Chrome hands over.
func (c *Chrome) Check(ctx context.Context) (tabs, cookies int, err error) {
	err = c.visit(ctx, func(_ context.Context, _ *devTools, open []tab, all []wire.Cookie) {
		tabs, cookies = len(open), len(all)
	})
	return tabs, cookies, err
}

// Lend copies the cookies Chrome would send to origin, and its localStorage from a tab open on it.
func (c *Chrome) Lend(ctx context.Context, origin string) (Loan, error) {
	loan := Loan{Renewal: "Sign in there in your Chrome, then start a new session."}
	var skipped error
	err := c.visit(ctx, func(ctx context.Context, chrome *devTools, tabs []tab, cookies []wire.Cookie) {
		loan.Cookies = slices.DeleteFunc(cookies, func(cookie wire.Cookie) bool { return !sentTo(cookie, origin) })
		var items []wire.Item
		if items, skipped = chrome.localStorage(ctx, tabs, origin); len(items) > 0 {
			loan.Origins = []wire.Storage{{Origin: origin, Items: items}}
		}
	})
	if err != nil {
		return Loan{}, err
	}
	loan.Report = fmt.Sprintf("Borrowed %s from your Chrome for %s.", Describe(loan.Login), origin)
	if skipped != nil {
		loan.Report += fmt.Sprintf(" Its localStorage was skipped: %v.", skipped)
	}
	return loan, nil
}

// visit connects, lists tabs and cookies, and hangs up once look returns.
func (c *Chrome) visit(ctx context.Context, look func(context.Context, *devTools, []tab, []wire.Cookie)) error {
	ctx, hangUp := context.WithTimeout(ctx, visitTimeout)
	defer hangUp()
	var tabs []tab
	var cookies []wire.Cookie
	chrome, err := connect(ctx, c.endpoint)
	if err == nil {
		tabs, err = chrome.tabs(ctx)
	}
	if err == nil {
		cookies, err = chrome.cookies(ctx)
	}
	if err != nil {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = errors.New("it did not answer in time")
		}
		return fmt.Errorf("borrow from the Chrome at %s (THESEUS_CDP_URL): %w\nhint: unset the variable, or start Chrome with %s", c.Address(), err, ChromeCommand())
	}
	look(ctx, chrome, tabs, cookies)
	return nil
}

type tab struct {
	ID   string `json:"targetId"`
	Type string `json:"type"`
	URL  string `json:"url"`
}

func (d *devTools) tabs(ctx context.Context) ([]tab, error) {
	var reply struct {
		Targets []tab `json:"targetInfos"`
	}
	err := d.call(ctx, "", "Target.getTargets", nil, &reply)
	return slices.DeleteFunc(reply.Targets, func(t tab) bool { return t.Type != "page" }), err
}

func (d *devTools) cookies(ctx context.Context) ([]wire.Cookie, error) {
	var reply struct {
		Cookies []wire.DevToolsCookie `json:"cookies"`
	}
	err := d.call(ctx, "", "Storage.getCookies", nil, &reply)
	return wire.FromDevTools(reply.Cookies), err
}

// localStorage asks the tabs on origin at once and takes the first answer. The error is a reason for a report.
func (d *devTools) localStorage(ctx context.Context, tabs []tab, origin string) ([]wire.Item, error) {
	tabs = slices.DeleteFunc(tabs, func(t tab) bool { return !strings.HasPrefix(t.URL, origin+"/") })
	if len(tabs) == 0 {
		return nil, errors.New("no tab is open on it")
	}
	tabs = tabs[:min(len(tabs), maxTabsAsked)]
	ctx, cancel := context.WithTimeout(ctx, tabTimeout)
	defer cancel()
	type answer struct {
		items []wire.Item
		err   error
	}
	answers := make(chan answer, len(tabs))
	for _, t := range tabs {
		go func() {
			items, err := d.readTab(ctx, t, origin)
			answers <- answer{items, err}
		}()
	}
	var last answer
	for range tabs {
		if last = <-answers; last.err == nil {
			return last.items, nil
		}
	}
	if ctx.Err() != nil {
		return nil, fmt.Errorf("its tab did not answer in %d s, and may be showing a dialog", tabTimeout/time.Second)
	}
	return nil, last.err
}

// readTab enables no domain and runs no script, so neither the page nor its dialog notices.
func (d *devTools) readTab(ctx context.Context, t tab, origin string) ([]wire.Item, error) {
	var attached struct {
		Session string `json:"sessionId"`
	}
	if err := d.call(ctx, "", "Target.attachToTarget", params{"targetId": t.ID, "flatten": true}, &attached); err != nil {
		return nil, err
	}
	var stored struct {
		Entries [][2]string `json:"entries"`
	}
	area := params{"storageId": params{"storageKey": origin + "/", "isLocalStorage": true}}
	if err := d.call(ctx, attached.Session, "DOMStorage.getDOMStorageItems", area, &stored); err != nil {
		return nil, err
	}
	items := make([]wire.Item, len(stored.Entries))
	for i, entry := range stored.Entries {
		items[i] = wire.Item{Name: entry[0], Value: entry[1]}
	}
	return items, nil
}
