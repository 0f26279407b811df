package verdict

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/words"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/text/phrase"
)

// ErrNoPhrase is the error of [ParseCriterion] for a sentence that quotes nothing.
var ErrNoPhrase = errors.New(`it has no quoted phrase; put the text that the page will show in quotes, ` +
	`as in "the page shows 'Order placed'"`)

var errUnclearChoice = errors.New(`it is unclear which phrases are alternatives; ` +
	`write it as in "the page shows 'Saved' or 'Sent', and shows 'Order 12'"`)

// The words of a criterion, outside its quotes.
var (
	// joiners stand between two phrases of a list, or between two statements.
	joiners = words.NewSet(`, ; . / & and or nor but while yet plus`)
	// otherOrs are "or" in other languages. Only one that stands alone between two phrases is understood.
	otherOrs = words.NewSet(`oder ou o oppure eller lub albo nebo veya или або 或 或者 または もしくは か 또는`)
	// asides begin a remark that is not about the phrase, as in "'Done' once the dialog has closed".
	asides = words.NewSet(`after before when once because so since`)
	// denials ask for absence. So do vanishings, where they are said of a phrase.
	denials    = words.NewSet(`not no never neither nor none nothing nowhere without instead rather cannot`)
	vanishings = words.NewSet(`absence away disappear disappears disappeared vanish vanishes vanished
		lack lacks lacking hide hides stop stops stopped omit omits exclude excludes fail fails avoid avoids`)
	// states are vanishings that may describe something else, as in "the closed list shows 'A'".
	states = words.NewSet(`gone absent missing hidden invisible removed cleared dismissed closed free
		deleted erased purged discarded dropped wiped unlisted`)
	// conditions make a phrase count only in some cases, which no criterion can say.
	conditions = words.NewSet(`unless except if otherwise else anything besides different differs zero`)
	// otherVanishings are those of other languages, which are refused as their denials are.
	otherVanishings = words.NewSet(`verschwunden verschwindet weg fehlt disparu disparue disparaît absente desaparece
		desaparecido desapareció desapareceu ausente scompare scomparso sparisce assente verdwenen verdwijnt försvinner
		исчез исчезла исчезло исчезает отсутствует znika zmizí`)
	// showings say that a page has a phrase, and fillers say nothing.
	showings = words.NewSet(`show shows shown showing say says saying display displays displayed displaying contain
		contains containing include includes list lists listed mention mentions see seen appear appears visible
		present read reads found has have`)
	fillers = words.NewSet(`the a an any it its there page screen site text message messages word words phrase label
		error errors banner dialog toast alert heading title button link row item entry spinner warning notice table
		is are be been being was were do does did should must will shall can may to of than on in from at all longer
		more anymore anywhere now also either both we i you user wait until for go goes then that`)
)

var (
	sentenceWord = lazy.Compile(`[\pL\pM\pN]+(?:['’]\pL+)?|[,;./&]`)
	anyOf        = lazy.Compile(`\b(?:one|any|either) of\b`)
	contraction  = lazy.Compile(`n't$|^(?:does|do|did|is|are|was|were|has|have|should|must|ca|wo)nt$`)
	// plainerWords turn signs and idioms into the words that the lists have.
	plainerWords = strings.NewReplacer(
		"other than", "except", "apart from", "except", "!=", " except ", "≠", " except ", "<>", " except ",
		"clear of", "free of", "rid of", "free of", " 0 ", " zero ",
	)
)

// ParseCriterion reads a sentence whose phrases are in quotes. It honours absence ("does not show 'Error'",
// "'Loading' is gone") and alternatives ("'Saved' or 'Sent'"). Other words that deny, or that offer a choice,
// are refused, so that no criterion is taken for its opposite. Errors follow the name of the argument and a colon.
func ParseCriterion(sentence string) (Criterion, error) {
	phrases, around := phrase.Split(sentence)
	if len(phrases) == 0 {
		return nil, ErrNoPhrase
	}
	statements, err := statementsOf(phrases, around)
	if err != nil {
		return nil, err
	}
	var criterion Criterion
	alternatives := 0
	for _, s := range statements {
		clauses, err := s.clauses()
		if err != nil {
			return nil, err
		}
		criterion = append(criterion, clauses...)
		if s.alternative {
			alternatives++
		}
	}
	if alternatives > 0 {
		if alternatives != len(statements)-1 || len(criterion) != len(statements) {
			return nil, errUnclearChoice
		}
		criterion = Criterion{slices.Concat(criterion...)}
	}
	return criterion, criterion.Validate()
}

// Validate refuses a phrase that no page could show.
func (c Criterion) Validate() error {
	for _, text := range c.Phrases() {
		if strings.TrimSpace(level(text)) == "" {
			return errors.New("one of its phrases has no visible character")
		}
	}
	return nil
}

// A statement says one thing of a list of phrases, as "does not show 'A' or 'B'" does.
type statement struct {
	// lead and trail are its words before and after the list, and joins those inside it.
	lead, joins, trail []string
	phrases            []string
	// alternative is true when "or" joins it to the statement before.
	alternative bool
}

// statementsOf takes the phrases and the text around them as [phrase.Split] gives them.
func statementsOf(phrases, around []string) ([]*statement, error) {
	var statements []*statement
	var current *statement
	for i, text := range around {
		said := wordsOf(text)
		first, last := i == 0, i == len(phrases)
		if !first && !last && onlyJoins(said) {
			current.joins = append(current.joins, said...)
			current.phrases = append(current.phrases, phrases[i])
			continue
		}
		var trail, lead []string
		if !last {
			said, lead = cutAfterLastBreak(said)
		}
		if !first {
			trail, said = cutAtFirstBreak(said)
			current.trail = trail
		}
		// What is left speaks of no phrase, and so cannot be checked.
		joinsTwo := !first && !last && onlyJoins(said)
		if !joinsTwo {
			if err := refuseUnchecked(said); err != nil {
				return nil, err
			}
		}
		if last {
			break
		}
		if joinsTwo && slices.Contains(said, "nor") {
			lead = append(lead, "not")
		}
		current = &statement{lead: lead, phrases: []string{phrases[i]}}
		current.alternative = joinsTwo && slices.Contains(said, "or")
		statements = append(statements, current)
	}
	return statements, nil
}

// wordsOf returns the lower-case words and the punctuation that joins, with "doesn't" as "does" and "not".
func wordsOf(text string) []string {
	var said []string
	for _, word := range sentenceWord.FindAllString(plainerWords.Replace(" "+strings.ToLower(level(text))), -1) {
		if contraction.MatchString(word) {
			said = append(said, "does", "not")
		} else {
			said = append(said, strings.TrimSuffix(word, "'s"))
		}
	}
	if len(said) == 1 && otherOrs[said[0]] {
		return []string{"or"}
	}
	return said
}

func onlyJoins(said []string) bool {
	return !slices.ContainsFunc(said, func(word string) bool { return !joiners[word] })
}

func isBreak(word string) bool { return joiners[word] || asides[word] }

func cutAtFirstBreak(said []string) (before, rest []string) {
	at := slices.IndexFunc(said, isBreak)
	if at < 0 {
		return said, nil
	}
	return said[:at], said[at:]
}

func cutAfterLastBreak(said []string) (rest, after []string) {
	at := len(said)
	for at > 0 && !isBreak(said[at-1]) {
		at--
	}
	return said[:at:at], said[at:]
}

// refuseUnchecked refuses a denial, a choice or a condition that has no phrase to go with it.
func refuseUnchecked(said []string) error {
	for _, word := range said {
		if word == "or" || denials[word] || needsOtherWording(word) {
			return unclear(word)
		}
	}
	return nil
}

// needsOtherWording is true for a condition, and for a denial or a choice in another language.
func needsOtherWording(word string) bool {
	if denials[word] {
		return false
	}
	isOr := otherOrs[word] && word != "o" && word != "か" // these two are also an article and a particle
	isDenial := isNegator(word) || nearNegators[word] || otherVanishings[word] || unspacedDenial.MatchString(word)
	return conditions[word] || isOr || isDenial
}

func unclear(word string) error {
	return fmt.Errorf(`it is unclear what %q asks for, and only quoted text is checked; `+
		`write it as in "the page shows 'Saved' or 'Sent', and does not show 'Error'"`, word)
}

func (s *statement) clauses() (Criterion, error) {
	absent, err := s.denies()
	if err != nil {
		return nil, err
	}
	hasAnd := slices.Contains(s.joins, "and") || slices.Contains(s.joins, "&") || slices.Contains(s.joins, "but")
	hasOr := slices.Contains(s.joins, "or") || slices.Contains(s.joins, "/")
	if lead := strings.Join(s.lead, " "); !absent && anyOf.MatchString(lead) {
		hasAnd, hasOr = false, true
	}
	deniedBefore := denialIn(s.lead, len(s.lead)) >= 0
	switch {
	case hasAnd && hasOr:
		return nil, errUnclearChoice
	case absent && hasAnd && deniedBefore: // "no 'Error' and 'Saved'"
		return nil, unclear("and")
	case absent && hasOr && !deniedBefore: // "'A' or 'B' is gone"
		return Criterion{slices.Concat(Lacks(s.phrases...)...)}, nil
	case absent:
		return Lacks(s.phrases...), nil
	case slices.Contains(s.joins, "nor"):
		return nil, unclear("nor")
	case hasOr:
		return Criterion{slices.Concat(Shows(s.phrases...)...)}, nil
	}
	return Shows(s.phrases...), nil
}

// denialIn returns the place of the first word that asks for absence, or -1. The phrases stand before said[listAt].
func denialIn(said []string, listAt int) int {
	for i, word := range said {
		followsArticle := i > 0 && i != listAt && (said[i-1] == "the" || said[i-1] == "a" || said[i-1] == "an")
		leadsToShowing := i < listAt && showings.HasAny(said[i+1:listAt])
		if denials[word] || vanishings[word] || states[word] && !followsArticle && !leadsToShowing {
			return i
		}
	}
	return -1
}

// denies reports whether the statement asks for absence. Then it must hold no word that could mean more,
// as "disabled" does in "'Save' is not disabled".
func (s *statement) denies() (bool, error) {
	said := slices.Concat(s.lead, s.trail)
	if at := slices.IndexFunc(said, needsOtherWording); at >= 0 {
		return false, unclear(said[at])
	}
	at := denialIn(said, len(s.lead))
	if at < 0 {
		return false, nil
	}
	denial := said[at]
	for i, word := range said {
		if i != at && !showings[word] && !fillers[word] {
			return false, unclear(denial)
		}
	}
	// In "shows 'Saved' with no error", what is denied is not the phrase.
	deniedAfter := at >= len(s.lead)
	deniesAThing := denial == "no" && !slices.Contains(s.trail, "longer") || denial == "without" || denial == "instead"
	if deniedAfter && (deniesAThing || showings.HasAny(s.lead)) {
		return false, unclear(denial)
	}
	return true, nil
}
