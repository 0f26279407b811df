package login

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/cdp/sitedata"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// listTimeout bounds the listing of tabs and cookies, so that a frozen Chrome cannot hold up a session.
	listTimeout = 10 * time.Second
	// tabTimeout is how long a tab has to answer. One that shows a dialog never does.
	tabTimeout = 2 * time.Second
	// databaseTimeout is how long a tab that answers has for its IndexedDB.
	databaseTimeout = 5 * time.Second
	// maxTabsAsked caps the tabs of one origin that are asked for its storage.
	maxTabsAsked = 8
)

// A Chrome is the person's own browser, which THESEUS_CDP_URL names. It is a
// [Source]. It only reads: no tab is opened, focused, changed or closed.
type Chrome struct {
	// Progress, if set, is told when Chrome waits for the person.
	Progress func(string)

	endpoint *url.URL
}

// NewChrome checks that address is a DevTools endpoint on this machine. It does not connect.
func NewChrome(address string) (*Chrome, error) {
	endpoint, err := parseEndpoint(address)
	if err != nil {
		const hint = "write it as http://127.0.0.1:9222; " +
			"whoever reaches that port controls Chrome and every login in it"
		return nil, fmt.Errorf("THESEUS_CDP_URL %w\nhint: %s", err, hint)
	}
	return &Chrome{endpoint: endpoint}, nil
}

// Address is the host and port of the endpoint, which no session may reach.
func (c *Chrome) Address() string {
	return net.JoinHostPort(c.endpoint.Hostname(), portOf(c.endpoint))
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
	found, err := c.list(ctx)
	return len(found.tabs), len(found.cookies), err
}

// Lend copies the cookies Chrome would send to origin, and its localStorage and IndexedDB from a tab open on it.
func (c *Chrome) Lend(ctx context.Context, origin string) (Loan, error) {
	found, err := c.list(ctx)
	if err != nil {
		return Loan{}, err
	}
	loan := Loan{Renewal: "Sign in there in your Chrome, then start a new session."}
	loan.Cookies = slices.DeleteFunc(found.cookies, func(cookie wire.Cookie) bool { return !sentTo(cookie, origin) })
	storage, losses, skipped := found.storage(ctx, origin)
	if len(storage.Items)+len(storage.Databases) > 0 {
		loan.Origins = []wire.Storage{storage}
	}
	loan.Report = fmt.Sprintf("Borrowed %s from your Chrome for %s.", Describe(loan.Login), origin)
	if skipped != nil {
		loan.Report += fmt.Sprintf(" Its localStorage was skipped: %v. So was its IndexedDB.", skipped)
	}
	loan.Report = joinSentences(loan.Report, DescribeLosses(losses))
	return loan, nil
}

// A listing is what the person's Chrome has open and holds.
type listing struct {
	conn    *cdp.Conn
	tabs    []*target.Info
	cookies []wire.Cookie
}

func (c *Chrome) list(ctx context.Context) (listing, error) {
	conn, err := connect(ctx, c.endpoint, c.Progress)
	if err != nil {
		return listing{}, c.failure(err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, listTimeout, errors.New("it did not answer in time"))
	defer cancel()
	targets, err := cdp.Call(ctx, conn.Session(""), target.GetTargets, target.GetTargetsParams{})
	if err != nil {
		return listing{}, c.failure(err)
	}
	cookies, err := sitedata.Cookies(ctx, conn.Session(""))
	if err != nil {
		return listing{}, c.failure(err)
	}
	tabs := slices.DeleteFunc(targets.TargetInfos, func(t *target.Info) bool { return t == nil || t.Type != "page" })
	return listing{conn, tabs, cookies}, nil
}

func (c *Chrome) failure(err error) error {
	err = fmt.Errorf("borrow from the Chrome at %s (THESEUS_CDP_URL): %w", c.Address(), err)
	if errors.Is(err, errNotAllowedYet) {
		return err
	}
	const hint = "unset the variable, switch on chrome://inspect/#remote-debugging, or start Chrome with"
	return fmt.Errorf("%w\nhint: %s %s", err, hint, ChromeCommand())
}

// storage reads a tab that is open on origin. The error says, for a report, why none could be read.
func (l listing) storage(ctx context.Context, origin string) (wire.Storage, []wire.Loss, error) {
	pages := l.attach(ctx, origin)
	defer l.detach(pages)
	page, items, err := firstToAnswer(ctx, pages)
	if err != nil {
		return wire.Storage{}, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	ofTheTab, _ := page.SessionStorage(ctx) // it is only counted
	databases, losses := page.Databases(ctx)
	if len(ofTheTab) > 0 {
		losses = append(losses, wire.Loss{Kind: wire.LostSessionStorage, Place: origin, Why: neverCopied})
	}
	return wire.Storage{Origin: origin, Items: items, Databases: databases}, losses, nil
}

func (l listing) attach(ctx context.Context, origin string) []sitedata.Page {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var pages []sitedata.Page
	for _, tab := range l.tabs {
		if !strings.HasPrefix(tab.URL, origin+"/") || len(pages) == maxTabsAsked {
			continue
		}
		params := target.AttachToTargetParams{TargetID: tab.TargetID, Flatten: new(true)}
		attached, err := cdp.Call(ctx, l.conn.Session(""), target.AttachToTarget, params)
		if err == nil { // or the tab has closed
			pages = append(pages, sitedata.Page{
				Session: l.conn.Session(attached.SessionID), Frame: protocol.FrameID(tab.TargetID), Origin: origin,
			})
		}
	}
	return pages
}

func (l listing) detach(pages []sitedata.Page) {
	for _, page := range pages {
		cdp.Send(l.conn.Session(""), target.DetachFromTarget, target.DetachFromTargetParams{SessionID: page.Session.ID})
		page.Session.Abandon()
	}
}

// firstToAnswer asks all the pages for their localStorage at once.
func firstToAnswer(ctx context.Context, pages []sitedata.Page) (sitedata.Page, []wire.Item, error) {
	ctx, cancel := context.WithTimeout(ctx, tabTimeout)
	defer cancel()
	type answer struct {
		page  sitedata.Page
		items []wire.Item
		err   error
	}
	answers := make(chan answer, len(pages))
	for _, page := range pages {
		go func() {
			items, err := page.LocalStorage(ctx)
			answers <- answer{page, items, err}
		}()
	}
	for range pages {
		if got := <-answers; got.err == nil {
			return got.page, got.items, nil
		}
	}
	if ctx.Err() != nil {
		err := fmt.Errorf("its tab did not answer in %d s, and may be showing a dialog", tabTimeout/time.Second)
		return sitedata.Page{}, nil, err
	}
	return sitedata.Page{}, nil, errors.New("no tab is open on it")
}
