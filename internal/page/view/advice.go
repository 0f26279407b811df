package view

import "github.com/theseus/theseus/internal/wire"

// Advise ends a clause with the remedy in an agent's terms, which are the names of its tools.
func Advise(clause string, remedy wire.Remedy) string {
	if advice := adviceFor(remedy); advice != "" {
		return clause + "; " + advice
	}
	return clause
}

func adviceFor(remedy wire.Remedy) string {
	switch remedy {
	case wire.RemedyRead:
		return "call read_page to see the page as it is now"
	case wire.RemedyReadWithin:
		return "read_page within it lists all"
	case wire.RemedyReadErrors:
		return "inspect_error may say what"
	case wire.RemedyLook:
		return "screenshot shows it"
	case wire.RemedyWait:
		return "wait_for waits longer"
	case wire.RemedyAnswerDialog:
		return "answer it with the dialog tool"
	case wire.RemedyDismiss:
		return "answer it with accept false"
	case wire.RemedyFill:
		return "use fill"
	case wire.RemedyFillSeveral:
		return "for a code in several boxes, use fields"
	case wire.RemedyPressKey:
		return "use press_key for Enter"
	case wire.RemedyUpload:
		return "use upload on it"
	case wire.RemedyNavigate:
		return "use navigate"
	case wire.RemedySwitchTab:
		return "switch to it with tabs"
	case wire.RemedyCloseTab:
		return "close one with tabs"
	case wire.RemedyEndSession:
		return "session_end closes the browser"
	}
	return ""
}
