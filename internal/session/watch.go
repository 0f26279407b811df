package session

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/theseus/theseus/internal/host/dialer"
	"github.com/theseus/theseus/internal/liveview"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

// maxDetail is how many characters of a call's result the live view shows.
const maxDetail = 200

// watch opens the live view of a headed session. It runs before the start URL is loaded.
func (s *Session) watch() error {
	if !s.options.Headed {
		return nil
	}
	if s.options.Remote {
		s.news.add("headed has no effect on a server that is reached over HTTP.")
		return nil
	}
	shown, err := s.Show(liveview.Subject{Mode: liveview.Watching, Criterion: s.mask(s.options.Criterion)})
	if err != nil {
		return err
	}
	if shown.Open(os.Stderr) {
		s.news.add("The live view was opened in the user's browser.")
	} else {
		s.news.add("With no display here, the live view's link went to this server's standard error, for the user.")
	}
	return nil
}

// Show serves a live view of the session, until that ends. It fills in what the subject says of the session itself.
func (s *Session) Show(subject liveview.Subject) (*liveview.View, error) {
	shown, err := liveview.Listen()
	if err != nil {
		return nil, err
	}
	release := dialer.Reserve(shown.Address())
	subject.Site, subject.Goal = s.plan.Origin.String(), s.mask(s.options.Goal)
	subject.Live = s.plan.Policy.Live || s.plan.Profile != nil && s.plan.Profile.Writes == "live"
	subject.Watch = s.watchScreen
	subject.Stop = func() { go s.endAs(record.OutcomeInterrupted, "it was stopped in the live view") }
	shown.Serve(subject)
	s.shown.Store(shown)
	for _, write := range s.Writes() {
		s.showWrite(write)
	}
	go func() {
		defer release()
		<-s.closed
		outcome, reason := s.ending()
		shown.Close(strings.TrimSuffix(fmt.Sprintf("The session has ended (%s): %s", outcome, s.mask(reason)), ": ") + ".")
	}()
	return shown, nil
}

func (s *Session) watchScreen(ctx context.Context, report func(wire.Screen)) error {
	stream, err := wire.WatchScreen.Open(ctx, s.link, wire.None{})
	if err != nil {
		return err
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, wire.MaxScreenBytes)
	for lines.Scan() {
		var screen wire.Screen
		if err := json.Unmarshal(lines.Bytes(), &screen); err != nil {
			return err
		}
		s.vault.maskWindow(screen.Window)
		report(screen)
	}
	return lines.Err()
}

func (s *Session) showCall(call Call, r *reply) {
	shown := s.shown.Load()
	if shown == nil {
		return
	}
	entry := liveview.Entry{Kind: liveview.Call, Title: call.Tool(), Detail: view.Clip(s.mask(r.headline), maxDetail)}
	if note, ok := call.(Note); ok {
		entry.Detail = view.Clip(s.mask(note.Text), maxDetail)
	}
	opensPage := call.Tool() == "navigate" || call.Tool() == "history"
	if r.result.Failed {
		entry.Kind = liveview.FailedCall
	} else if opensPage && r.result.Page != nil {
		address := record.RedactURL(s.mask(r.result.Page.URL))
		entry.Detail = view.Clip(strings.TrimSuffix(s.mask(r.headline), ".")+": "+address, maxDetail)
	}
	shown.Add(entry)
	if s.options.Kind == KindExplore { // it has limits of its own, and shows them with ShowLimits
		return
	}
	s.mu.Lock()
	limits, spent := s.plan.Limits, s.spent
	s.mu.Unlock()
	limit := func(name string, used, total int) liveview.Limit {
		return liveview.Limit{Name: name, Left: max(0, total-used), Total: total}
	}
	shown.SetLimits(
		limit("Calls", spent.Turns, limits.Turns),
		limit("Seconds", int(spent.BrowserTime.Seconds()), int(limits.BrowserTime.Seconds())),
		limit("Tokens", spent.Tokens, limits.Tokens),
	)
}

// ShowLimits gives the live view, if there is one, the limits of a front end that has its own.
func (s *Session) ShowLimits(limits ...liveview.Limit) {
	if shown := s.shown.Load(); shown != nil {
		shown.SetLimits(limits...)
	}
}

func (s *Session) showWrite(write record.Write) {
	if shown := s.shown.Load(); shown != nil {
		entry := liveview.Entry{Kind: liveview.HeldWrite, Title: write.String(), Detail: strings.Join(write.Fields, ", ")}
		if write.Sent {
			entry.Kind = liveview.SentWrite
		}
		shown.Add(entry)
	}
}
