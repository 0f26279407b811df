package browser

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// downloadPatience is how long a call waits for a download; a slower one is reported by a later call.
	downloadPatience = 3 * time.Second
	// maxDownloadsAtOnce bounds what unfinished downloads take of the scratch space.
	maxDownloadsAtOnce = 8
)

// A download is one that has not yet reached the host.
type download struct {
	name  string
	began time.Time
}

func (b *Browser) downloadDir() string { return filepath.Join(b.scratchDir, "downloads") }

func (b *Browser) expectDownloadLocked() {
	if b.action == nil || !b.action.downloaded {
		b.downloadExpected = time.Now().Add(navigationStartGrace)
	}
}

func (b *Browser) downloadsBusyLocked() time.Time {
	until := b.downloadExpected
	for _, d := range b.downloads {
		until = latest(until, d.began.Add(downloadPatience))
	}
	return until
}

func (b *Browser) followDownloads(handlers cdp.Handlers) {
	stop := func(guid, name, why string) {
		delete(b.downloads, guid)
		cdp.Send(b.root, cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: guid})
		b.notify(wire.NoticeDownload, fmt.Sprintf("The download '%s' was stopped: %s.", name, why), "")
	}
	cdp.On(handlers, cdpbrowser.DownloadWillBegin, func(_ cdp.Session, e *cdpbrowser.EventDownloadWillBegin) {
		b.downloadExpected = time.Time{}
		if b.action != nil {
			b.action.downloaded = true
		}
		if t := b.tabWithFrameLocked(e.FrameID); t != nil {
			t.endNavigationLocked()
			if t.fresh && len(b.openTabsLocked()) > 1 { // a tab opened for the download alone
				b.popupExpected = time.Time{}
				b.closeTabLocked(t)
			}
		}
		if b.downloads[e.GUID] = (&download{clip(e.SuggestedFilename, 255), time.Now()}); len(b.downloads) > maxDownloadsAtOnce {
			stop(e.GUID, e.SuggestedFilename, fmt.Sprintf("at most %d run at once", maxDownloadsAtOnce))
		}
	})
	cdp.On(handlers, cdpbrowser.DownloadProgress, func(_ cdp.Session, e *cdpbrowser.EventDownloadProgress) {
		d, path := b.downloads[e.GUID], filepath.Join(b.downloadDir(), filepath.Base(e.GUID))
		switch {
		case d == nil:
			_ = os.Remove(path) // one that was stopped too late may have left its file
		case max(e.TotalBytes, e.ReceivedBytes) > wire.MaxDownloadBytes:
			stop(e.GUID, d.name, fmt.Sprintf("it is over the limit of %d MB", wire.MaxDownloadBytes>>20))
			_ = os.Remove(path)
		case e.State == cdpbrowser.DownloadProgressStateCanceled:
			stop(e.GUID, d.name, "the transfer failed")
		case e.State == cdpbrowser.DownloadProgressStateCompleted:
			go func() {
				if err := b.handOver(path, d.name); err != nil {
					b.notify(wire.NoticeDownload, fmt.Sprintf("The download '%s' was not saved: %v.", d.name, err), "")
				}
				b.update(func() { delete(b.downloads, e.GUID) })
			}()
		}
	})
}

// handOver moves a file to the host, and returns once the host has it on disk.
func (b *Browser) handOver(path, name string) error {
	file, err := os.Open(path) // in our own download folder
	if err != nil {
		return err
	}
	defer os.Remove(path)
	defer file.Close()
	stream, err := wire.Download.Open(context.Background(), b.link, name)
	if err != nil {
		return err
	}
	_, err = io.Copy(stream, file)
	_ = stream.Close()
	_, _ = io.Copy(io.Discard, stream) // the host closes its end when it has saved the file
	return err
}
