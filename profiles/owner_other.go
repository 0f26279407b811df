//go:build !unix

package profiles

import "io/fs"

// checkOwnership passes everything: mode bits say nothing about Windows access lists.
func checkOwnership(string, fs.FileInfo) error { return nil }
