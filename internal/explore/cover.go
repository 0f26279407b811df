package explore

import (
	"context"
	"slices"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/session/tools"
)

var dismissWords = anyOf(`^(close|dismiss|ok|okay|got it|no thanks|not now|reject|decline|accept|allow|agree|` +
	`i (agree|accept|understand))`)

// uncover tries to get a banner or a list of suggestions out of the way of a control.
// It returns the step it took, if that is one a person needs to be told.
func (e *explorer) uncover(ctx context.Context, at scene, covered outline.Control) []Step {
	// What lies on top usually comes last in the page.
	for _, control := range slices.Backward(e.page.usable) {
		isButton := control.Input == "" && control.Href == "" && !control.Submits && control.Index != covered.Index
		dismisses := isButton && dismissWords.MatchString(plainWords(control.Name))
		if dismisses && reasonToAvoid(e.session, e.page, control) == "" {
			at.control = action{verb: actClick, control: control}.step()
			at.steps = then(at.steps, at.control)
			e.note(e.step(ctx, tools.ClickIndex{Index: control.Index}), at)
			return []Step{at.control}
		}
	}
	e.note(e.step(ctx, tools.PressKey{Key: "Escape"}), at)
	return nil
}
