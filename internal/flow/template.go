package flow

import (
	"errors"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/text/lazy"
)

// A Piece of a template is either literal Text or the name of a Variable.
type Piece struct{ Text, Variable string }

var (
	dollarsAndBrace = lazy.Compile(`\$+\{`)
	variableName    = lazy.Compile(`^[A-Za-z_][A-Za-z0-9_]*$`)

	errBadVariable = errors.New("write a variable as ${NAME}, with letters, digits and _; " +
		"for the text itself write $${")
)

// Literal returns the template that stands for text and names no variable.
func Literal(text string) string {
	return dollarsAndBrace.ReplaceAllStringFunc(text, func(run string) string { return run[:len(run)-1] + run })
}

// Pieces splits a template. Before a brace, $$ is one dollar sign and a lone $
// starts a variable. What follows a malformed variable is literal.
func Pieces(template string) []Piece {
	pieces, _ := split(template)
	return pieces
}

func split(template string) (pieces []Piece, err error) {
	var text strings.Builder
	for {
		span := dollarsAndBrace.FindStringIndex(template)
		if span == nil {
			break
		}
		dollars := span[1] - span[0] - 1
		text.WriteString(template[:span[0]+dollars/2])
		template = template[span[1]:]
		if dollars%2 == 0 {
			text.WriteString("{")
			continue
		}
		name, rest, closed := strings.Cut(template, "}")
		if !closed || !variableName.MatchString(name) {
			text.WriteString("${")
			err = errBadVariable
			break
		}
		pieces = append(pieces, Piece{Text: text.String()}, Piece{Variable: name})
		text.Reset()
		template = rest
	}
	pieces = append(pieces, Piece{Text: text.String() + template})
	return slices.DeleteFunc(pieces, func(p Piece) bool { return p == Piece{} }), err
}
