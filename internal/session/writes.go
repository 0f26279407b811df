package session

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// causeWindow is how long after an action has ended a write may still be its doing.
	causeWindow = 3 * time.Second
	// sizeSlack is how much the bodies of two beats of one heartbeat may differ in length.
	sizeSlack = 8
	// maxWritesTold is how many different writes one result names.
	maxWritesTold = 5
)

// A writeLog tells the writes that an action caused from those a page makes by itself. In doubt, the action did.
type writeLog struct {
	listed []record.Write
	// untold are the writes since the last result; only the first are kept, and the rest counted.
	untold     []record.Write
	untoldMore int

	inputs int
	// acting is true from an input until its call ends, which was at actedUntil.
	acting     bool
	actedUntil time.Time
	// unprompted has the body sizes of each shape of write that came with no action to cause it.
	unprompted map[string][]int64
	// caused has the last input after which each shape of write was taken for its doing.
	caused map[string]int

	// faked is true once a write that an action caused has been faked.
	faked bool
	// fakedLate is true when, since the last input, a write of a new shape was faked too late to be sure of its cause.
	fakedLate bool
}

func (l *writeLog) noteInput() { l.inputs, l.acting, l.fakedLate = l.inputs+1, true, false }

func (l *writeLog) noteActionEnd() {
	if l.acting {
		l.acting, l.actedUntil = false, time.Now()
	}
}

// add returns the write with its cause decided.
func (l *writeLog) add(w record.Write) record.Write {
	w.Background = l.isBackground(w)
	l.faked = l.faked || !w.Background && !w.Sent
	if len(l.listed) < wire.MaxListedWrites {
		l.listed = append(l.listed, w)
	}
	if len(l.untold) < wire.MaxListedWrites {
		l.untold = append(l.untold, w)
	} else {
		l.untoldMore++
	}
	return w
}

func (l *writeLog) isBackground(w record.Write) bool {
	if l.unprompted == nil || len(l.unprompted)+len(l.caused) > wire.MaxListedWrites {
		l.unprompted, l.caused = map[string][]int64{}, map[string]int{}
	}
	if w.Kind == wire.WriteDocument && l.inputs > 0 {
		return false
	}
	if w.LooksBackground() {
		return true
	}
	shape := fmt.Sprint(w.String(), w.Query, w.Fields)
	if slices.ContainsFunc(l.unprompted[shape], func(size int64) bool { return max(size-w.BodySize, w.BodySize-size) <= sizeSlack }) {
		return true
	}
	repeats := l.caused[shape] == l.inputs && !l.acting
	if l.acting || w.At.Sub(l.actedUntil) < causeWindow && !repeats {
		l.caused[shape] = l.inputs
		return false
	}
	if l.caused[shape] == 0 { // what an action once caused is never excused as a heartbeat
		l.fakedLate = l.fakedLate || l.inputs > 0 && !w.Sent
		l.unprompted[shape] = append(l.unprompted[shape][max(0, len(l.unprompted[shape])-maxWritesTold):], w.BodySize)
	}
	return true
}

// take returns the lines that tell of the writes since it was last called, and those writes.
func (l *writeLog) take() (lines []string, writes []record.Write) {
	writes, more := l.untold, l.untoldMore
	l.untold, l.untoldMore = nil, 0
	var told []string
	var background []record.Write
	counts := map[string]int{}
	for _, w := range writes {
		if w.Background && !w.Sent && w.Kind != wire.WriteDocument {
			background = append(background, w)
			continue
		}
		text := tell(w)
		if counts[text] == 0 && len(told) == maxWritesTold {
			more++
		} else if counts[text]++; counts[text] == 1 {
			told = append(told, text)
		}
	}
	for _, text := range told {
		if counts[text] > 1 {
			text += fmt.Sprintf(" (%d times)", counts[text])
		}
		lines = append(lines, view.News+text)
	}
	if more > 0 {
		lines = append(lines, fmt.Sprintf("%s%d more writes; inspect_logs lists them.", view.News, more))
	}
	if len(background) > 0 {
		line := fmt.Sprintf("%sBackground writes blocked: %d, such as %s", view.News, len(background), view.Safe(background[0].String()))
		if i := slices.IndexFunc(background, func(w record.Write) bool { return w.Why != "" }); i >= 0 {
			line += ". " + tell(background[i])
		}
		lines = append(lines, line)
	}
	return lines, writes
}

func tell(w record.Write) string {
	if w.Sent {
		return view.Safe("Allowed and sent: " + w.String())
	}
	text := "Blocked and faked: " + w.String()
	if w.Why != "" || w.Blocked || w.OperationType == "query" || w.Kind == wire.WriteDocument {
		text += ". It was held because " + strings.TrimSuffix(w.Explain(), ".") + "."
	}
	return view.Safe(text)
}
