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
	// WritesOnly is true for a pass that rests on expected writes alone.
	WritesOnly bool `json:"writes_only,omitempty"`
	// Picture shows the page as the verdict found it. It is relative to the run's folder.
	Picture string `json:"picture,omitempty"`

	StartURL  string `json:"start_url"`
	Criterion string `json:"success_criterion,omitempty"`
	Goal      string `json:"goal,omitempty"`
	ReadOnly  bool   `json:"read_only,omitempty"`
	// ExpectedWrites are those that the run had to attempt.
	ExpectedWrites []ExpectedWrite `json:"expected_writes,omitempty"`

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
	// NamedReads were sent because their name, or a person, said that they only read. They count as no write.
	NamedReads []NamedRead `json:"named_reads,omitempty"`
	// Answers are what a person said to the run's questions.
	Answers []Answer `json:"answers,omitempty"`
	// DroppedLimits name the limits on the container that its daemon did not apply.
	DroppedLimits []string `json:"dropped_limits,omitempty"`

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
	Call  int `json:"call"`
	Count int `json:"count"`
}

// An ExpectedWrite is a request that a run had to attempt.
type ExpectedWrite struct {
	Method    string   `json:"method"`
	Host      string   `json:"host,omitempty"`
	Path      string   `json:"path"`
	Fields    []string `json:"fields,omitempty"`
	Action    string   `json:"action,omitempty"`
	Operation string   `json:"operation,omitempty"`
	// Values are stored as {{typed:N}} where that text was typed, and otherwise as {{typed}}.
	Values map[string]string `json:"values,omitempty"`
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
	for _, limit := range s.DroppedLimits {
		warnings = append(warnings, "The container ran without a limit: "+limit)
	}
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
	s.Notes = slices.Clone(s.Notes)
	s.Matched = slices.Clone(s.Matched)
	s.CausedWrites = slices.Clone(s.CausedWrites)
	s.ExpectedWrites = slices.Clone(s.ExpectedWrites)
	s.NamedReads = slices.Clone(s.NamedReads)
	s.Answers = slices.Clone(s.Answers)
	s.DroppedLimits = slices.Clone(s.DroppedLimits)
	if s.BlockedWrites != nil && s.AllowedWrites != nil {
		s.BlockedWrites, s.AllowedWrites = new(*s.BlockedWrites), new(*s.AllowedWrites)
	}
	return s
}
