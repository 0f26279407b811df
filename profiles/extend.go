package profiles

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/host/atomicfile"
	"github.com/theseus/theseus/internal/text/yamldoc"
)

// An Addition is what a person's answer adds to a profile.
type Addition struct {
	// Reads and Allow are entries for those keys.
	Reads, Allow []policy.Allowance
	NamedReads   bool
}

// Extend adds to the profile of origin in dir, or makes one, and returns the file's name. Comments and layout
// are kept, and so is what other processes add at the same time. On an error the file stays as it was.
func Extend(dir string, origin weburl.Origin, add Addition) (string, error) {
	for _, entry := range slices.Concat(add.Reads, add.Allow) {
		// Entries come from the sandbox, which may ask for more than the person was shown.
		if strings.Contains(entry.URL.String(), "*") {
			return "", errors.New("an entry with a wildcard is not added to a profile")
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("make the profiles directory: %w", err)
	}
	unlock, err := atomicfile.LockDir(dir)
	if err != nil {
		return "", fmt.Errorf("lock the profiles directory: %w", err)
	}
	defer unlock()

	target, err := openTarget(dir, origin)
	if err != nil {
		return "", err
	}
	text, err := extended(target.text, add)
	if err == nil {
		err = atomicfile.Write(target.path, target.mode, func(w io.Writer) error {
			_, err := w.Write(text)
			return err
		})
	}
	if err != nil {
		return "", fmt.Errorf("add to the profile %q: %w", target.name, err)
	}
	return target.name, nil
}

// A target is a profile that is about to be rewritten.
type target struct {
	name, path string
	mode       fs.FileMode
	text       []byte
}

func openTarget(dir string, origin weburl.Origin) (target, error) {
	files := ReadDir(dir)
	if err := checkUsable(files, origin, false); err != nil {
		return target{}, err
	}
	file, exists := profileFor(files, origin)
	if !exists {
		return newTarget(dir, origin)
	}
	// A profile may be a link into a repository, and stays one.
	path, err := filepath.EvalSymlinks(filepath.Join(dir, file.Name))
	if err != nil {
		return target{}, err
	}
	text, info, err := readSmallFile(path)
	if err != nil {
		return target{}, err
	}
	if info.Mode().Perm()&0o200 == 0 {
		return target{}, fmt.Errorf("the profile %q is read-only", file.Name)
	}
	// The new file may get another group than the old one had.
	return target{name: file.Name, path: path, mode: info.Mode().Perm() &^ 0o020, text: text}, nil
}

func newTarget(dir string, origin weburl.Origin) (target, error) {
	if err := checkDirectory(dir); err != nil {
		return target{}, fmt.Errorf("the profiles directory %w", err)
	}
	stem := strings.Trim(strings.NewReplacer(":", "-", "[", "", "]", "").Replace(origin.Authority()), "-")
	name := stem + ".yaml"
	for n := 2; ; n++ {
		if _, err := os.Lstat(filepath.Join(dir, name)); err != nil {
			break
		}
		name = fmt.Sprintf("%s-%d.yaml", stem, n)
	}
	text := "# Theseus made this profile from a person's answer, and you may edit it.\n" +
		"origins: [" + strconv.Quote(origin.String()) + "]\n"
	return target{name: name, path: filepath.Join(dir, name), mode: 0o600, text: []byte(text)}, nil
}

// extended returns the text with the addition, after checking that it now says that and nothing else more.
func extended(text []byte, add Addition) ([]byte, error) {
	want := parseFile(text).profile
	editor := yamldoc.Edit(text)
	appendNew := func(key string, have, more []policy.Allowance) []policy.Allowance {
		for _, entry := range more {
			if !slices.Contains(sayEach(have, policy.Allowance.YAML), entry.YAML()) {
				editor.Append(key, entry.YAML())
				have = append(have, entry)
			}
		}
		return have
	}
	want.rules.ReadEntries = appendNew("reads", want.rules.ReadEntries, add.Reads)
	want.rules.Allow = appendNew("allow", want.rules.Allow, add.Allow)
	if add.NamedReads && !want.namedReads {
		editor.Set("named_reads", "true")
		want.namedReads = true
	}
	text, err := editor.Result()
	if err != nil {
		return nil, err
	}

	switch got := parseFile(text); {
	case len(text) > maxProfileBytes:
		return nil, fmt.Errorf("it would be larger than %d KB", maxProfileBytes>>10)
	case len(got.Problems) > 0:
		return nil, errors.New(got.Problems[0].Message)
	case !slices.Equal(got.Effects(), want.effects()):
		return nil, errors.New("the list is shared with another key through a YAML alias; add the entry by hand")
	}
	return text, nil
}
