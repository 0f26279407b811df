package wording

import (
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/wire"
)

// adviceFor names the tool that gives each remedy.
//
//exhaustive:enforce
var adviceFor = map[wire.Remedy]string{
	wire.RemedyRead:         "call read_page to see the page as it is now",
	wire.RemedyReadWithin:   "read_page within it lists all",
	wire.RemedyReadErrors:   "inspect_error may say what",
	wire.RemedyLook:         "screenshot shows it",
	wire.RemedyWait:         "wait_for waits longer",
	wire.RemedyAnswerDialog: "answer it with the dialog tool",
	wire.RemedyDismiss:      "answer it with accept false",
	wire.RemedyFill:         "use fill",
	wire.RemedyFillSeveral:  "for a code in several boxes, use fields",
	wire.RemedyPressKey:     "use press_key for Enter",
	wire.RemedyUpload:       "use upload on it",
	wire.RemedyNavigate:     "use navigate",
	wire.RemedySwitchTab:    "switch to it with tabs",
	wire.RemedyCloseTab:     "close one with tabs",
	wire.RemedyEndSession:   "session_end closes the browser",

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
	if advice := adviceFor[remedy]; advice != "" {
		return clause + "; " + advice
	}
	return clause
}
