package verdict

import (
	"slices"
	"strings"
	"unicode"

	"github.com/theseus/theseus/internal/guard/words"
	"github.com/theseus/theseus/internal/text/lazy"
)

const (
	// negatorReach is how many words may lie between a negator and the phrase that it denies.
	negatorReach = 7
	// clauseBytes is as much as is looked at on each side of a phrase.
	clauseBytes = 160
)

// The words by which a page denies something. Those of other languages are the ones that mean nothing else
// in English.
var (
	negators = words.NewSet(`not no non never neither nor none nothing nobody cannot unable without
		nicht nichts kein keine keinen keiner keinem keines nie niemals ohne pas jamais aucun aucune impossible
		nunca ningún ninguna ninguno não nao nenhum nenhuma nessun nessuna nessuno senza niet geen nooit zonder
		inte ej ikke ingen inga inget ei nem nelze není nebyl nebyla nebylo nebyly değil
		tidak belum không chưa не нет ни без немає
		δεν μη όχι לא אין لا لم لن ليس غير नहीं 안 못`)
	// nearNegators deny only what is next to them, as in "without delay it was sent".
	nearNegators = words.NewSet(`without non sin sans sem utan uden bez`)
	// verbNegators deny when a verb such as those of otherAuxiliaries follows. "Nu" is also "now" in Dutch and Swedish.
	verbNegators     = words.NewSet(`non nu`)
	otherAuxiliaries = words.NewSet(`è sono ha hanno abbiamo si può viene risulta ancora a s au este poate`)
	// portuguese words show that "no" means "in the".
	portuguese = words.NewSet(`com foi foram sucesso em um uma seu sua`)
	// failures deny what follows them with "to", as in "failed to save", and what they directly follow.
	failures = words.NewSet(`fail fails failed failure unsuccessful unsuccessfully fehlgeschlagen échoué`)
	// turns end the reach of a negator, as in "no payment is due and your order is placed".
	turns = words.NewSet(`and but however although though so because since due as while when if unless until then
		aber sondern und mais et pero y ma maar но и а`)
	// auxiliaries may stand between a phrase and the negator that follows it.
	auxiliaries = words.NewSet(`is are was were has have had can could will would do does did be been still yet
		ist sind wurde wurden konnte kann hat noch est a n'a n'est ne se ha fue foi è is werd`)
	// laterNegators deny the phrase that they follow. "No" and "without" begin something new there.
	laterNegators = words.NewSet(`not never cannot nicht pas jamais não niet inte ikke değil не नहीं`)
	// idioms are the words after which a negator denies nothing: "not only", "no worries", "not you?".
	idioms = words.NewSet(`only just forget worry worries problem nur you`)
)

var (
	// clauseEnd is punctuation that ends the reach of a negator. That inside a number or a word does not.
	clauseEnd = lazy.Compile(`[.,:](?:\s|$)|[!?;()\[\]|•·。、]|\s-\s|[,:]\PN|[\n\r]\s*[\p{Lu}\p{Lo}\pN]`)
	pageWord  = lazy.Compile(`[\pL\pM\pN]+(?:'\pL+|(?:[.,]\pN+)+)?`)
	// unfinishedLine is one whose sentence must go on in the next, whatever letter that begins with.
	// A "no" that a mere gap follows is an answer of its own, as on a radio button.
	unfinishedLine = lazy.Compile(`(?i)(\b(?:not|never|be|been)|n't) *[\n\r]\s*|^\s*(no) *\r\s*`)
	// noPartOfClause is an interjection, or a name that may hold a negator: "Not found" in quotes, or No-Show.
	noPartOfClause = lazy.Compile(`(?i), (?:however|unfortunately|alas|in fact|therefore),|"[^"]*"|\bno-\pL+`)
	// itsNumber may stand between a thing and what is said of it: "order #12 was not placed", "payment of $5 failed".
	itsNumber = lazy.Compile(`(?i)^ (?:#|no\.? |of |for )\p{Sc}?\pN(?:[\pN.,]*\pN)?`)
	// answeredNo follows a label, as in "Paid: no".
	answeredNo = lazy.Compile(`(?i)^\s*[:?=-]\s*(?:no|false|never|none|not yet|failed|nein|non|não|nee|нет|否|いいえ)` +
		`\s*(?:$|[.,;!\n\r])`)
	negatingPrefix = lazy.Compile(`(?i)(?:^|\PL)(?:non|un|in|dis|de|anti|not|no|nicht)-$`)
	negatingSuffix = lazy.Compile(`(?i)^-(?:free|less)\b`)

	// Chinese puts its negator before the verb. Japanese and Korean put theirs after.
	unspacedBefore = lazy.Compile(`(?:[不未没沒無无非]|没有|沒有|尚未|未能|不能|无法|無法)[被能会會是曾]?$|` +
		`(?:没有|沒有|未能|不能|无法|無法|尚未)\p{Han}{1,4}$|` +
		`(?:ไม่|ไม่ได้|ไม่สามารถ)$|(?:^|\PL)[미불]$`)
	unspacedAfter = lazy.Compile(`^\p{Hiragana}{0,8}(?:ません|ない|なかっ|ず)|^[にがはを]?(?:失敗|失败|不可|未完了)|` +
		`^(?:不成功|未成功|不了|ไม่สำเร็จ)|^\p{Hangul}{0,4} ?(?:않|못|실패|안 ?[됨되됐]|수 없)`)
	// unspacedDenial finds a negator anywhere in such text.
	unspacedDenial = lazy.Compile(`[不未没沒無无]|ない|ません|消え|消失|사라|않|없|ไม่`)
)

// isNegated reports whether the phrase's own sentence denies it, as "could not be saved" does "saved".
func (p place) isNegated() bool {
	before := level(p.before[max(0, len(p.before)-clauseBytes):])
	after := level(p.after[:min(len(p.after), clauseBytes)])
	if slices.ContainsFunc(wordsIn(p.found), isNegator) {
		return false // many languages deny twice, as in "no hay ningún pedido"
	}
	if negatingPrefix.MatchString(before) || unspacedBefore.MatchString(before) {
		return true
	}
	if negatingSuffix.MatchString(after) || answeredNo.MatchString(after) || unspacedAfter.MatchString(after) {
		return true
	}
	return deniesWhatFollows(clauseBefore(before, p.found), p.found) || deniesWhatCameBefore(clauseAfter(after))
}

func wordsIn(text string) []string { return pageWord.FindAllString(strings.ToLower(text), -1) }

func isNegator(word string) bool {
	return negators[word] || strings.HasSuffix(word, "n't") || strings.HasPrefix(word, "n'")
}

// clauseBefore returns the words of the phrase's clause that come before it.
func clauseBefore(before, found string) []string {
	before = unfinishedLine.ReplaceAllString(before, "$1$2 ")
	before = noPartOfClause.ReplaceAllString(before, " ")
	start := 0
	for _, end := range clauseEnd.FindAllStringIndex(before+string(firstRune(found)), -1) {
		start = end[0] + 1
	}
	return wordsIn(before[min(start, len(before)):])
}

func clauseAfter(after string) []string {
	after = itsNumber.ReplaceAllString(after, "")
	if end := clauseEnd.FindStringIndex(after); end != nil {
		after = after[:end[0]]
	}
	return wordsIn(after)
}

// deniesWhatFollows takes the words that lead up to a phrase.
func deniesWhatFollows(lead []string, found string) bool {
	said := slices.Concat(lead, wordsIn(found), []string{""})
	for i := len(lead) - 1; i >= 0 && i >= len(lead)-1-negatorReach; i-- {
		word, next := said[i], said[i+1]
		switch {
		case turns[word]:
			return false
		case word == "no" && unicode.IsDigit(firstRune(next)), idioms[next]: // "order no 12"
		case word == "no" && portuguese.HasAny(said):
		case verbNegators[word] && otherAuxiliaries[next], countsNone(lead[i:], found):
			return true
		case nearNegators[word], isAdvice(lead[:i+1]): // "do not share your code 1234" denies no code
			if len(lead)-i <= 2 {
				return true
			}
		case isNegator(word), next == "to" && (failures[word] || word == "yet"):
			return true
		}
	}
	return false
}

// countsNone reports whether a phrase is what is counted in words such as "0 records were".
func countsNone(counting []string, found string) bool {
	const maxWords = 3
	isZero := counting[0] == "0" || counting[0] == "zero"
	hasOtherNumber := strings.ContainsFunc(strings.Join(counting[1:], "")+found, unicode.IsDigit)
	return isZero && len(counting) <= maxWords && !hasOtherNumber && !failures.HasAny(counting)
}

// isAdvice reports whether a clause's first words tell the reader what not to do.
func isAdvice(opening []string) bool {
	said := strings.TrimPrefix(strings.Join(opening, " "), "please ")
	return said == "do not" || said == "don't"
}

// deniesWhatCameBefore takes the words that follow a phrase, as in "could not be loaded".
func deniesWhatCameBefore(trail []string) bool {
	for i, word := range trail {
		noLonger := word == "no" && i+1 < len(trail) && trail[i+1] == "longer"
		switch {
		case laterNegators[word], failures[word], noLonger, strings.HasSuffix(word, "n't"):
			return i+1 == len(trail) || !idioms[trail[i+1]]
		case !auxiliaries[word]:
			return false
		}
	}
	return false
}
