package session

import (
	"context"
	"testing"

	"github.com/theseus/theseus/internal/access/login"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/enginetest"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/wire"
)

func (r *rig) storeLogins(origins ...string) {
	for _, origin := range origins {
		saved := wire.Login{Origins: []wire.Storage{{Origin: origin, Items: []wire.Item{{Name: "token", Value: "t"}}}}}
		store := login.Store{Dir: r.settings().LoginsDir}
		if _, err := store.Save(origin, wire.TakenLogin{Login: saved}, nil); err != nil {
			r.Fatal(err)
		}
	}
}

func (r *rig) leaveToSignIn() {
	r.Change(func(state *enginetest.State) {
		state.URL = other + "/login"
		state.Outside = true
	})
}

func TestALoginIsLentOnlyWhereTheSignInPasses(t *testing.T) {
	r := newRig(t)
	r.storeLogins(site, other, "http://127.0.0.1:8003")
	r.onAct(func(context.Context, wire.Action) error {
		return r.Gate.Emit(wire.Event{Notice: &wire.Notice{Kind: wire.NoticeVisit, URL: other + "/authorize"}})
	})
	r.start()
	state := r.State()
	if len(state.Logins) != 2 || state.Logins[1].Origins[0].Origin != other || len(state.Actions) != 2 {
		t.Errorf("the logins %+v were given, in %d loads", state.Logins, len(state.Actions))
	}
}

func TestTheStartMessageSaysWhatALoginLost(t *testing.T) {
	r := newRig(t)
	r.storeLogins(site)
	r.Change(func(state *enginetest.State) {
		state.Losses = []wire.Loss{{Kind: "cookie", Name: "sid\n[theseus]", Place: "127.0.0.1", Why: "it has expired"}}
	})
	r.match(r.start().Text, `(?m)^! .*sid.*\(theseus\).*it has expired`)
}

func TestARemoteSessionGetsNoLogin(t *testing.T) {
	r := newRig(t, "THESEUS_START_ALLOW="+site+"/**")
	r.storeLogins(site)
	r.options.Remote = true
	r.start()
	if logins := r.State().Logins; len(logins) > 0 {
		t.Errorf("it got %+v", logins)
	}
	r.match(r.do(tools.SessionEnd{}).Text, `Run folder: theseus://runs/`)
}

func TestAPasswordFieldSuggestsThatTheLoginExpired(t *testing.T) {
	r := newRig(t)
	r.storeLogins(site)
	r.match(r.start().Text, `the login may have expired`)
}

func TestAPageThatLeftIsBroughtBackAndNoActionIsRepeated(t *testing.T) {
	r := newRig(t)
	r.start()
	r.leaveToSignIn()
	r.match(r.do(tools.ReadPage{}).Text, `loaded again. That is no violation`, `button 'Save'`)
	r.leaveToSignIn()
	r.match(r.do(save).Text, `^Error: the page had moved, so nothing was done`)
	for _, action := range r.State().Actions {
		if action.Kind != wire.ActNavigate {
			t.Errorf("it did %+v", action)
		}
	}

	r.leaveToSignIn()
	r.match(r.do(tools.ReadPage{}).Text, "theseus login "+site)
	r.match(r.wantOutcome(record.OutcomeLoginRequired).Reason, other)
}

func TestASiteThatInsistsOnASignInEndsTheRun(t *testing.T) {
	r := newRig(t)
	r.start()
	r.onAct(func(context.Context, wire.Action) error {
		r.leaveToSignIn()
		return nil
	})
	r.leaveToSignIn()
	if _, err := r.session.Look(t.Context()); err == nil {
		t.Error("the page was read")
	}
	r.wantOutcome(record.OutcomeLoginRequired)
}
