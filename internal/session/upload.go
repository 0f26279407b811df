package session

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/wire"
)

func (c Upload) perform(ctx context.Context, s *Session, r *reply) error {
	files, err := readUploads(s.options.Settings.UploadDir, c.Files)
	if err != nil {
		return err
	}
	for _, file := range files {
		s.verdict.supply(file.Name)
	}
	_, err = s.act(ctx, r, "Gave the files to", wire.Action{Kind: wire.ActUpload, Index: c.Index, Files: files})
	return err
}

// readUploads reads files inside dir and nowhere else, wherever a link or ".." in a name may lead.
func readUploads(dir string, names []string) ([]wire.File, error) {
	if dir == "" {
		return nil, failf(wire.FaultInput, "uploads are off; the user can set THESEUS_UPLOAD_DIR to the one folder that upload may read")
	}
	if len(names) == 0 {
		return nil, failf(wire.FaultInput, "files is empty; name at least one file in THESEUS_UPLOAD_DIR")
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, failf(wire.FaultInput, "THESEUS_UPLOAD_DIR is not a folder that can be read; the user can correct it")
	}
	defer root.Close()
	var files []wire.File
	room := int64(wire.MaxUploadBytes)
	for _, name := range names {
		data, err := readInside(root, name, room)
		if err != nil {
			return nil, err
		}
		files, room = append(files, wire.File{Name: filepath.Base(name), Data: data}), room-int64(len(data))
	}
	return files, nil
}

func readInside(root *os.Root, name string, room int64) ([]byte, error) {
	relative := name
	if dir, err := filepath.Abs(root.Name()); err == nil && filepath.IsAbs(name) {
		relative, _ = filepath.Rel(dir, name) // with none, the empty name fails below
	}
	// One message for every cause, so that it tells nothing of what lies outside.
	unreadable := failf(wire.FaultInput, "%s is not a readable file inside THESEUS_UPLOAD_DIR; upload reads nothing outside that folder", view.Quote(name, maxShortText))
	if info, err := root.Stat(relative); err != nil || !info.Mode().IsRegular() { // opening a pipe would hang
		return nil, unreadable
	}
	file, err := root.Open(relative)
	if err != nil {
		return nil, unreadable
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, room+1))
	if err != nil {
		return nil, unreadable
	}
	if int64(len(data)) > room {
		return nil, failf(wire.FaultTooLarge, "the files of one upload may have %d MB in all", wire.MaxUploadBytes>>20)
	}
	return data, nil
}
