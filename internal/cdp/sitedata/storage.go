package sitedata

import (
	"context"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domstorage"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// A Page is a tab that shows a document of Origin. Only such a document can reach the origin's storage.
// Its methods enable no DevTools domain and run nothing that the page's own scripts can see.
type Page struct {
	Session cdp.Session
	Frame   protocol.FrameID
	Origin  string
}

func (p Page) area(local bool) *domstorage.StorageID {
	return &domstorage.StorageID{StorageKey: domstorage.SerializedStorageKey(p.Origin + "/"), IsLocalStorage: local}
}

// LocalStorage returns the origin's localStorage.
func (p Page) LocalStorage(ctx context.Context) ([]wire.Item, error) {
	return p.items(ctx, p.area(true))
}

// SessionStorage returns the tab's sessionStorage.
func (p Page) SessionStorage(ctx context.Context) ([]wire.Item, error) {
	return p.items(ctx, p.area(false))
}

func (p Page) items(ctx context.Context, area *domstorage.StorageID) ([]wire.Item, error) {
	params := domstorage.GetDOMStorageItemsParams{StorageID: area}
	stored, err := cdp.Call(ctx, p.Session, domstorage.GetDOMStorageItems, params)
	var items []wire.Item
	for _, entry := range stored.Entries {
		if len(entry) == 2 {
			items = append(items, wire.Item{Name: entry[0], Value: entry[1]})
		}
	}
	return items, err
}

// SetLocalStorage adds items to the origin's localStorage, and returns those that the browser refused.
func (p Page) SetLocalStorage(ctx context.Context, items []wire.Item) []wire.Loss {
	replies := make([]cdp.Reply[protocol.Empty], len(items))
	for i, item := range items {
		params := domstorage.SetDOMStorageItemParams{StorageID: p.area(true), Key: item.Name, Value: item.Value}
		replies[i] = cdp.Send(p.Session, domstorage.SetDOMStorageItem, params)
	}
	var losses []wire.Loss
	for i, reply := range replies {
		if _, err := reply.Wait(ctx); err != nil {
			const why = "the browser refused it, as it does past 5 MB for an origin"
			losses = append(losses, wire.Loss{Kind: wire.LostItem, Name: items[i].Name, Place: p.Origin, Why: why})
		}
	}
	return losses
}
