package traffic

// Caps on the [Values] of one request. What they leave out makes it [Values.Partial].
const (
	MaxValues     = 1000
	MaxValueBytes = 256 << 10
)

// Values are what a request carries, neither redacted nor masked. They stay in memory: no file and no log may
// hold them.
type Values struct {
	// URL is the whole address.
	URL string `json:"url"`
	// Fields are those of the body and then those of the query, each in the order sent.
	Fields []Field `json:"fields,omitempty"`
	// Partial is true when the request carries more than Fields shows: a file, binary data, or more than the caps.
	Partial bool `json:"partial,omitempty"`
}

// A Field is one value of a request. A name may be repeated, as in a form.
type Field struct {
	// Name is dotted for nested JSON, as in "variables.input.lines.0.sku". It is empty for a body of plain text.
	Name string `json:"name"`
	// Text is a string as it is, other JSON as it is written, and a file's name.
	Text string `json:"text"`
}
