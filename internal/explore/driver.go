package explore

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// maxDialogs and maxTabs bound the clearing up after one step.
	maxDialogs = 5
	maxTabs    = 20
	// After maxBlindSteps in a row with no readable page, the browser is taken for lost.
	maxBlindSteps = 10
)

// A driver takes single steps in a session and notes what each one brings about.
type driver struct {
	session *session.Session
	pace    pacer
	found   *findings
	covered coverage
	// sighted are the errors of the attempt under way, which are not filed yet.
	sighted []Error
	// served is nil but during a second attempt.
	served map[string]bool
	// page is what the browser shows. It is empty when that cannot be read.
	page *layout
	// here is the place the browser is in, or nil after a step that may have disturbed it.
	here *place
	// faked is true when a write was faked since the page was loaded.
	faked bool
	// stumbled is set by a step that failed, perhaps by chance.
	stumbled bool
	// last is the latest step, to which anything that happens late belongs.
	last scene
	// bareRoutes are the URLs whose plain fragment has proved to show another page.
	bareRoutes map[string]bool
	logSeq     int
	idleWaits  int
	blind      int
	outcome    record.Outcome
}

// A move is what one step did.
type move struct {
	session.Result
	began  time.Time
	before *layout
	logs   []wire.LogEntry
	// popUp is the address of a tab that the step opened. The tab is closed again.
	popUp string
	// picture names a screenshot of the page, which is taken at its first call.
	picture func() string
}

// absorb adds to the move the requests of another call that was part of it.
func (m *move) absorb(other session.Result) {
	m.Writes = append(m.Writes, other.Writes...)
	m.Suspected = append(m.Suspected, other.Suspected...)
	m.HeldReads = append(m.HeldReads, other.HeldReads...)
}

// mayBeChance reports whether the step failed in a way that a second try might not.
func (m *move) mayBeChance() bool {
	fleeting := []wire.FaultKind{wire.FaultNetwork, wire.FaultPage, wire.FaultStale, wire.FaultInternal}
	return slices.Contains(fleeting, m.Fault)
}

func newDriver(s *session.Session, rate float64) *driver {
	return &driver{
		session: s, pace: pacer{interval: time.Duration(float64(time.Second) / rate)},
		found: &findings{}, bareRoutes: map[string]bool{}, page: layoutOf(&outline.Page{}),
	}
}

func (d *driver) addressOf(page *layout) (address, bool) {
	if d.bareRoutes[page.URL] {
		return parseBareRoute(page.URL)
	}
	return parseAddress(page.URL)
}

func (d *driver) alive(ctx context.Context) bool {
	return ctx.Err() == nil && d.outcome == "" && d.blind < maxBlindSteps
}

// step makes one call, and leaves the browser with one tab and no JavaScript dialog.
func (d *driver) step(ctx context.Context, call tools.Call) *move {
	d.pace.wait(ctx)
	m := d.newMove(ctx, time.Now())
	if !d.alive(ctx) {
		m.Failed = true
		return m
	}
	d.noteLate(ctx)
	m.Result = d.session.DoWithoutPicture(ctx, call)
	d.conclude(ctx, m)
	return m
}

func (d *driver) newMove(ctx context.Context, began time.Time) *move {
	// A picture costs about as much as a step, so one is taken only when the report will show it.
	picture := sync.OnceValue(func() string { return d.session.Picture(ctx) })
	return &move{before: d.page, began: began, picture: picture}
}

// noteLate files what the page has done since the last step, as that step's.
func (d *driver) noteLate(ctx context.Context) {
	late := d.readLogs(ctx)
	for _, found := range d.illustrated(d.found.errorsIn(d.last, d.last.page, late), d.last) {
		d.found.addError(found)
	}
	d.pace.charge(time.Now(), late)
}

func (d *driver) conclude(ctx context.Context, m *move) {
	latest := m.Result
	do := func(call tools.Call) {
		latest = d.session.DoWithoutPicture(ctx, call)
		m.absorb(latest)
	}
	for i := 0; latest.Dialog != nil && i < maxDialogs; i++ {
		do(d.answer(latest.Dialog))
	}
	if latest.Tabs > 1 && latest.Page != nil && !latest.Page.Ours {
		m.popUp = latest.Page.URL
	}
	for i := 0; latest.Tabs > 1 && i < maxTabs; i++ {
		do(tools.Tabs{Action: "close"})
	}
	d.outcome = latest.Outcome
	d.here, d.stumbled = nil, d.stumbled || m.mayBeChance()
	d.look(ctx, latest.Page)
	// A page whose request was faked may wait for its data for ever.
	if len(m.Writes) == 0 && (d.page.Document != m.before.Document || d.page.URL != m.before.URL) {
		d.awaitContent(ctx)
	}
	now := d.page
	onlyFragmentChanged := leadsToSection(now.URL) && now.URL != m.before.URL && now.Document == m.before.Document
	if onlyFragmentChanged && now.Modal == 0 && now.headings() != m.before.headings() {
		d.bareRoutes[now.URL] = true
	}
	m.logs = d.readLogs(ctx)
	d.pace.charge(m.began, m.logs)
}

// answer agrees to a dialog, unless it asks about something forbidden.
func (d *driver) answer(dialog *wire.Dialog) tools.Dialog {
	if reasonToRefuse(d.session, dialog.Message) != "" {
		return tools.Dialog{}
	}
	if dialog.Type == "prompt" {
		return tools.Dialog{Accept: true, Text: sampleText}
	}
	return tools.Dialog{Accept: true}
}

func (d *driver) look(ctx context.Context, page *outline.Page) {
	if page == nil {
		page, _ = d.session.Look(ctx) // an unreadable page is an empty one
	}
	if page == nil {
		d.blind++
		page = &outline.Page{}
	} else {
		d.blind = 0
	}
	d.found.learn(page.URL)
	for _, control := range page.Controls {
		d.found.learn(control.Href)
	}
	d.page = layoutOf(page)
}

func (d *driver) readLogs(ctx context.Context) []wire.LogEntry {
	entries, _ := d.session.Logs(ctx, d.logSeq) // what is missed now comes with the next reading
	if len(entries) > 0 {
		d.logSeq = entries[len(entries)-1].Seq
	}
	d.noteServed(entries)
	d.found.noteAnswers(entries)
	d.covered.addRequests(entries, d.found.shown)
	return entries
}

// note files a move's errors and writes under the scene it was made in.
func (d *driver) note(m *move, at scene) {
	loaded := d.page.Document != m.before.Document
	at.picture = m.picture
	at.faked = d.faked && (!loaded || !at.loads)
	landed := at
	landed.control = Step{}
	if address, ok := d.addressOf(d.page); ok && !d.page.Ours {
		landed.page = d.found.shown(address.template())
	}
	d.sight(d.found.errorsIn(at, landed.page, m.logs), at)
	for _, read := range m.HeldReads {
		d.covered.addHeldRead(d.found.describe(read).Request())
	}
	for _, suspect := range m.Suspected {
		d.found.addSuspected(at, suspect)
	}
	d.faked = at.faked
	for _, write := range m.Writes {
		switch {
		case write.Background:
			d.found.addWrite(landed, write)
		case write.At.Before(m.began.Truncate(time.Millisecond)) && d.last.page != "":
			d.found.addWrite(d.last, write)
		case at.loads && write.Kind != traffic.Document:
			d.found.addWrite(landed, write)
		default:
			d.found.addWrite(at, write)
			d.faked = d.faked || !write.Sent
		}
	}
	d.last = at
	if loaded || at.loads {
		d.last = landed
	}
	d.last.faked = d.faked
}

// load opens an address afresh, even when only its fragment differs from the page's.
func (d *driver) load(ctx context.Context, url string) *move {
	undisturbed := d.here != nil && d.here.depth == 0 && d.page.URL != url && d.page.Modal == 0 && !d.faked
	m := d.step(ctx, tools.Navigate{URL: url})
	if m.Failed || undisturbed || d.page.Document != m.before.Document || !sameDocument(m.before.URL, url) {
		return m
	}
	again := d.step(ctx, tools.History{Action: "reload"})
	again.before, again.began = m.before, m.began
	again.absorb(m.Result)
	return again
}
