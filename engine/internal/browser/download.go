package browser

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/page"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/text/cut"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// downloadPatience is how long a call waits for a download; a slower one is reported by a later call.
	downloadPatience = 3 * time.Second
	// maxDownloadsAtOnce bounds what unfinished downloads take of the scratch space.
	maxDownloadsAtOnce = 8
	maxFileNameBytes   = 255
)

// A download is one that has not yet reached the host.
type download struct {
	name  string
	began time.Time
}

// downloads follows files from their first byte until the host has them.
type downloads struct {
	*core
	tabs *tabSet

	mu      sync.Mutex
	running map[string]download
	// expected is how long to wait for a download that was asked for.
	expected time.Time
}

func newDownloads(c *core, tabs *tabSet) *downloads {
	return &downloads{core: c, tabs: tabs, running: map[string]download{}}
}

func (ds *downloads) dir() string { return filepath.Join(ds.scratchDir, "downloads") }

func (ds *downloads) expect() {
	if ds.effects.get().downloaded {
		return
	}
	ds.mu.Lock()
	defer ds.mu.Unlock()
	ds.expected = time.Now().Add(navigationStartGrace)
}

// busyUntil is how long a call should still wait for downloads.
func (ds *downloads) busyUntil() time.Time {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	until := ds.expected
	for _, d := range ds.running {
		until = latest(until, d.began.Add(downloadPatience))
	}
	return until
}

func (ds *downloads) follow(handlers cdp.Handlers) {
	cdp.On(handlers, page.FrameRequestedNavigation, func(_ cdp.Session, e *page.EventFrameRequestedNavigation) {
		if isWebAddress(e.URL) && e.Disposition == page.ClientNavigationDispositionDownload {
			ds.expect()
		}
	})
	cdp.On(handlers, cdpbrowser.DownloadWillBegin, func(_ cdp.Session, e *cdpbrowser.EventDownloadWillBegin) {
		ds.begin(e)
	})
	cdp.On(handlers, cdpbrowser.DownloadProgress, func(_ cdp.Session, e *cdpbrowser.EventDownloadProgress) {
		ds.progress(e)
	})
}

func (ds *downloads) begin(e *cdpbrowser.EventDownloadWillBegin) {
	d := download{cut.Bytes(e.SuggestedFilename, maxFileNameBytes), time.Now()}
	ds.mu.Lock()
	ds.running[e.GUID], ds.expected = d, time.Time{}
	tooMany := len(ds.running) > maxDownloadsAtOnce
	ds.mu.Unlock()

	ds.effects.change(func(e *effects) { e.downloaded = e.underWay })
	if t := ds.tabs.withFrame(e.FrameID); t != nil {
		ds.tabs.abandonNavigation(t)
	}
	if tooMany {
		ds.stop(e.GUID, d, fmt.Sprintf("at most %d run at once", maxDownloadsAtOnce))
	}
}

func (ds *downloads) progress(e *cdpbrowser.EventDownloadProgress) {
	ds.mu.Lock()
	d, known := ds.running[e.GUID]
	ds.mu.Unlock()
	path := filepath.Join(ds.dir(), filepath.Base(e.GUID))
	switch {
	case !known:
		_ = os.Remove(path) // one that was stopped too late may have left its file
	case max(e.TotalBytes, e.ReceivedBytes) > wire.MaxDownloadBytes:
		ds.stop(e.GUID, d, fmt.Sprintf("it is over the limit of %d MB", wire.MaxDownloadBytes>>20))
		_ = os.Remove(path)
	case e.State == cdpbrowser.DownloadProgressStateCanceled:
		ds.stop(e.GUID, d, "the transfer failed")
	case e.State == cdpbrowser.DownloadProgressStateCompleted:
		go func() {
			if err := ds.handOver(path, d.name); err != nil {
				ds.notify(wire.NoticeDownload, fmt.Sprintf("The download '%s' was not saved: %v.", d.name, err), "")
			}
			ds.forget(e.GUID)
		}()
	}
}

func (ds *downloads) stop(guid string, d download, why string) {
	cdp.Send(ds.root, cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: guid})
	ds.notify(wire.NoticeDownload, fmt.Sprintf("The download '%s' was stopped: %s.", d.name, why), "")
	ds.forget(guid)
}

func (ds *downloads) forget(guid string) {
	ds.mu.Lock()
	delete(ds.running, guid)
	ds.mu.Unlock()
	ds.waits.wake()
}

// handOver moves a file to the host, and returns once the host has it on disk.
func (ds *downloads) handOver(path, name string) error {
	file, err := os.Open(path) // in our own download folder
	if err != nil {
		return err
	}
	defer os.Remove(path)
	defer file.Close()
	stream, err := wire.Download.Open(context.Background(), ds.link, name)
	if err != nil {
		return err
	}
	_, err = io.Copy(stream, file)
	_ = stream.Close()
	_, _ = io.Copy(io.Discard, stream) // the host closes its end when it has saved the file
	return err
}
