package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"github.com/theseus/theseus/internal/text/termsafe"
)

// writeOutput writes a file that the user named, and makes its folder if need be.
// It is meant for a repository or a CI system, so others may read it.
func writeOutput(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o644) // in place, since it may be a pipe or /dev/stdout
}

// printJSON prints a value in a form that is safe in a terminal and in a CI log.
func printJSON(w io.Writer, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	_, err = w.Write(append(termsafe.JSON(data), '\n'))
	return err
}
