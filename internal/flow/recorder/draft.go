package recorder

import (
	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/run/redact"
)

// A drafter writes steps as a flow. A flow gets committed, so each typed value and each
// token becomes a variable, also where a control's name or an address repeats it.
type drafter struct {
	flow *flow.Flow
	// variables are those of the steps so far, and templates the way to use each.
	variables []*variable
	templates map[*variable]string
}

func draft(recorded []*step, startURL string) *flow.Flow {
	d := drafter{flow: &flow.Flow{}, templates: map[*variable]string{}}
	origin, rest := d.flow.DeclareOrigin(startURL)
	d.flow.StartURL = origin + d.flow.FromRecord(redact.URL(rest))
	for _, s := range recorded {
		written := s.Step
		written.Target, written.To = d.target(s.on), d.target(s.to)
		if s.Action == flow.Navigate {
			written.Text = d.flow.FromRecord(redact.URL(flow.Relative(s.Text, startURL)))
		}
		if s.variable != nil {
			written.Text = d.template(s.variable)
		}
		d.flow.Steps = append(d.flow.Steps, written)
	}
	return d.flow
}

func (d *drafter) template(v *variable) string {
	if d.templates[v] != "" {
		return d.templates[v]
	}
	d.variables = append(d.variables, v)
	if v.byDefault == nil {
		d.templates[v] = d.flow.Typed(len(d.variables), v.label, "typed into "+v.label)
	} else {
		d.templates[v] = d.flow.Declare(v.label, "chosen in "+v.label, v.byDefault)
	}
	return d.templates[v]
}

func (d *drafter) target(control subject) flow.Target {
	if control.target.IsZero() {
		return flow.Target{}
	}
	var typedBefore redact.Known
	for i, v := range d.variables {
		if v.byDefault == nil && control.Index > v.newestControl {
			typedBefore.AddAs(v.held, i+1)
		}
	}
	target := control.target
	target.Name = d.flow.FromRecord(typedBefore.Text(control.Name))
	return target
}
