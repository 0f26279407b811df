package session

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/wire"
)

// A verdict is the criterion, and what is known that would make meeting it mean less.
type verdict struct {
	phrases                  []wanted
	trueAtStart, startUnseen bool
	// typed and addressed are the text the agent supplied, in fields and in addresses.
	typed, addressed string
	// afterAction is the page as the last action left it.
	afterAction *view.View
}

func newVerdict(criterion string) (verdict, error) {
	phrases := parsePhrases(criterion)
	if len(phrases) == 0 {
		return verdict{}, failf(wire.FaultInput, `success_criterion has no quoted phrase; put the text that the page will show in quotes, as in "the page shows 'Order placed'"`)
	}
	return verdict{phrases: phrases}, nil
}

// A wanted is a phrase to be found in a page's text, whatever its case and white space.
type wanted struct {
	text    string
	pattern *regexp.Regexp
}

func parsePhrases(text string) []wanted {
	var phrases []wanted
	for _, quoted := range phrase.Parse(text) {
		var pattern strings.Builder
		previous := rune(0)
		for _, r := range strings.TrimSpace(level(quoted)) {
			// Spaces may come and go anywhere but inside a word.
			if previous != 0 && !unicode.IsSpace(previous) && (!inSpacedWord(previous) || !inSpacedWord(r)) {
				pattern.WriteString(`\s*`)
			}
			if previous = r; !unicode.IsSpace(r) {
				pattern.WriteString(regexp.QuoteMeta(string(r)))
			}
		}
		if pattern.Len() > 0 {
			phrases = append(phrases, wanted{quoted, regexp.MustCompile("(?i)" + pattern.String())})
		}
	}
	return phrases
}

var plainMarks = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "‐", "-", "–", "-", "—", "-", "−", "-")

// level removes the differences that a reader does not see, or cannot type.
func level(text string) string {
	return plainMarks.Replace(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, norm.NFKC.String(text)))
}

func inSpacedWord(r rune) bool {
	return unicode.IsDigit(r) || unicode.IsUpper(r) || unicode.IsLower(r)
}

// in returns the phrase as levelled text has it, or "". "Saved" is not in "Unsaved", nor "Total 12" in "Total 120".
func (w wanted) in(text string) string {
	for _, at := range w.pattern.FindAllStringIndex(text, -1) {
		found := text[at[0]:at[1]]
		before, _ := utf8.DecodeLastRuneInString(text[:at[0]])
		first, _ := utf8.DecodeRuneInString(found)
		last, _ := utf8.DecodeLastRuneInString(found)
		after, _ := utf8.DecodeRuneInString(text[at[1]:])
		startsMidWord := unicode.IsLetter(before) && unicode.IsLower(first) && inSpacedWord(before) || unicode.IsUpper(before) && unicode.IsUpper(first)
		if !startsMidWord && (!unicode.IsDigit(before) || !unicode.IsDigit(first)) && (!unicode.IsDigit(last) || !unicode.IsDigit(after)) {
			return found
		}
	}
	return ""
}

// lacking returns the phrases that text does not show, or with present those it does.
func lacking(phrases []wanted, text string, present bool) []string {
	text = level(text)
	var found []string
	for _, w := range phrases {
		if (w.in(text) != "") == present {
			found = append(found, view.Quote(w.text, maxShortText))
		}
	}
	return found
}

// judgeStart notes whether the start page meets the criterion. Behind a dialog it cannot be seen until that is answered.
func (s *Session) judgeStart(ctx context.Context) {
	v := &s.verdict
	if len(v.phrases) == 0 {
		return
	}
	text, err := s.visibleText(ctx)
	v.startUnseen = wire.KindOf(err) == wire.FaultDialog
	if v.trueAtStart = err == nil && len(lacking(v.phrases, text, false)) == 0; v.trueAtStart {
		s.news.add("The criterion is met already, so a pass will carry the caveat true_at_start.")
	}
}

// supply notes text that the agent typed. Pieces are joined, as a page may join them.
func (v *verdict) supply(text string) {
	v.typed += strings.Join(strings.Fields(level(text)), "")
}

func (v *verdict) supplyAddress(address string) {
	if decoded, err := url.QueryUnescape(address); err == nil {
		address = decoded
	}
	v.addressed += "\n" + strings.Join(strings.Fields(level(address)), "")
}

// echoes reports whether the agent supplied a phrase that the page shows. An address must have it
// letter for letter, so that opening /checkout does not taint the heading "Checkout".
func (v *verdict) echoes(text string) bool {
	text = level(text)
	return slices.ContainsFunc(v.phrases, func(w wanted) bool {
		shown := strings.Join(strings.Fields(w.in(text)), "")
		return strings.Contains(strings.ToLower(v.typed), strings.ToLower(shown)) || strings.Contains(v.addressed, shown)
	})
}

func (s *Session) visibleText(ctx context.Context) (string, error) {
	text, err := wire.Visible.Call(ctx, s.link, wire.None{})
	return s.mask(text), err
}

func (AssertState) perform(ctx context.Context, s *Session, r *reply) error {
	v := &s.verdict
	if len(v.phrases) == 0 {
		return failf(wire.FaultInput, "this session has no criterion")
	}
	text, err := s.visibleText(ctx)
	if err != nil {
		return err
	}
	if missing := lacking(v.phrases, text, false); len(missing) > 0 {
		return failf(wire.FaultTarget, "not met: the page does not show %s; the run goes on, so keep working, use wait_for, or give_up", strings.Join(missing, " or "))
	}
	var caveats []record.Caveat
	if s.followedFakedWrite() {
		caveats = append(caveats, record.CaveatSimulated)
	}
	if v.echoes(text) {
		caveats = append(caveats, record.CaveatEchoed)
	}
	if v.trueAtStart {
		caveats = append(caveats, record.CaveatTrueAtStart)
	}
	s.conclude(record.OutcomePassed, "", caveats...)
	r.headline = "Passed: the page shows " + strings.Join(lacking(v.phrases, text, true), " and ") + "."
	for _, caveat := range caveats {
		r.headline += fmt.Sprintf("\n%sCaveat, %s: %s.", view.News, caveat, caveat.Explain())
	}
	return nil
}

// followedFakedWrite also counts a write that came long after the last action, if the criterion was not met before it.
func (s *Session) followedFakedWrite() bool {
	s.news.mu.Lock()
	faked, fakedLate := s.news.writes.faked, s.news.writes.fakedLate
	s.news.mu.Unlock()
	before := s.verdict.afterAction
	return faked || fakedLate && (before == nil || len(lacking(s.verdict.phrases, before.Text(), false)) > 0)
}

//nolint:unparam // a performer returns an error
func (c GiveUp) perform(_ context.Context, s *Session, r *reply) error {
	s.conclude(record.OutcomeGaveUp, c.Reason)
	r.headline = "The run has ended as failed; session_end gives its summary."
	return nil
}

//nolint:unparam // a performer returns an error
func (Note) perform(_ context.Context, _ *Session, r *reply) error {
	r.headline = "Noted."
	return nil
}
