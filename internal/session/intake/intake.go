// Package intake takes in what the engine reports, none of which is trusted, and
// hands it to the record, the judge, the agent's news and whoever watches. Start at [Intake.Serve].
package intake

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/driver"
	"github.com/theseus/theseus/internal/session/journal"
	"github.com/theseus/theseus/internal/session/news"
	"github.com/theseus/theseus/internal/session/vault"
	"github.com/theseus/theseus/internal/session/watch"
	"github.com/theseus/theseus/internal/session/writes"
	"github.com/theseus/theseus/internal/verdict"
	"github.com/theseus/theseus/internal/wire"
)

// maxRefusedHosts caps the hosts whose refusal by the egress rules is told.
const maxRefusedHosts = 100

const howToAuthenticate = "The user can give a name and password with http_auth in the site's profile, " +
	"with `theseus login`, or in the start URL."

// An Intake serves one session's engine. It is safe for concurrent use.
type Intake struct {
	Vault   *vault.Vault
	Journal *journal.Journal
	Judge   *verdict.Judge
	News    *news.Box
	Writes  *writes.Log
	Loads   *driver.Loads
	Watcher watch.Watcher
	// RecordFields are the only fields whose values the record may hold.
	RecordFields []string
	// Sealed is a session that sends no write.
	Sealed bool

	sent atomic.Bool
	// refusedHosts have been told of once, which is enough. Only the handler of events uses them.
	refusedHosts map[string]bool
}

// Serve takes events, writes that are about to be sent, and downloads from the link.
func (in *Intake) Serve(link *wire.Link) {
	in.refusedHosts = map[string]bool{}
	link.OnEvent(in.onEvent)
	wire.RecordWrite.Handle(link, in.recordBeforeSending)
	wire.Download.Handle(link, in.saveDownload)
}

// SentAny reports whether anything but a plain or proved read has reached the server.
func (in *Intake) SentAny() bool { return in.sent.Load() }

// Clean returns a request that the engine described, masked and within its caps, as the record has it.
func (in *Intake) Clean(w traffic.Write) record.Write {
	in.Vault.MaskWrite(&w)
	return record.Write{At: time.Now().UTC(), Call: in.Journal.NextCall(), Write: w.Clamp(in.RecordFields)}
}

func (in *Intake) onEvent(event wire.Event) {
	switch {
	case event.Write != nil:
		in.onHeld(*event.Write, event.Values)
	case event.Suspected != nil:
		in.onSuspected(in.Clean(*event.Suspected))
	case event.NamedRead != nil:
		in.sent.Store(true)
		in.noteUnrecorded(in.Journal.AddNamedRead(in.Clean(*event.NamedRead)))
	case event.Shadowed != nil:
		in.Judge.SeeShadow()
		in.News.AddShadowed()
	case event.ShadowFull:
		in.News.Notef("The shadow is full, so later reads no longer show held writes.")
	case event.Failure != nil:
		in.onFailure(*event.Failure)
	case event.Notice != nil:
		in.onNotice(*event.Notice)
	}
}

func (in *Intake) onHeld(w traffic.Write, values *traffic.Values) {
	write := in.Clean(w)
	write.Background = in.Writes.IsBackground(write.Write)
	in.noteUnrecorded(in.Journal.AddWrite(write))
	if values == nil {
		values = &traffic.Values{Partial: true}
	}
	in.announce(write, *values)
}

// recordBeforeSending returns nil only once the write is on the disk. The gate holds it otherwise.
func (in *Intake) recordBeforeSending(_ context.Context, attempt wire.Attempt) (wire.None, error) {
	if in.Sealed {
		return wire.None{}, errors.New("this session sends no write")
	}
	write := in.Clean(attempt.Write)
	write.Sent = true
	write.Background = in.Writes.IsBackground(write.Write)
	if err := in.Journal.AddWrite(write); err != nil {
		in.News.Notef("A write was held, as it could not be recorded first: %s.", view.Safe(err.Error()))
		return wire.None{}, err
	}
	in.announce(write, attempt.Values)
	return wire.None{}, nil
}

func (in *Intake) announce(write record.Write, values traffic.Values) {
	if write.Sent {
		in.sent.Store(true)
	}
	in.Vault.MaskValues(&values)
	in.Judge.SeeWrite(write.Write, &values)
	values.Fields = in.Vault.HidePasswords(values.Fields)
	in.Writes.Add(write, values)
	in.News.AddWrite(write)
	in.Watcher.Tell(watch.News{Write: &write})
}

func (in *Intake) onSuspected(write record.Write) {
	in.sent.Store(true)
	in.noteUnrecorded(in.Journal.AddSuspectedWrite(write))
	in.News.AddSuspected(write)
	in.Watcher.Tell(watch.News{Suspected: &write})
}

func (in *Intake) noteUnrecorded(err error) {
	if err != nil {
		in.News.Notef("A request could not be recorded: %s.", view.Safe(err.Error()))
	}
}

func (in *Intake) onFailure(failure wire.Failure) {
	failure.Message = in.Vault.Mask(failure.Message) // before it is cut
	failure = failure.Clamp()
	failure.Message = in.Vault.Safe(failure.Message)
	if failure.Document {
		in.Loads.AddFailure(failure)
	}
	if failure.Challenge != nil {
		in.News.Notef("The page did not open: %s. %s", strings.TrimSuffix(failure.Message, "."), howToAuthenticate)
		in.Watcher.Tell(watch.News{Challenge: failure.Challenge})
	}
	if failure.Partial {
		in.News.Notef("The page is not whole: %s", failure.Message)
	}
	if failure.Kind != wire.FaultEgress {
		return
	}
	in.Journal.AddRefusal(string(wire.FaultEgress), failure.Message)
	if len(in.refusedHosts) < maxRefusedHosts && !in.refusedHosts[failure.Host] {
		in.refusedHosts[failure.Host] = true
		in.News.Notef("A request was refused: %s", failure.Message)
	}
}

func (in *Intake) onNotice(notice wire.Notice) {
	switch notice.Kind {
	case wire.NoticeVisit:
		in.Loads.AddVisit(notice.URL)
	case wire.NoticeStopped:
		origin, _ := weburl.OriginOf(notice.URL) // the zero origin will do for an address that has none
		name := in.Vault.Safe(origin.String())
		in.Watcher.Tell(watch.News{Stopped: &name})
		in.News.Notef("The page tried to go to %s, outside the boundary, and was stopped. That is no violation.", name)
	default:
		if notice.Text != "" {
			in.News.Notef("%s", in.Vault.Safe(notice.Text))
		}
	}
}

func (in *Intake) saveDownload(_ context.Context, suggested string, accept func() net.Conn) error {
	name, size, err := in.Journal.SaveDownload(in.Vault.Mask(suggested), accept())
	if err != nil {
		in.News.Notef("A download was not saved: %s.", in.Vault.Safe(err.Error()))
		return nil
	}
	in.News.Notef("Downloaded %s (%d bytes).", view.Safe(in.Journal.Locate(name)), size)
	return nil
}
