package browser

import (
	"context"
	"errors"
	"net/http"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/cdp/sitedata"
	"github.com/theseus/theseus/internal/wire"
)

// logins copies sign-ins into the browser and out of it.
type logins struct{ *Browser }

func (l logins) importLogin(ctx context.Context, login wire.Login) ([]wire.Loss, error) {
	losses, err := sitedata.SetCookies(ctx, l.root, login.Cookies)
	if err != nil {
		return nil, err
	}
	for _, storage := range login.Origins {
		err := l.withPageOn(ctx, storage.Origin, func(ctx context.Context, blank sitedata.Page) error {
			losses = append(losses, blank.SetLocalStorage(ctx, storage.Items)...)
			losses = append(losses, blank.SetDatabases(ctx, storage.Databases)...)
			return nil
		})
		if err != nil {
			losses = append(losses, unreachedStorage(storage.Origin))
		}
	}
	return losses, context.Cause(ctx)
}

func (l logins) exportLogin(ctx context.Context, origins []string) (wire.TakenLogin, error) {
	cookies, err := sitedata.Cookies(ctx, l.root)
	if err != nil {
		return wire.TakenLogin{}, err
	}
	taken := wire.TakenLogin{Login: wire.Login{Cookies: cookies}}
	for _, origin := range origins {
		err := l.withPageOn(ctx, origin, func(ctx context.Context, blank sitedata.Page) error {
			items, err := blank.LocalStorage(ctx)
			if err != nil {
				return err
			}
			databases, losses := blank.Databases(ctx)
			storage := wire.Storage{Origin: origin, Items: items, Databases: databases}
			taken.Login.Origins = append(taken.Login.Origins, storage)
			taken.Losses = append(taken.Losses, losses...)
			return nil
		})
		if err != nil {
			taken.Losses = append(taken.Losses, unreachedStorage(origin))
		}
	}
	return taken, context.Cause(ctx)
}

func unreachedStorage(origin string) wire.Loss {
	return wire.Loss{Kind: wire.LostStorage, Place: origin, Why: "the browser could not open a page there"}
}

// A storagePage is a short-lived page that is no tab. Only a document of an origin can reach its
// storage, so this page is given an empty one, of which no server hears.
type storagePage struct{ guarded[storageTarget] }

type storageTarget struct {
	expected bool
	frame    protocol.FrameID
	session  cdp.Session
}

// adopt reports whether a new page is the storage page. One that a site opened has an opener.
func (p *storagePage) adopt(info *target.Info, session cdp.Session) bool {
	if !p.get().expected || info.OpenerID != "" {
		return false
	}
	p.set(storageTarget{frame: protocol.FrameID(info.TargetID), session: session})
	return true
}

// answer gives the storage page its document, and reports whether the request was that page's.
func (p *storagePage) answer(session cdp.Session, e *fetch.EventRequestPaused) bool {
	if frame := p.get().frame; frame == "" || e.FrameID != frame {
		return false
	}
	cdp.Send(session, fetch.FulfillRequest, fetch.FulfillRequestParams{
		RequestID: e.RequestID, ResponseCode: http.StatusOK, Body: []byte("<!doctype html>"),
		ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}},
	})
	return true
}

// withPageOn runs use on a storage page of origin.
func (l logins) withPageOn(ctx context.Context, origin string, use func(context.Context, sitedata.Page) error) error {
	ctx, cancel := context.WithTimeout(ctx, launchTimeout)
	defer cancel()
	l.storage.change(func(s *storageTarget) { s.expected = true })
	defer l.storage.change(func(s *storageTarget) { s.expected = false })
	params := target.CreateTargetParams{URL: blankPage, Background: new(true)}
	created, err := cdp.Call(ctx, l.root, target.CreateTarget, params)
	if err != nil {
		return err
	}
	defer cdp.Send(l.root, target.CloseTarget, target.CloseTargetParams(created))
	frame := protocol.FrameID(created.TargetID)
	adopted, err := l.waits.until(ctx, hangTimeout, func() bool { return l.storage.get().frame == frame })
	if !adopted {
		return errors.Join(err, cdp.ErrDetached)
	}
	session := l.storage.get().session
	cdp.Send(session, network.Enable, network.EnableParams{})
	cdp.Send(session, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	// The navigation must not overtake the page's own start.
	if err := awaitPage(ctx, session); err != nil {
		return err
	}
	if _, err := cdp.Call(ctx, session, page.Navigate, page.NavigateParams{URL: origin + "/"}); err != nil {
		return err
	}
	return use(ctx, sitedata.Page{Session: session, Frame: frame, Origin: origin})
}
