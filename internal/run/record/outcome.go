package record

// An Outcome says how a run ended.
type Outcome string

// The ways a run can end.
const (
	OutcomePassed             Outcome = "passed"
	OutcomeSaved              Outcome = "saved"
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

// Explain says what the outcome means, as a clause without a full stop.
func (o Outcome) Explain() string {
	switch o {
	case OutcomePassed:
		return "the run met its criterion"
	case OutcomeSaved:
		return "the login or the recording was saved"
	case OutcomeGaveUp:
		return "the run was given up before it met its criterion"
	case OutcomeEnded:
		return "the session was closed without a pass"
	case OutcomeBoundaryViolations:
		return "the run tried too often to leave the site"
	case OutcomeForbiddenActions:
		return "the run tried too many forbidden actions"
	case OutcomeLoginRequired:
		return "the site asked for a sign-in that nobody gave"
	case OutcomeTurnLimit:
		return "the run used all its calls"
	case OutcomeTimeLimit:
		return "the run used all its browser time"
	case OutcomeTokenLimit:
		return "the run's results used all their tokens"
	case OutcomeMemoryLimit:
		return "the browser went over its memory limit"
	case OutcomeIdleTimeout:
		return "no call came for too long"
	case OutcomeInterrupted:
		return "Theseus was stopped before the run ended"
	case OutcomeError:
		return "the browser or its container failed"
	}
	return string(o)
}

// A Caveat is a reason to trust a pass less.
type Caveat string

// The caveats of a pass.
const (
	CaveatSimulated   Caveat = "simulated"
	CaveatReadsHeld   Caveat = "reads_held"
	CaveatErrorPage   Caveat = "error_page"
	CaveatEchoed      Caveat = "echoed"
	CaveatTrueAtStart Caveat = "true_at_start"
)

// Explain says what the caveat means, as a clause without a full stop.
func (c Caveat) Explain() string {
	switch c {
	case CaveatSimulated:
		return "the pass followed a held write, so the server never confirmed it"
	case CaveatReadsHeld:
		return "a request that seems only to read was held, so the page may lack its data"
	case CaveatErrorPage:
		return "the page that met the criterion came with an error status"
	case CaveatEchoed:
		return "the agent itself supplied the phrase, so the page may only be repeating it"
	case CaveatTrueAtStart:
		return "the page already met the criterion when the session started"
	}
	return string(c)
}

// WritesOnlyNotice goes with a simulated pass that has [Summary.WritesOnly].
const WritesOnlyNotice = "The pass rests on its writes alone, and the server never saw those that were held."
