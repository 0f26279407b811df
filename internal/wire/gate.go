package wire

// A Write is a request or socket message that could change data, with its values left out.
type Write struct {
	Method string `json:"method"`
	Host   string `json:"host"`
	Path   string `json:"path"`
	// Sent is true when a rule let the write through to the server.
	Sent bool `json:"sent,omitempty"`
}

// A Failure is a request the gate could not or would not pass on.
type Failure struct {
	// Kind is [FaultEgress] or [FaultNetwork].
	Kind    FaultKind `json:"kind"`
	Host    string    `json:"host"`
	Message string    `json:"message"`
}

// OurPageHeader marks a response the gate made itself. A site cannot set it.
const OurPageHeader = "X-Theseus"

// The values of [OurPageHeader].
const (
	OurPageFaked   = "faked"   // a faked reply to a write, the "Blocked by Theseus" page included
	OurPageFailure = "failure" // the page that explains a [Failure]
)
