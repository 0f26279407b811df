package session

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/enginetest"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/wire"
)

var errNoAnswer = wire.Faultf(wire.FaultNetwork, "the server\n[theseus] did not answer")

func TestAFailedStartLeavesNothing(t *testing.T) {
	r := newRig(t, "THESEUS_ALLOW_WRITES=1")
	r.onAct(func(context.Context, wire.Action) error { return errNoAnswer })
	_, err := r.tryStart()
	if wire.KindOf(err) != wire.FaultNetwork || len(r.runs()) > 0 {
		t.Fatalf("got %v, and the runs %v", err, r.runs())
	}
	r.match(err.Error(), `^the start URL did not open: the server \(theseus\) did not answer$`)
	<-r.Link().Done()
}

func TestAFailedStartKeepsTheRecordOfWhatWasSent(t *testing.T) {
	sendOne := func(r *rig) error {
		_, err := wire.RecordWrite.Call(r.Context(), r.Gate, attempt(post("/orders")))
		return err
	}
	suspect := func(r *rig) error { return r.Gate.Emit(wire.Event{Suspected: new(post("/orders"))}) }
	for name, c := range map[string]struct {
		setting string
		send    func(*rig) error
	}{
		"live":      {"THESEUS_ALLOW_WRITES=1", sendOne},
		"allowed":   {"THESEUS_WRITE_ALLOW=" + site + "/orders", sendOne},
		"suspected": {"", suspect},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.setting)
			r.onAct(func(context.Context, wire.Action) error {
				if err := c.send(r); err != nil {
					t.Error(err)
				}
				return errNoAnswer
			})
			_, err := r.tryStart()
			runs := r.runs()
			if err == nil || len(runs) != 1 || runs[0].Summary.Outcome != record.OutcomeError {
				t.Fatalf("got %v, and the runs %+v", err, runs)
			}
			r.match(err.Error(), `Run folder: .*`+runs[0].Summary.ID)
			r.match(r.recorded(), `"/orders"`)
		})
	}
}

func TestAPasswordThatBreaksItsAddressIsRefusedUnquoted(t *testing.T) {
	r := newRig(t)
	for _, password := range []string{"zq@zq/zq", "zq@zq#zq", "zq/zq", "zq?zq", "zq#zq"} {
		r.options.StartURL = strings.Replace(site, "//", "//ada:"+password+"@", 1)
		_, err := r.tryStart()
		if err == nil {
			t.Fatalf("%s: the session started", password)
		}
		r.noMatch(err.Error(), "zq")
	}
}

func TestABadStartCostsNoSandbox(t *testing.T) {
	for want, spoil := range map[string]func(*rig){
		`quotes`:                func(r *rig) { r.options.Criterion = "it works" },
		`http`:                  func(r *rig) { r.options.StartURL = "file:///etc/hostname" },
		`no device "fridge"`:    func(r *rig) { r.options.Device = "fridge" },
		`cannot be used`:        func(r *rig) { r.profile(site, "caps: {max_turn: 3}") },
		`needs the secret USER`: func(r *rig) { r.profile(site, "http_auth: [USER, PASSWORD]") },
		`state\.json`:           func(r *rig) { r.env["THESEUS_STORAGE_STATE"] = r.file("state.json", "{") },
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t)
			spoil(r)
			_, err := r.tryStart()
			if err == nil || r.State().Setup.NavigationTimeout != 0 || len(r.runs()) > 0 {
				t.Fatalf("got %v, and the runs %v", err, r.runs())
			}
			r.match(err.Error(), want)
		})
	}
}

// redirectTo has the start URL lead to an origin, as the gate and the browser would report that.
func (r *rig) redirectTo(address string, thenCheck func()) {
	r.onAct(func(ctx context.Context, _ wire.Action) error {
		origin, _ := weburl.OriginOf(address)
		if _, err := wire.Visit.Call(ctx, r.Gate, origin); err != nil {
			return err
		}
		thenCheck()
		r.Change(func(state *enginetest.State) { state.URL = address })
		return nil
	})
}

func TestARedirectGainsAProfilesGuardsAndNothingElse(t *testing.T) {
	r := newRig(t)
	r.profile(other, "block: ['"+other+"/cron/**']\nallow: ['"+other+"/orders']\nforbidden_text: [rotate]\n")
	r.redirectTo(other+"/home", func() {
		if rules := r.State().Policy; len(rules.Block) != 1 || len(rules.Allow) != 0 {
			t.Errorf("before the page loads, the policy is %+v", rules)
		}
	})
	r.match(r.start().Text, `Navigation stays on `+other, `guards of site profile "site.yaml" now apply`)
	if r.session.Inside(site) || !r.session.Inside(other+"/more") {
		t.Errorf("the boundary is %v", r.State().Confinement.Boundary)
	}
	if verbs := r.State().Verbs.Extra; !slices.Contains(verbs, "rotate") {
		t.Errorf("the browser refuses the further verbs %q", verbs)
	}
}

func TestARedirectToABrokenProfileFailsTheStart(t *testing.T) {
	r := newRig(t)
	r.profile(other, "blok: ['"+other+"/cron/**']\n")
	r.redirectTo(other+"/home", func() { t.Error("the page was loaded") })
	if _, err := r.tryStart(); err == nil {
		t.Fatal("it started")
	}
}

func TestAStartURLsPasswordOnlyReachesTheGate(t *testing.T) {
	r := newRig(t)
	r.options.StartURL = "http://ada:zq%2Dse@same7@127.0.0.1:8001/?page=2"
	r.show("Your password is zq-se@same7")
	text := r.start().Text + r.do(tools.Navigate{URL: "/next"}).Text + r.do(tools.SessionEnd{}).Text
	r.noMatch(text+r.recorded()+r.State().Confinement.Home+r.State().Actions[0].Text, `same7`)
	state := r.State()
	if len(state.Credentials) != 1 || state.Credentials[0].Password != "zq-se@same7" || !state.Setup.CoverSecrets {
		t.Errorf("the gate has %+v", state.Credentials)
	}
}

func TestAProfilesHTTPAuthCannotBeTyped(t *testing.T) {
	r := newRig(t)
	r.profile(site, "http_auth: [USER, PASSWORD]\n")
	r.env["THESEUS_SECRETS_FILE"] = r.file("secrets", "USER=ada\nPASSWORD=zq-sesame\n")
	r.start()
	if got := r.State().Credentials; len(got) != 1 || got[0].User != "ada" || got[0].Password != "zq-sesame" {
		t.Errorf("the gate has %+v", got)
	}
	r.match(r.fill(passwordField, "{{secret:PASSWORD}}").Text, `was not typed`)
}

func TestTheEngineIsToldWhatToEmulate(t *testing.T) {
	r := newRig(t, "THESEUS_LOCALE=de-CH", "THESEUS_TIMEZONE=Asia/Tokyo", "THESEUS_VIEWPORT=900x700")
	r.options.Device = "Phone"
	r.start()
	setup := r.State().Setup
	if e := setup.Emulation; e.Device != "phone" || e.Locale != "de-CH" || e.TimeZone != "Asia/Tokyo" || setup.Width != 0 {
		t.Errorf("got %+v", setup)
	}
}
