// Package oci writes layers and image archives whose bytes depend on their
// content alone: no clock, owner or umask reaches them.
package oci

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/opencontainers/go-digest"
)

// Epoch is the time of every file and image.
var Epoch = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// A File is an entry of a layer. It holds the file at Source, or else Data.
type File struct {
	Source string
	Data   []byte
	Mode   int64 // zero means 0644
	Dir    bool
}

// Files maps absolute paths to entries. Their parent folders are implied.
type Files map[string]File

// WriteTar writes the files in the order of their names.
func (files Files) WriteTar(w io.Writer) error {
	all := maps.Clone(files)
	for name := range files {
		for dir := path.Dir(name); dir != "/" && dir != "."; dir = path.Dir(dir) {
			if _, listed := all[dir]; !listed {
				all[dir] = File{Dir: true, Mode: 0o755}
			}
		}
	}
	archive := tar.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if err := all[name].write(archive, strings.TrimPrefix(name, "/")); err != nil {
			return fmt.Errorf("pack %s: %w", name, err)
		}
	}
	return archive.Close()
}

func (f File) write(archive *tar.Writer, name string) error {
	header := &tar.Header{Name: name, Mode: f.Mode, Size: int64(len(f.Data)), ModTime: Epoch}
	if f.Mode == 0 {
		header.Mode = 0o644
	}
	var content io.Reader = bytes.NewReader(f.Data)
	if f.Dir {
		header.Name, header.Typeflag = name+"/", tar.TypeDir
	} else if f.Source != "" {
		source, err := os.Open(f.Source)
		if err != nil {
			return err
		}
		defer source.Close()
		info, err := source.Stat()
		if err != nil {
			return err
		}
		content, header.Size = source, info.Size()
	}
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err := io.Copy(archive, content)
	return err
}

// A Layer is an uncompressed tar file.
type Layer struct {
	Digest digest.Digest
	Size   int64
	Path   string // empty if only the daemon has it
}

// Spool keeps what write produces as a layer in dir.
func Spool(dir string, write func(io.Writer) error) (Layer, error) {
	file, err := os.CreateTemp(dir, "layer")
	if err != nil {
		return Layer{}, err
	}
	defer file.Close()
	digester := digest.SHA256.Digester()
	if err := write(io.MultiWriter(file, digester.Hash())); err != nil {
		return Layer{}, err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	return Layer{Digest: digester.Digest(), Size: size, Path: file.Name()}, err
}
