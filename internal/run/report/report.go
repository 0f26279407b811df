// Package report turns a run's folder into one HTML file that needs no script and
// loads nothing. [Write] is the way in; report.html beside it is the page.
package report

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"strings"

	"github.com/theseus/theseus/internal/host/atomicfile"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/text/termsafe"
)

// File is the report's name in a run's folder.
const File = "report.html"

var (
	//go:embed report.html
	pageSource string
	//go:embed exploration.html
	explorationSource string
	//go:embed report.css
	styleSource string
)

// Write makes the report of the run in runDir, in that folder, and returns its path.
func Write(runDir string) (path string, err error) {
	run, err := record.Open("", filepath.Join(runDir, record.SummaryFile))
	if err != nil {
		return "", err
	}
	path = filepath.Join(run.Dir, File)
	return path, WriteTo(path, run)
}

// WriteTo makes the report of run at path, readable by its owner alone.
// On failure a file that was there stays as it was.
func WriteTo(path string, run *record.Stored) error {
	content, err := load(run)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(path, 0o600, func(w io.Writer) error { return render(w, content) }); err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	return nil
}

func render(w io.Writer, content *page) error {
	style := withUnixLines(styleSource)
	digest := sha256.Sum256([]byte(style))
	page, err := template.New("report").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(style) }, // our own style sheet
		"policy": func() string {
			return "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'sha256-" +
				base64.StdEncoding.EncodeToString(digest[:]) + "'"
		},
		"picture": content.pictures.take,
		"join":    strings.Join,
	}).Parse(withUnixLines(pageSource + explorationSource))
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	if err := page.Execute(visibleWriter{buffered}, content); err != nil {
		return err
	}
	return buffered.Flush()
}

// withUnixLines undoes a Windows checkout, which would break the style sheet's hash.
func withUnixLines(source string) string {
	return strings.ReplaceAll(source, "\r\n", "\n")
}

// A visibleWriter spells out the characters that HTML escaping leaves alone and
// that could reorder a line or act on a terminal. A template writes each value whole.
type visibleWriter struct{ io.Writer }

func (w visibleWriter) Write(text []byte) (int, error) {
	if !bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return w.Writer.Write(text)
	}
	_, err := io.WriteString(w.Writer, termsafe.Visible(string(text)))
	return len(text), err
}
