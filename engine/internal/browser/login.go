package browser

import (
	"context"
	"errors"
	"net/http"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domstorage"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// The cookie commands take our own type, which the host also reads from the person's Chrome.
type cookieList struct {
	Cookies []wire.DevToolsCookie `json:"cookies"`
}

var (
	setCookies = protocol.Command[cookieList, protocol.Empty]{Method: "Storage.setCookies"}
	getCookies = protocol.Command[protocol.Empty, cookieList]{Method: "Storage.getCookies"}
)

func (b *Browser) giveLogin(ctx context.Context, login wire.Login) (refused int, err error) {
	// One command each: Chromium refuses a whole list for one bad cookie.
	var replies []cdp.Reply[protocol.Empty]
	for _, cookie := range login.Cookies {
		replies = append(replies, cdp.Send(b.root, setCookies, cookieList{[]wire.DevToolsCookie{cookie.ToDevTools()}}))
	}
	refused = countRefused(ctx, replies)
	for _, storage := range login.Origins {
		err := b.withStorage(ctx, storage.Origin, func(ctx context.Context, session cdp.Session, area *domstorage.StorageID) error {
			replies = nil
			for _, item := range storage.Items {
				replies = append(replies, cdp.Send(session, domstorage.SetDOMStorageItem, domstorage.SetDOMStorageItemParams{StorageID: area, Key: item.Name, Value: item.Value}))
			}
			refused += countRefused(ctx, replies)
			return nil
		})
		if err != nil {
			refused += len(storage.Items)
		}
	}
	return refused, context.Cause(ctx)
}

func countRefused(ctx context.Context, replies []cdp.Reply[protocol.Empty]) (refused int) {
	for _, reply := range replies {
		if _, err := reply.Wait(ctx); err != nil {
			refused++
		}
	}
	return refused
}

func (b *Browser) takeLogin(ctx context.Context, origins []string) (wire.Login, error) {
	all, err := cdp.Call(ctx, b.root, getCookies, protocol.Empty{})
	login := wire.Login{Cookies: wire.FromDevTools(all.Cookies)}
	for _, origin := range origins {
		err = errors.Join(err, b.withStorage(ctx, origin, func(ctx context.Context, session cdp.Session, area *domstorage.StorageID) error {
			stored, err := cdp.Call(ctx, session, domstorage.GetDOMStorageItems, domstorage.GetDOMStorageItemsParams{StorageID: area})
			storage := wire.Storage{Origin: origin}
			for _, entry := range stored.Entries {
				storage.Items = append(storage.Items, wire.Item{Name: entry[0], Value: entry[1]})
			}
			login.Origins = append(login.Origins, storage)
			return err
		}))
	}
	return login, err
}

// A storagePage is a short-lived page that is no tab. Only a document of an origin can reach its
// localStorage, so this page is given an empty one, of which no server hears.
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

// withStorage runs use on the localStorage of origin.
func (b *Browser) withStorage(ctx context.Context, origin string, use func(context.Context, cdp.Session, *domstorage.StorageID) error) error {
	ctx, cancel := context.WithTimeout(ctx, launchTimeout)
	defer cancel()
	b.storage.change(func(s *storageTarget) { s.expected = true })
	defer b.storage.change(func(s *storageTarget) { s.expected = false })
	created, err := cdp.Call(ctx, b.root, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", Background: new(true)})
	if err != nil {
		return err
	}
	defer cdp.Send(b.root, target.CloseTarget, target.CloseTargetParams(created))
	if ok, err := b.waits.until(ctx, hangTimeout, func() bool { return b.storage.get().frame == protocol.FrameID(created.TargetID) }); !ok {
		return errors.Join(err, cdp.ErrDetached)
	}
	session := b.storage.get().session
	cdp.Send(session, network.Enable, network.EnableParams{})
	cdp.Send(session, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	// The navigation must not overtake the page's own start.
	if err := awaitPage(ctx, session); err != nil {
		return err
	}
	if _, err := cdp.Call(ctx, session, page.Navigate, page.NavigateParams{URL: origin + "/"}); err != nil {
		return err
	}
	return use(ctx, session, &domstorage.StorageID{StorageKey: domstorage.SerializedStorageKey(origin + "/"), IsLocalStorage: true})
}
