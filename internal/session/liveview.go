package session

import (
	"bufio"
	"context"
	"encoding/json"
	"os"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/host/dialer"
	"github.com/theseus/theseus/internal/liveview"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/vault"
	"github.com/theseus/theseus/internal/session/watch"
	"github.com/theseus/theseus/internal/wire"
)

// showIfHeaded opens the live view of a headed session. It runs before the start URL is loaded.
func (st *starter) showIfHeaded() error {
	if !st.options.Headed {
		return nil
	}
	if st.options.Remote {
		st.news.Notef("headed has no effect on a server that is reached over HTTP.")
		return nil
	}
	shown, err := st.Show(liveview.Subject{Mode: liveview.Watching, Criterion: st.vault.Mask(st.options.Criterion)})
	if err != nil {
		return err
	}
	if shown.Open(os.Stderr) {
		st.news.Notef("The live view was opened in the user's browser.")
	} else {
		st.news.Notef("With no display here, the live view's link went to this server's standard error, for the user.")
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
	subject.Site = s.rules.Plan().Origin.String()
	subject.Goal = s.vault.Mask(s.options.Goal)
	subject.Watch = screen{s.engine.Link(), s.vault}.watch
	subject.Stop = func() { go s.EndAs(record.OutcomeInterrupted, "it was stopped in the live view") }
	shown.Serve(subject)
	go func() {
		<-s.Done()
		shown.Shutdown()
		release()
	}()

	// An exploration would stand still at each question, and a person who signs in has live writes.
	if s.options.Kind == KindAgent || s.options.Kind == KindRecord {
		s.questions.AddAsker("live view", shown)
		if err := s.rules.SetAsk(s.life.ctx, s.engine.Link(), s.options.Settings.Ask); err != nil {
			return nil, err
		}
	}
	s.results.watcher.Attach(closingView{shown})
	s.tellSending(false)
	for _, write := range s.Writes() {
		shown.Tell(watch.News{Write: &write})
	}
	return shown, nil
}

// ShowLimits gives the live view, if there is one, the limits of a front end that has its own.
func (s *Session) ShowLimits(limits ...watch.Limit) {
	s.results.watcher.Tell(watch.News{Limits: limits})
}

// tellSending tells the watcher which writes reach the server. byPerson says that a person has let some through.
func (s *Session) tellSending(byPerson bool) {
	var sending watch.Sending
	if rules := s.rules.Plan().Policy; !rules.Sealed {
		sending.Live = rules.Live || len(rules.LiveOrigins) > 0
		sending.Allowed = byPerson || len(rules.Allow) > 0
		sending.Asks = rules.Ask == policy.AskWrites
	}
	s.results.watcher.Tell(watch.News{Sending: &sending})
}

// A closingView gets the last news to its pages before the session's end returns, as the process may then exit.
type closingView struct{ *liveview.View }

func (v closingView) Tell(news watch.News) {
	v.View.Tell(news)
	if news.Ended != nil {
		v.Shutdown()
	}
}

// A screen is the browser's window as a person may see it.
type screen struct {
	link  *wire.Link
	vault *vault.Vault
}

func (s screen) watch(ctx context.Context, report func(wire.Screen)) error {
	stream, err := wire.WatchScreen.Open(ctx, s.link, wire.None{})
	if err != nil {
		return err
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, wire.MaxScreenBytes)
	for lines.Scan() {
		var news wire.Screen
		if err := json.Unmarshal(lines.Bytes(), &news); err != nil {
			return err
		}
		if news.Window != nil {
			s.vault.MaskTabs(news.Window.Tabs)
			s.vault.MaskDialog(news.Window.Dialog)
		}
		report(news)
	}
	return lines.Err()
}
