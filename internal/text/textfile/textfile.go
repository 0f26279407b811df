// Package textfile reads a small text file that a person may have saved with
// any editor. Its errors name the file and never quote it.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a regular file of at most limit bytes. A byte order mark is
// removed, and text that it marks as UTF-16 becomes UTF-8.
func Read(path string, limit int64) ([]byte, error) {
	// Checked before opening: opening a named pipe would wait for a writer.
	info, err := os.Stat(path)
	if err != nil {
		return nil, describe(path, err)
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return ReadAny(path, limit)
}

// ReadAny is [Read] for a name given on the command line, which may be a pipe.
func ReadAny(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, describe(path, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, describe(path, err)
	}
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %s", path, size(limit))
	}
	return Decode(data), nil
}

// Decode removes a byte order mark, and turns text that it marks as UTF-16 into UTF-8.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // what is not valid becomes U+FFFD
	return text
}

func describe(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("read %s: %w", path, err)
}

func size(bytes int64) string {
	if bytes >= 1<<20 {
		return fmt.Sprintf("%d MB", bytes>>20)
	}
	return fmt.Sprintf("%d KB", bytes>>10)
}
