package flow

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/theseus/theseus/internal/run/redact"
	"github.com/theseus/theseus/internal/text/lazy"
)

// maxNameWords keeps a variable named after a long label readable.
const maxNameWords = 4

// maxDeclared stops a record that is full of gaps from taking minutes. Past it, the gaps stay as text.
const maxDeclared = 2 * MaxSteps

// removed finds the places where a record took text out: a typed value, with its number if it has one,
// or a token, with the parameter or path segment before it.
var removed = lazy.Compile(`\{\{typed(?::(\d+))?\}\}|(?:([\w.-]*)[=/])?(` + redact.Mark + `)\b`)

// Declare adds a variable named after label and returns the template that uses
// it. The name starts with FLOW_, so that a page cannot choose which of the
// environment's own variables a replay would type into it.
func (f *Flow) Declare(label, about string, byDefault *string) string {
	words := strings.FieldsFunc(strings.ToUpper(label), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if len(words) == 0 {
		words = []string{"VALUE"}
	}
	base := "FLOW_" + strings.Join(words[:min(len(words), maxNameWords)], "_")
	declared := f.variablesByName()
	name := base
	for n := 2; declared[name] != nil; n++ {
		name = fmt.Sprintf("%s_%d", base, n)
	}
	f.Variables = append(f.Variables, Variable{Name: name, Default: byDefault, About: about})
	return "${" + name + "}"
}

// Typed gives one variable for all the uses of the value that a record calls {{typed:number}}.
func (f *Flow) Typed(number int, label, about string) string {
	if f.typed == nil {
		f.typed = map[int]string{}
	}
	if f.typed[number] == "" {
		f.typed[number] = f.Declare(removed.ReplaceAllString(label, ""), about, nil)
	}
	return f.typed[number]
}

// FromRecord turns redacted text into a template, with a variable wherever something was taken out.
func (f *Flow) FromRecord(text string) string {
	var template strings.Builder
	for len(f.Variables) <= maxDeclared {
		match := removed.FindStringSubmatchIndex(text)
		if match == nil {
			break
		}
		before := text[:match[0]]
		var variable string
		switch {
		case match[2] >= 0:
			number, _ := strconv.Atoi(text[match[2]:match[3]])
			variable = f.Typed(number, "", "text typed in the run")
		case match[6] >= 0:
			before = text[:match[6]]
			label := "token"
			if match[5] > match[4] {
				label = text[match[4]:match[5]]
			}
			variable = f.Declare(label, "a part of an address, which the run did not keep", nil)
		default:
			variable = f.Declare("part", "some text that the run did not keep", nil)
		}
		// The brace makes Literal double any dollar signs that will stand before the variable's own.
		template.WriteString(strings.TrimSuffix(Literal(before+"{"), "{") + variable)
		text = text[match[1]:]
	}
	return template.String() + Literal(text)
}

func (f *Flow) variablesByName() map[string]*Variable {
	byName := make(map[string]*Variable, len(f.Variables))
	for i, variable := range f.Variables {
		byName[variable.Name] = &f.Variables[i]
	}
	return byName
}
