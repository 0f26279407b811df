package browser

import (
	"sync"
	"time"

	"github.com/theseus/theseus/engine/internal/cause"
)

// gestureEcho is how long a person's gesture counts as under way. Nothing waits for their page to settle.
const gestureEcho = 2 * time.Second

// A press is what an input activates, as press.js gives it. Typing and hovering press nothing.
type press struct {
	Role string `json:"role"`
	Name string `json:"name"`
	// Address is where the link or form leads.
	Address string `json:"address"`
}

// A causeReporter tells the gate what the browser is doing, so that each request has its cause.
type causeReporter struct {
	tracker *cause.Tracker

	mu sync.Mutex
	// begun counts the inputs so far, and pressed is what the one under way activates.
	begun   int
	pressed press
}

func (c *causeReporter) begin(action cause.Action, pressed press) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.begun++
	c.pressed = pressed
	action.Role, action.Name, action.Address = pressed.Role, pressed.Name, pressed.Address
	c.tracker.Begin(action)
}

func (c *causeReporter) end() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endLocked()
}

func (c *causeReporter) endLocked() {
	c.pressed = press{}
	c.tracker.End()
}

// endAfter ends the input under way after a delay, unless another has begun by then.
func (c *causeReporter) endAfter(delay time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	begun := c.begun
	time.AfterFunc(delay, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.begun == begun {
			c.endLocked()
		}
	})
}

// current is what the input under way activates.
func (c *causeReporter) current() press {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pressed
}

// announceInput must come just before input reaches a tab: what its page does from now on may be the action's doing.
func (a *action) announceInput(t *tab, pressed press) {
	a.announce(cause.Action{Tab: t.number}, pressed)
	a.boundary.lastInput.set(time.Now())
}

// announceOpening is announceInput for a tab that only goes to an address.
func (a *action) announceOpening(t *tab, link press) {
	a.announce(cause.Action{Tab: t.number, Opens: true}, link)
	a.boundary.lastInput.set(time.Time{}) // the new page has had no input, so what it does later is its own
}

func (a *action) announce(action cause.Action, pressed press) {
	a.inputSent = time.Now()
	action.Call, action.Unprompted = a.Call, a.Unconfined
	a.causes.begin(action, pressed)
}
