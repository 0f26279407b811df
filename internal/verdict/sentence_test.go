package verdict

import (
	"errors"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/theseus/theseus/internal/seeded"
)

func TestASentenceIsHonoured(t *testing.T) {
	a, b, c := Term{Phrase: "A"}, Term{Phrase: "B"}, Term{Phrase: "C"}
	noA, noB, noC := Term{"A", true}, Term{"B", true}, Term{"C", true}
	for sentence, want := range map[string]Criterion{
		`the page shows 'A'`:                                   {{a}},
		`the shop's page shows 'A', 'B' and "C"`:               {{a}, {b}, {c}},
		`the item is removed and the page shows 'A'`:           {{a}},
		`the page shows 'A' once the dialog has closed`:        {{a}},
		`the heading 'A' is above a row that says 'B'`:         {{a}, {b}},
		`the closed list shows 'A'`:                            {{a}},
		`the dialog is closed showing 'A'`:                     {{a}},
		`the page shows 'A' in the hidden row`:                 {{a}},
		`the page is missing 'A'`:                              {{noA}},
		`the page is free of 'A'`:                              {{noA}},
		`the page is clear of 'A'`:                             {{noA}},
		`the 'A' row was deleted`:                              {{noA}},
		`'A' is deleted from the list`:                         {{noA}},
		`the page shouldnt show 'A'`:                           {{noA}},
		`the other tab shows 'A' after the row is deleted`:     {{a}},
		`the absence of 'A'`:                                   {{noA}},
		`the page shows 'Not found' `:                          {{{Phrase: "Not found"}}},
		`页面显示'A'即可`:                                            {{a}},
		`a página mostra o texto 'A'`:                          {{a}},
		`the page does not show 'A'`:                           {{noA}},
		`The page doesn’t contain the text 'A'.`:               {{noA}},
		`the page no longer shows 'A'`:                         {{noA}},
		`'A' is no longer visible`:                             {{noA}},
		`wait until the 'A' spinner disappears`:                {{noA}},
		`there is no 'A' message`:                              {{noA}},
		`the page fails to show 'A'`:                           {{noA}},
		`'A' and 'B' are gone`:                                 {{noA}, {noB}},
		`the page does not show 'A' or 'B'`:                    {{noA}, {noB}},
		`the page shows neither 'A' nor 'B'`:                   {{noA}, {noB}},
		`the page shows 'A' but not 'B'`:                       {{a}, {noB}},
		`the page shows 'A' and no 'B'`:                        {{a}, {noB}},
		`the page shows 'A' instead of 'B'`:                    {{a}, {noB}},
		`the page shows 'A' without 'B'`:                       {{a}, {noB}},
		`'A' is gone and the page shows 'B'`:                   {{noA}, {b}},
		`the page does not show 'A' and shows 'B'`:             {{noA}, {b}},
		`the page shows either 'A' or 'B'`:                     {{a, b}},
		`shows 'A', 'B' or 'C'`:                                {{a, b, c}},
		`shows one of 'A', 'B'`:                                {{a, b}},
		`die Seite zeigt 'A' oder 'B'`:                         {{a, b}},
		`the page shows 'A' or the page says 'B'`:              {{a, b}},
		`the page shows 'A' or does not show 'B'`:              {{a, noB}},
		`the page shows 'A' or 'B', and does not show 'C'`:     {{a, b}, {noC}},
		`the page shows 'A'. It must not show 'B' anywhere. `:  {{a}, {noB}},
		`the page does not show 'A', nor does it display 'B' `: {{noA}, {noB}},
	} {
		if got, err := ParseCriterion(sentence); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v; want %v", sentence, got, err, want)
		}
	}
}

func TestAnUnclearSentenceIsRefused(t *testing.T) {
	for _, sentence := range []string{
		`shows 'A' and 'B' or 'C'`,
		`shows 'A' and 'B', or shows 'C'`,
		`shows 'A' or an error`,
		`shows 'A' with no errors`,
		`shows 'A' and no error`,
		`shows 'A' unless it shows 'B'`,
		`shows anything other than 'A'`,
		`shows something other than 'A'`,
		`text != 'A'`,
		`zero 'A' messages`,
		`0 'A' rows`,
		`'A' ist verschwunden`,
		`'A' a disparu`,
		`la página sin 'A'`,
		`no 'A' and 'B'`,
		`shows 'A' and 'B' is gone`,
		`'A' is not disabled`,
		`'A' is not missing`,
		`die Seite zeigt nicht 'A'`,
		`页面不显示'A'`,
		`'A'が表示されない`,
		"shows '\u200b'",
	} {
		if got, err := ParseCriterion(sentence); err == nil || errors.Is(err, ErrNoPhrase) {
			t.Errorf("%s: got %v, %v", sentence, got, err)
		}
	}
	if _, err := ParseCriterion("the order is placed"); !errors.Is(err, ErrNoPhrase) {
		t.Errorf("with no quotes: %v", err)
	}
}

func TestACriterionSurvivesItsSentence(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{"A", "not this", "it's", `a "b"`, "or", "5, 6"})
		clause := rapid.Custom(func(t *rapid.T) Clause {
			if rapid.Bool().Draw(t, "absent") {
				return Clause{{text.Draw(t, "phrase"), true}}
			}
			return rapid.SliceOfN(rapid.Map(text, func(s string) Term { return Term{Phrase: s} }), 1, 3).Draw(t, "terms")
		})
		want := Criterion(rapid.SliceOfN(clause, 1, 4).Draw(t, "clauses"))
		if got, err := ParseCriterion(want.String()); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s came back as %v, %v", want, got, err)
		}
	})
}
