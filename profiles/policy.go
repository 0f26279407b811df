package profiles

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Policy is all the gate needs to judge requests. The zero value holds every write.
type Policy struct {
	// Live sends every write, and LiveOrigins the writes to those origins.
	Live        bool     `json:"live,omitempty"`
	LiveOrigins []Origin `json:"live_origins,omitempty"`
	// Wary also holds the GETs that the rule is unsure of, for a run that opens links nobody chose.
	Wary bool `json:"wary,omitempty"`
	// Allow sends the writes that match.
	Allow []Allowance `json:"allow,omitempty"`
	// Block holds the requests that match, reads too, whatever else allows them.
	Block []Pattern `json:"block,omitempty"`
	// GraphQL are the endpoints whose queries are sent and whose mutations are held.
	GraphQL []Pattern `json:"graphql,omitempty"`
	// Replies replace the faked answer; the first that matches is used.
	Replies []Reply `json:"replies,omitempty"`
	Egress  Egress  `json:"egress,omitzero"`
	// RecordFields are the only fields whose values a record may hold.
	RecordFields []string `json:"record_fields,omitempty"`
}

// An Allowance picks out requests by URL and, optionally, by method and by the
// fields of their query and body. A field that is repeated or contradicted does not match.
type Allowance struct {
	URL Pattern `json:"url"`
	// Methods is empty for any method.
	Methods []string `json:"methods,omitempty"`
	// Fields must have exactly these values.
	Fields map[string]string `json:"fields,omitempty"`
	// Present must be there with any value, and Absent must not be there.
	Present []string `json:"present,omitempty"`
	Absent  []string `json:"absent,omitempty"`
}

func (a Allowance) namesFields() bool { return len(a.Fields)+len(a.Present)+len(a.Absent) > 0 }

// String describes the requests that match, for a message.
func (a Allowance) String() string {
	var conditions []string
	for _, name := range slices.Sorted(maps.Keys(a.Fields)) {
		conditions = append(conditions, fmt.Sprintf("%s=%s", name, a.Fields[name]))
	}
	conditions = append(conditions, a.Present...)
	for _, name := range a.Absent {
		conditions = append(conditions, "no "+name)
	}
	text := strings.TrimSpace(strings.Join(a.Methods, "/") + " " + a.URL.String())
	if len(conditions) > 0 {
		text += " with " + strings.Join(conditions, " and ")
	}
	return text
}

// A Reply is the faked answer to the held requests that match.
type Reply struct {
	To     Allowance `json:"to"`
	Status int       `json:"status"`
	Type   string    `json:"type"`
	Body   string    `json:"body,omitempty"`
	// Location goes with a redirect status.
	Location string `json:"location,omitempty"`
}
