package image

import (
	"bytes"
	"context"
	"crypto/sha256"
	"debug/elf"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"

	"github.com/theseus/theseus/internal/host/docker"
)

const tagBytes = 8

// Name returns the name of this binary's image. Its tag follows from the
// binary's content, so a host never meets the engine of other code.
func Name() (string, error) {
	tag, err := ownTag()
	return repository + ":" + tag, err
}

// connectNamed returns the daemon, and [Name].
func connectNamed(ctx context.Context) (*docker.Client, string, error) {
	name, err := Name()
	if err != nil {
		return nil, "", err
	}
	client, err := docker.Connect(ctx)
	return client, name, err
}

var ownTag = sync.OnceValues(func() (string, error) {
	path, err := ownPath()
	if err != nil {
		return "", fmt.Errorf("find this binary: %w", err)
	}
	return tagOf(path)
})

// ownPath stays right on Linux when an upgrade replaces the file.
func ownPath() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	return os.Executable()
}

// tagOf leans on the hash that Go's linker already made, and reads the whole file only if there is none.
func tagOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("read this binary: %w", err)
	}
	defer file.Close()
	var content io.Reader = file
	if id := buildID(file); len(id) > 0 {
		content = bytes.NewReader(id)
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, content); err != nil {
		return "", fmt.Errorf("read this binary: %w", err)
	}
	return hex.EncodeToString(hash.Sum(nil)[:tagBytes]), nil
}

func buildID(file io.ReaderAt) []byte {
	const (
		minBytes  = 60       // a real id has four hashes; anything shorter was set by hand
		headBytes = 32 << 10 // other formats start their text with it
	)
	var id []byte
	if program, err := elf.NewFile(file); err == nil {
		if note := program.Section(".note.go.buildid"); note != nil {
			id, _ = note.Data()
		}
	} else {
		head := make([]byte, headBytes)
		_, _ = file.ReadAt(head, 0)
		_, rest, _ := bytes.Cut(head, []byte("\xff Go build ID: \""))
		id, _, _ = bytes.Cut(rest, []byte(`"`))
	}
	if len(id) < minBytes {
		return nil
	}
	return id
}
