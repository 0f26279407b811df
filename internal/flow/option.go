package flow

import (
	"strconv"

	"github.com/theseus/theseus/internal/text/yamldoc"
)

// An optionKind is the type of an option's value, for the JSON Schema.
type optionKind int

const (
	flagOption optionKind = iota
	numberOption
	timeOption
	textOption
	targetOption
	listOption
)

// An option is a key that may stand below a step's action.
type option struct {
	kind optionKind
	read func(*Step, yamldoc.Value)
	// write gives the value as YAML, or "" when the step does not set it.
	write func(Step) string
}

var options = map[string]option{
	"new_tab":   flagIn(func(s *Step) *bool { return &s.NewTab }),
	"double":    flagIn(func(s *Step) *bool { return &s.Double }),
	"right":     flagIn(func(s *Step) *bool { return &s.Right }),
	"full_page": flagIn(func(s *Step) *bool { return &s.FullPage }),
	"x":         numberIn(func(s *Step) **float64 { return &s.X }),
	"y":         numberIn(func(s *Step) **float64 { return &s.Y }),
	"from_x":    numberIn(func(s *Step) **float64 { return &s.X }),
	"from_y":    numberIn(func(s *Step) **float64 { return &s.Y }),
	"to_x":      numberIn(func(s *Step) **float64 { return &s.ToX }),
	"to_y":      numberIn(func(s *Step) **float64 { return &s.ToY }),
	"in":        targetIn(func(s *Step) *Target { return &s.Target }),
	"to":        targetIn(func(s *Step) *Target { return &s.To }),
	"timeout": {
		kind:  timeOption,
		read:  func(s *Step, v yamldoc.Value) { s.Timeout = readDuration(v) },
		write: func(s Step) string { return marshalDuration(s.Timeout) },
	},
	"value": {
		kind:  textOption,
		read:  func(s *Step, v yamldoc.Value) { s.Text = readTemplate(v, maxValueLength) },
		write: func(s Step) string { return scalar(s.Text) },
	},
	"files": {
		kind:  listOption,
		read:  func(s *Step, v yamldoc.Value) { s.Files = readFiles(v) },
		write: func(s Step) string { return list(s.Files) },
	},
}

func flagIn(field func(*Step) *bool) option {
	return option{
		kind: flagOption,
		read: func(s *Step, v yamldoc.Value) { *field(s) = v.Bool() },
		write: func(s Step) string {
			if *field(&s) {
				return "true"
			}
			return ""
		},
	}
}

func numberIn(field func(*Step) **float64) option {
	return option{
		kind: numberOption,
		read: func(s *Step, v yamldoc.Value) { *field(s) = new(v.Float()) },
		write: func(s Step) string {
			if number := *field(&s); number != nil {
				return strconv.FormatFloat(*number, 'f', -1, 64)
			}
			return ""
		},
	}
}

func targetIn(field func(*Step) *Target) option {
	return option{
		kind:  targetOption,
		read:  func(s *Step, v yamldoc.Value) { *field(s) = readTarget(v) },
		write: func(s Step) string { return field(&s).marshal() },
	}
}

func readFiles(v yamldoc.Value) []string {
	var files []string
	for _, item := range readList(v, maxListItems) {
		files = append(files, readFilled(item, maxURLLength))
	}
	if len(files) == 0 {
		v.Problemf("files needs at least one name")
	}
	return files
}
