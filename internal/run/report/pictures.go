package report

import (
	"encoding/base64"
	"html/template"
	"io"
	"net/http"
	"os"
	"path/filepath"
)

const (
	maxPictureBytes = 8 << 20
	// maxPicturesBytes keeps the report of a long run small enough to open and to mail.
	maxPicturesBytes = 16 << 20
)

// An album hands out a run's screenshots until the report is full. The page is
// written from the top, so the verdict and the errors are served first.
type album struct {
	dir  string
	used int
}

// A picture is a screenshot as the page shows it. With no source it is only named.
type picture struct {
	Name   string
	Source template.HTMLAttr
}

// take returns nil for no name.
func (a *album) take(name string) *picture {
	if name == "" {
		return nil
	}
	data := a.read(name)
	kind := http.DetectContentType(data)
	if kind != "image/png" && kind != "image/jpeg" {
		return &picture{Name: name}
	}
	a.used += len(data)
	source := `src="data:` + kind + `;base64,` + base64.StdEncoding.EncodeToString(data) + `"`
	return &picture{Name: name, Source: template.HTMLAttr(source)} // a fixed type and base64
}

// read never leaves the run's folder, which may have come from someone else.
func (a *album) read(name string) []byte {
	room := min(maxPictureBytes, maxPicturesBytes-a.used)
	file, err := os.OpenInRoot(a.dir, filepath.FromSlash(name))
	if err != nil {
		return nil
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(room)+1))
	if err != nil || len(data) > room {
		return nil
	}
	return data
}
