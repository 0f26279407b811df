package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
)

// writeOutput writes a file that the user named, and makes its folder if need be.
// It is meant for a repository or a CI system, so others may read it.
func writeOutput(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o644) // in place, since it may be a pipe or /dev/stdout
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
