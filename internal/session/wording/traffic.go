package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/advice"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/news"
	"github.com/theseus/theseus/internal/session/result"
)

const (
	// maxNamed is how many different requests of one kind a result names.
	maxNamed = 5
	// maxRemedies is how many held reads of one result each get their profile entry.
	maxRemedies = 2
)

// traffic tells of the requests that were held, sent or changed.
func (w *Writer) traffic(n result.News) []string {
	var sent, held, background []record.Write
	for _, write := range n.Writes {
		switch {
		case write.Sent:
			sent = append(sent, write)
		case news.IsHeldRead(write):
		case write.Background && write.Kind != traffic.Document:
			background = append(background, write)
		default:
			held = append(held, write)
		}
	}
	lines, unnamed := w.writes(append(sent, held...))
	if more := unnamed + n.UnlistedWrites; more > 0 {
		lines = append(lines, fmt.Sprintf("%d more writes; inspect_logs lists them.", more))
	}
	lines = slices.Concat(lines, w.heldReads(n.HeldReads), w.background(background), suspected(n.Suspected))
	if n.Shadowed {
		lines = append(lines, w.shadowed())
	}
	return lines
}

// A tally is a request with how often it was made.
type tally struct {
	record.Write
	count int
}

func (t tally) String() string {
	if t.count > 1 {
		return fmt.Sprintf("%s (%d times)", view.Safe(t.Write.String()), t.count)
	}
	return view.Safe(t.Write.String())
}

// tallyUp folds equal requests into one. It returns the first few, and how many requests that leaves out.
func tallyUp(requests []record.Write) (named []tally, unnamed int) {
	for _, request := range requests {
		i := slices.IndexFunc(named, func(t tally) bool {
			return t.Sent == request.Sent && t.Write.String() == request.String()
		})
		switch {
		case i >= 0:
			named[i].count++
		case len(named) < maxNamed:
			named = append(named, tally{request, 1})
		default:
			unnamed++
		}
	}
	return named, unnamed
}

func (w *Writer) writes(writes []record.Write) (lines []string, unnamed int) {
	named, unnamed := tallyUp(writes)
	for _, write := range named {
		switch {
		case write.Approved:
			lines = append(lines, "Approved by the user and sent: "+write.String())
		case write.Sent:
			lines = append(lines, "Allowed and sent: "+write.String())
		default:
			lines = append(lines, "Held and faked: "+write.String()+w.whyHeld(write.Write))
		}
	}
	return lines, unnamed
}

// whyHeld is a sentence to append where a hold is not the plain one that the agent expects, or else "".
func (w *Writer) whyHeld(write record.Write) string {
	surprises := write.Why != "" || write.NearMiss != "" || write.Blocked || write.Kind == traffic.Document
	if !surprises || !w.isFirst("why "+write.String()) {
		return ""
	}
	why := advice.Explain(write.Write)
	if w.Sealed && !write.Blocked {
		why = cmp.Or(write.Why, "it could change data") + ", and this session sends no write whatever a profile allows"
	}
	return ". It was held because " + view.Safe(why) + "."
}

func (w *Writer) heldReads(reads []record.Write) []string {
	named, unnamed := tallyUp(reads)
	if len(named) == 0 {
		return nil
	}
	var names, remedies []string
	for _, read := range named {
		names = append(names, read.String())
		if len(remedies) < maxRemedies && w.isFirst("read "+read.Write.String()) {
			remedies = append(remedies, "For "+view.Safe(read.Write.String())+", "+readRemedy(read.Write)+".")
		}
	}
	if unnamed > 0 {
		names = append(names, fmt.Sprintf("and %d more", unnamed))
	}
	line := "A likely read was held, so the page may lack its data: " + strings.Join(names, ", ") + "."
	if slices.ContainsFunc(reads, record.Write.IsLikelyRead) && w.isFirst("held reads") {
		line += " Do not take an empty list or a zero for fact. " +
			"The user can send all that is named as a read with THESEUS_READS=named."
	}
	return append([]string{line}, remedies...)
}

func readRemedy(read record.Write) string {
	if read.Blocked {
		return advice.Explain(read.Write)
	}
	return view.Safe(advice.Remedy(read.Write))
}

func (w *Writer) background(writes []record.Write) []string {
	if len(writes) == 0 {
		return nil
	}
	// A request that an explanation goes with is the better example.
	example := writes[max(0, slices.IndexFunc(writes, func(write record.Write) bool {
		return write.Why != "" || write.NearMiss != ""
	}))]
	const format = "Background writes held: %d, such as %s%s"
	return []string{fmt.Sprintf(format, len(writes), view.Safe(example.String()), w.whyHeld(example))}
}

func suspected(requests []record.Write) (lines []string) {
	named, _ := tallyUp(requests)
	for _, request := range named {
		lines = append(lines, "Suspected write: "+request.String()+" reached the server and was answered as writes are, "+
			"so it may have changed data. It is held from now on. Tell the user.")
	}
	return lines
}

func (w *Writer) shadowed() string {
	if w.isFirst("shadow") {
		return "What the page shows comes in part from the shadow: held writes were added to the server's answers. " +
			"The server has none of them, so a pass will be simulated."
	}
	return "The page shows held writes, from the shadow."
}
