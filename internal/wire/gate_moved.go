package wire

import "github.com/theseus/theseus/internal/guard/traffic"

// Write has moved to package traffic.
type Write = traffic.Write

// WriteKind has moved to package traffic.
type WriteKind = traffic.Kind

// These have moved to package traffic.
const (
	WriteRequest  = traffic.Request
	WriteDocument = traffic.Document
	WriteSocket   = traffic.Socket
	WriteReport   = traffic.Report
	MaxNames      = traffic.MaxNames
)

// MaxListedWrites is how many writes a run lists. Later ones are only counted.
const MaxListedWrites = 5000
