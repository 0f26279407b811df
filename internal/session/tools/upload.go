package tools

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/wire"
)

// Upload gives files from the upload folder to a file input.
type Upload struct {
	Index int      `json:"index"`
	Files []string `json:"files"`
}

func (Upload) Tool() string { return "upload" }

func (c Upload) run(ctx context.Context, k *Kit, r *Reply) error {
	files, err := readUploads(k.UploadDir, c.Files)
	if err != nil {
		return err
	}
	for _, file := range files {
		k.Judge.SeeTyped(file.Name)
	}
	_, err = k.act(ctx, r, "Gave the files to", wire.Action{Kind: wire.ActUpload, Index: c.Index, Files: files})
	return err
}

// readUploads reads files inside dir and nowhere else, wherever a link or ".." in a name may lead.
func readUploads(dir string, names []string) ([]wire.File, error) {
	if dir == "" {
		return nil, badInput("uploads are off; the user can set THESEUS_UPLOAD_DIR to the one folder that they may read")
	}
	if len(names) == 0 {
		return nil, badInput("files is empty; name at least one file in THESEUS_UPLOAD_DIR")
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, badInput("THESEUS_UPLOAD_DIR is not a folder that can be read; the user can correct it")
	}
	defer root.Close()
	var files []wire.File
	room := int64(wire.MaxUploadBytes)
	for _, name := range names {
		data, err := readInside(root, name, room)
		if err != nil {
			return nil, err
		}
		files = append(files, wire.File{Name: filepath.Base(name), Data: data})
		room -= int64(len(data))
	}
	return files, nil
}

func readInside(root *os.Root, name string, room int64) ([]byte, error) {
	relative := name
	if dir, err := filepath.Abs(root.Name()); err == nil && filepath.IsAbs(name) {
		relative, _ = filepath.Rel(dir, name) // with none, the empty name fails below
	}
	// One message for every cause, so that it tells nothing of what lies outside.
	const format = "%s is not a readable file inside THESEUS_UPLOAD_DIR; upload reads nothing outside that folder"
	unreadable := badInput(format, quote(name))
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
		const format = "the files of one upload may have %d MB in all"
		return nil, result.Errorf(wire.FaultTooLarge, format, wire.MaxUploadBytes>>20)
	}
	return data, nil
}
