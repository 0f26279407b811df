package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A lineFile holds only whole lines of JSON.
type lineFile struct {
	file *os.File
	size int64
}

func createLineFile(path string) (*lineFile, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	return &lineFile{file: file}, nil
}

func (f *lineFile) append(value any) error {
	line, err := encode(value, "")
	if err != nil {
		return err
	}
	if _, err := f.file.WriteAt(line, f.size); err != nil {
		return errors.Join(err, f.file.Truncate(f.size))
	}
	f.size += int64(len(line))
	return nil
}

func (f *lineFile) close() error {
	if f == nil {
		return nil
	}
	return f.file.Close()
}

func encode(value any, indent string) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return buffer.Bytes(), err
}

// summaryRoomBytes of spaces follow an unfinished summary. They hold the disk space
// that the last one needs if the disk is full by then.
const summaryRoomBytes = 8 << 10

func saveSummary(path string, summary Summary) error {
	data, err := encode(summary, "  ")
	if err != nil {
		return err
	}
	padded := data
	if summary.EndedAt.IsZero() {
		padded = pad(data, len(data)+summaryRoomBytes)
	}
	err = replaceFile(path, padded)
	if err != nil && overwriteFile(path, data) != nil {
		return fmt.Errorf("save the summary: %w", withoutFolder(err))
	}
	return nil
}

func pad(data []byte, size int) []byte {
	return append(bytes.Clone(data), bytes.Repeat([]byte{' '}, size-len(data))...)
}

// replaceFile does not wait for the disk as atomicfile does, since it runs at every start and every second.
func replaceFile(path string, data []byte) error {
	next := path + ".next"
	err := os.WriteFile(next, data, 0o600)
	if err == nil {
		err = os.Rename(next, path)
	}
	if err != nil {
		_ = os.Remove(next)
	}
	return err
}

// overwriteFile uses only the space that the file already has.
func overwriteFile(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() < int64(len(data)) {
		return errors.New("the file is too short")
	}
	_, err = file.Write(pad(data, int(info.Size())))
	return err
}

// withoutFolder leaves only the file's name in the disk's errors, which reach agents on other machines.
// It changes err in place, so call it before err is wrapped in more text.
func withoutFolder(err error) error {
	switch err := err.(type) { //nolint:errorlint // this is the walk through the chain
	case *fs.PathError:
		err.Path = filepath.Base(err.Path)
	case *os.LinkError:
		err.Old, err.New = filepath.Base(err.Old), filepath.Base(err.New)
	case interface{ Unwrap() []error }:
		for _, joined := range err.Unwrap() {
			_ = withoutFolder(joined)
		}
	}
	return err
}
