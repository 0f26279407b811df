package secrets

import (
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/text/textfile"
)

// pipePatience leaves a person time to unlock a password manager, within the minute that clients allow a call.
const pipePatience = 30 * time.Second

// pipes has a *pipeReading for each path. A pipe such as <(op read …) gives its text
// only once, and every session of the process needs it.
var pipes sync.Map

type pipeReading struct {
	done chan struct{}
	data []byte
	err  error
}

// readFileOrPipe reads a file afresh at each call, and a named pipe once.
func readFileOrPipe(path string, patience time.Duration) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return textfile.Read(path, maxFileBytes)
	}
	stored, begun := pipes.LoadOrStore(path, &pipeReading{done: make(chan struct{})})
	reading := stored.(*pipeReading)
	if !begun {
		go func() {
			defer close(reading.done)
			reading.data, reading.err = textfile.ReadAny(path, maxFileBytes)
		}()
	}
	select {
	case <-reading.done:
		return reading.data, reading.err
	case <-time.After(patience):
		return nil, fmt.Errorf("the pipe %s was not written and closed within %v\n"+
			"hint: start or unlock the program that writes it, and try again", path, patience)
	}
}
