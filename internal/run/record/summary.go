// Package record writes and reads a run's folder: its summary, its trace of calls,
// its held writes, screenshots and downloads. [Create] starts one and [Open] reads one.
// What goes in through a [Run] is redacted on the way.
package record

import (
	"slices"
	"time"
)

// Format is the version of the files this build writes, and the newest it reads.
const Format = 1

// The names in a run's folder.
const (
	SummaryFile    = "summary.json"
	TraceFile      = "trace.jsonl"
	WritesFile     = "captured_writes.jsonl"
	screenshotsDir = "screenshots"
	downloadsDir   = "downloads"
)

// An Outcome says how a run ended.
type Outcome string

// The ways a run can end.
const (
	OutcomePassed             Outcome = "passed"
	OutcomeGaveUp             Outcome = "gave_up"
	OutcomeEnded              Outcome = "ended"
	OutcomeBoundaryViolations Outcome = "boundary_violations"
	OutcomeForbiddenActions   Outcome = "forbidden_actions"
	OutcomeLoginRequired      Outcome = "login_required"
	OutcomeTurnLimit          Outcome = "turn_limit"
	OutcomeTimeLimit          Outcome = "time_limit"
	OutcomeTokenLimit         Outcome = "token_limit"
	OutcomeMemoryLimit        Outcome = "memory_limit"
	OutcomeIdleTimeout        Outcome = "idle_timeout"
	OutcomeInterrupted        Outcome = "interrupted"
	OutcomeError              Outcome = "error"
)

// A Caveat is a reason to trust a pass less.
type Caveat string

// The caveats of a pass.
const (
	CaveatSimulated   Caveat = "simulated"
	CaveatEchoed      Caveat = "echoed"
	CaveatTrueAtStart Caveat = "true_at_start"
	CaveatErrorPage   Caveat = "error_page"
)

// Explain says what the caveat means, as a clause without a full stop.
func (c Caveat) Explain() string {
	switch c {
	case CaveatSimulated:
		return "the text followed a faked write, so the server never confirmed it"
	case CaveatEchoed:
		return "the agent itself supplied the phrase, so the page may only be repeating it"
	case CaveatTrueAtStart:
		return "the text was already on the page when the session started"
	case CaveatErrorPage:
		return "the page that shows the phrase came with an error status"
	}
	return string(c)
}

// A Summary is summary.json. Until the run is finished it reads [OutcomeInterrupted]
// with no end time, which is what stays if the process is killed.
type Summary struct {
	Format int    `json:"format"`
	ID     string `json:"run_id"`
	// Kind is "agent", "flow", "explore", "login" or "record".
	Kind    string   `json:"kind"`
	Outcome Outcome  `json:"outcome"`
	Reason  string   `json:"reason,omitempty"`
	Caveats []Caveat `json:"caveats"`
	// Matched has, for a pass, the lines of the page that met the criterion.
	Matched []string `json:"matched,omitempty"`
	// CausedWrites names, for a pass, the writes that the run's actions may have caused.
	CausedWrites []string `json:"caused_writes,omitempty"`

	StartURL  string `json:"start_url"`
	Criterion string `json:"success_criterion,omitempty"`
	Goal      string `json:"goal,omitempty"`
	ReadOnly  bool   `json:"read_only,omitempty"`

	// User is the operating-system account, or the token's user on an HTTP server.
	User      string    `json:"user"`
	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
	Turns     int       `json:"turns"`
	BrowserMS int64     `json:"browser_ms"`
	Tokens    int       `json:"tokens"`

	// DryRun is true while writes are intercepted and none has been sent.
	DryRun bool `json:"dry_run"`
	// BlockedWrites and AllowedWrites are nil when writes are not intercepted.
	BlockedWrites *int `json:"blocked_writes"`
	AllowedWrites *int `json:"allowed_writes"`
	// BackgroundWrites counts those of either kind that no action caused.
	BackgroundWrites int      `json:"background_writes"`
	WriteBlockGaps   []string `json:"write_block_gaps"`
	// SuspectedWrites are GETs that passed and were answered as writes are.
	SuspectedWrites []Write `json:"suspected_writes"`

	Refusals []Refusal `json:"refusals"`
	// Notes are other things a reader should know, such as a record that is incomplete.
	Notes           []string         `json:"notes,omitempty"`
	Profile         *Profile         `json:"profile"`
	ProfilesIgnored []IgnoredProfile `json:"profiles_ignored"`
}

// A Refusal is something a guard stopped. Equal ones are folded into one, with a count.
type Refusal struct {
	// Kind is "boundary", "forbidden" or "egress".
	Kind   string `json:"kind"`
	Detail string `json:"detail"`
	// Call is the number of the call that first met it.
	Call  int `json:"call,omitempty"`
	Count int `json:"count"`
}

// A Profile is the site profile that applied.
type Profile struct {
	File string `json:"file"`
	// Changes says in words what the profile changed.
	Changes      []string `json:"changes,omitempty"`
	AuthorizedBy string   `json:"authorized_by,omitempty"`
}

// An IgnoredProfile is a profile that could not be used.
type IgnoredProfile struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Warnings say what weakened the run's guards or its record.
func (s Summary) Warnings() []string {
	warnings := slices.Clone(s.WriteBlockGaps)
	for _, ignored := range s.ProfilesIgnored {
		warnings = append(warnings, "The profile "+ignored.File+" was ignored: "+ignored.Reason)
	}
	return append(warnings, s.Notes...)
}

// clone shares nothing that a run changes, and has empty lists where s has nil ones.
func (s Summary) clone() Summary {
	s.Caveats = append([]Caveat{}, s.Caveats...)
	s.WriteBlockGaps = append([]string{}, s.WriteBlockGaps...)
	s.Refusals = append([]Refusal{}, s.Refusals...)
	s.ProfilesIgnored = append([]IgnoredProfile{}, s.ProfilesIgnored...)
	s.SuspectedWrites = append([]Write{}, s.SuspectedWrites...)
	s.Notes, s.Matched, s.CausedWrites = slices.Clone(s.Notes), slices.Clone(s.Matched), slices.Clone(s.CausedWrites)
	if s.BlockedWrites != nil && s.AllowedWrites != nil {
		s.BlockedWrites, s.AllowedWrites = new(*s.BlockedWrites), new(*s.AllowedWrites)
	}
	return s
}
