package wording

import (
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/wire"
)

var sessionAdvice = map[wire.Remedy]string{
	result.RemedyChoose:     "use the number of the one you mean",
	result.RemedyPressOther: "click the one you mean, or use press_key with Enter",
	result.RemedyGoOn:       "the run goes on, so keep working, use wait_for, or give_up",
	result.RemedySummary:    "session_end gives its summary",
	result.RemedyStart:      "call session_start first",
	result.RemedyStartAgain: "call session_start again in a moment",
	result.RemedyEndFirst:   "call session_end first",
}

// advise ends a clause with a remedy in the agent's terms.
func advise(clause string, remedy wire.Remedy) string {
	if advice := sessionAdvice[remedy]; advice != "" {
		return clause + "; " + advice
	}
	return view.Advise(clause, remedy)
}
