package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/theseus/theseus/internal/text/cut"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/wire"
)

// The limits on what a page can put on the user's disk.
const (
	maxRunDownloadBytes = 500 << 20
	maxDownloads        = 100
	maxNameBytes        = 100
	maxExtensionBytes   = 12
)

type downloadUse struct {
	count int
	bytes int64
}

// SaveScreenshot stores an "image/png" or "image/jpeg", and returns its name relative to the folder.
func (r *Run) SaveScreenshot(image []byte, mimeType string) (string, error) {
	extension := "png"
	if mimeType == "image/jpeg" {
		extension = "jpg"
	}
	r.mu.Lock()
	r.screenshots++
	name := fmt.Sprintf("%s/%03d.%s", screenshotsDir, r.screenshots, extension)
	r.mu.Unlock()
	if _, err := r.SaveFile(name, bytes.NewReader(image), int64(len(image))); err != nil {
		return "", err
	}
	return name, nil
}

// SaveDownload stores body under a safe, unused form of the name the page suggested,
// and returns that relative to the folder. A download over a limit is not kept.
func (r *Run) SaveDownload(suggested string, body io.Reader) (name string, size int64, err error) {
	// The largest size is reserved first, so that downloads side by side keep to the total.
	var limit int64
	err = r.whileOpen(func() error {
		limit = min(wire.MaxDownloadBytes, maxRunDownloadBytes-r.downloads.bytes)
		if r.downloads.count >= maxDownloads || limit <= 0 {
			return fmt.Errorf("a run keeps at most %d downloads and %d MB", maxDownloads, maxRunDownloadBytes>>20)
		}
		r.downloads.count++
		r.downloads.bytes += limit
		return nil
	})
	if err != nil {
		return "", 0, err
	}
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.downloads.bytes -= limit - size
	}()
	stem, extension := safeName(suggested)
	name = path.Join(downloadsDir, stem+extension)
	for n := 2; ; n++ {
		size, err = r.SaveFile(name, body, limit)
		if !errors.Is(err, fs.ErrExist) {
			return name, size, err
		}
		name = path.Join(downloadsDir, fmt.Sprintf("%s-%d%s", stem, n, extension))
	}
}

// SaveFile stores at most limit bytes as a new file of the run, such as trace.zip.
// On failure it leaves nothing behind. It also works after [Run.Finish].
func (r *Run) SaveFile(name string, body io.Reader, limit int64) (_ int64, err error) {
	defer func() { err = withoutFolder(err) }()
	if !filepath.IsLocal(name) {
		return 0, fmt.Errorf("save %q: the name leads out of the run's folder", name)
	}
	target := filepath.Join(r.dir, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return 0, err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(file, io.LimitReader(body, limit+1))
	if err == nil && size > limit {
		err = fmt.Errorf("it is over the limit of %d MB", limit>>20)
	}
	err = errors.Join(err, file.Close())
	if err != nil {
		_ = os.Remove(target)
		return 0, fmt.Errorf("save %s: %w", name, withoutFolder(err))
	}
	return size, nil
}

var windowsDevice = lazy.Compile(`(?i)^(?:con|prn|aux|nul|(?:com|lpt)\d)(?:$|\.)`)

// safeName gives a name that is plain on every system: no folders, no leading dot or dash.
func safeName(suggested string) (stem, extension string) {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, suggested[strings.LastIndexAny(suggested, `/\`)+1:])
	name = strings.Trim(name, ".-_")
	extension = path.Ext(name)
	if len(extension) > maxExtensionBytes {
		extension = ""
	}
	stem = strings.TrimSuffix(name, extension)
	stem = strings.TrimRight(cut.Bytes(stem, maxNameBytes), ".")
	switch {
	case stem == "":
		stem = "download"
	case windowsDevice.MatchString(stem):
		stem = "download-" + stem
	}
	return stem, extension
}
