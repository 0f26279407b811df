package session

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// maxItems caps a list in a call: the fields of a fill, or the files of an upload.
	maxItems = 50
	// imageTokens is about what a model pays for a screenshot.
	imageTokens = 1500
	// maxShortText is the limit on an argument that maxLengths does not name, such as a label.
	maxShortText = 500
)

// maxLengths is in characters, by argument name.
var maxLengths = map[string]int{
	"start_url": 2048, "url": 2048, "value": 10_000, "text": 2000, "reason": 2000, "goal": 2000, "success_criterion": 1000, "description": 1000,
}

// checkLengths refuses a call with an argument over its limit, before the call uses a turn.
func checkLengths(call Call) error {
	return checkArgument("", record.ArgsOf(call))
}

func checkArgument(name string, value any) error {
	switch value := value.(type) {
	case string:
		limit, named := maxLengths[name]
		if !named {
			limit = maxShortText
		}
		if length := utf8.RuneCountInString(value); length > limit {
			return failf(wire.FaultTooLarge, "%s has %d characters, and its limit is %d; shorten it", name, length, limit)
		}
		if strings.ContainsRune(value, 0) {
			return failf(wire.FaultInput, "%s holds a NUL character; remove it", name)
		}
	case []any:
		if len(value) > maxItems {
			return failf(wire.FaultTooLarge, "%s has %d items, and its limit is %d; send several calls", name, len(value), maxItems)
		}
		for _, item := range value {
			if err := checkArgument(name, item); err != nil {
				return err
			}
		}
	case map[string]any:
		for name, item := range value {
			if err := checkArgument(name, item); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Session) spend(change func(*Budget)) Budget {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.spent)
	s.run.Spend(s.spent.Turns, s.spent.BrowserTime, s.spent.Tokens)
	return s.spent
}

func (s *Session) spendTurn() error {
	limit, allowed := s.plan.Limits.Turns, false
	s.spend(func(spent *Budget) {
		if allowed = spent.Turns < limit; allowed {
			spent.Turns++
		}
	})
	if allowed {
		return nil
	}
	s.conclude(record.OutcomeTurnLimit, fmt.Sprintf("it reached its limit of %d calls, which THESEUS_MAX_TURNS sets", limit))
	return failf(wire.FaultInput, "no turn is left, so the call was not run")
}

func (s *Session) spendTime(length time.Duration) {
	if limit := s.plan.Limits.BrowserTime; s.spend(func(spent *Budget) { spent.BrowserTime += length }).BrowserTime >= limit {
		s.conclude(record.OutcomeTimeLimit, fmt.Sprintf("it reached its limit of %.0f s of browser time, which THESEUS_MAX_WALL_CLOCK_SEC sets", limit.Seconds()))
	}
}

func (s *Session) spendTokens(count int, withImage bool) {
	if withImage {
		count += imageTokens
	}
	if limit := s.plan.Limits.Tokens; s.spend(func(spent *Budget) { spent.Tokens += count }).Tokens > limit {
		s.conclude(record.OutcomeTokenLimit, fmt.Sprintf("it reached its limit of %d tokens, which THESEUS_MAX_TOKENS sets", limit))
	}
}

func (s *Session) browserTimeLeft() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.plan.Limits.BrowserTime - s.spent.BrowserTime
}

func (s *Session) statusLineLocked() string {
	limits := s.plan.Limits
	line := fmt.Sprintf("[theseus] call %d of %d, %.0f s of browser time left", s.spent.Turns, limits.Turns, max(limits.BrowserTime-s.spent.BrowserTime, 0).Seconds())
	if s.outcome != "" {
		line += "; run ended: " + string(s.outcome)
	}
	return line
}

func (s *Session) describeStatus() string {
	summary := s.run.Summary()
	state := "running"
	if outcome, reason := s.ending(); outcome != "" {
		state = strings.TrimSuffix(fmt.Sprintf("ended (%s): %s", outcome, view.Safe(reason)), ": ")
	}
	refusals := map[string]int{}
	for _, refusal := range summary.Refusals {
		refusals[refusal.Kind] += refusal.Count
	}
	writes := "Writes are live."
	if summary.BlockedWrites != nil && summary.AllowedWrites != nil {
		writes = fmt.Sprintf("Writes: %d blocked, %d allowed.", *summary.BlockedWrites, *summary.AllowedWrites)
	}
	return strings.Join([]string{
		"The session is " + state + ".",
		"Criterion: " + view.Safe(s.options.Criterion),
		"Boundary: " + s.plan.Boundary.String(),
		writes,
		fmt.Sprintf("Boundary violations: %d of %d. Forbidden actions: %d of %d. Tokens: %d of %d.",
			refusals[string(wire.FaultBoundary)], maxStrikes, refusals[string(wire.FaultForbidden)], maxStrikes, summary.Tokens, s.plan.Limits.Tokens),
		"Run folder: " + s.locate(""),
	}, "\n")
}
