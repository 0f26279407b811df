package main

import (
	"os"
	"path/filepath"
)

// writeOutput writes a file that the user named, and makes its folder if need be.
// It is meant for a repository or a CI system, so others may read it.
func writeOutput(name string, data []byte) error {
	if err := makeFolderFor(name); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o644)
}

func makeFolderFor(file string) error { return os.MkdirAll(filepath.Dir(file), 0o755) }
