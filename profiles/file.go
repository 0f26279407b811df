package profiles

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/text/lazy"
)

const (
	maxProfileBytes = 64 << 10
	maxProfiles     = 1000
)

// A File is a site profile as it was read. It is used only if it has no problems.
type File struct {
	// Name is the file's name within its directory.
	Name     string
	Origins  []weburl.Origin
	Problems []Problem
	// Misnamed is a file such as site.yaml.txt, as some editors save one. Of that, only the guards apply.
	Misnamed bool

	profile     profile
	originsLine int
	// clues are set when not all of the file's origins could be read.
	clues *clues
}

// A Problem is a reason why a profile cannot be used.
type Problem struct {
	// Line is 0 for a problem with the file as a whole.
	Line    int
	Message string
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.Message
	}
	return fmt.Sprintf("line %d: %s", p.Line, p.Message)
}

// Effects says in short phrases what the profile changes.
func (f File) Effects() []string { return f.profile.effects() }

// Flaw says why the file is not used whole, or returns "" if it is.
func (f File) Flaw() string {
	switch {
	case len(f.Problems) > 1:
		return fmt.Sprintf("%v (and %d more)", f.Problems[0], len(f.Problems)-1)
	case len(f.Problems) == 1:
		return f.Problems[0].String()
	case f.Misnamed:
		return "its name must end in .yaml; until it is renamed, only its block, egress and forbidden_text apply"
	}
	return ""
}

var (
	profileName = lazy.Compile(`(?i)^[^.].*\.ya?ml$`)
	mistakeName = lazy.Compile(`(?i)^[^.].*\.ya?ml(\.txt|\s+)$`)
	// A file with a looseName may be notes, so it counts as a profile only if it has origins.
	looseName = lazy.Compile(`(?i)^[^.]+$|^[^.].*\.(txt|json)$`)
)

// ReadDir reads every profile in dir, in order of name. A missing directory
// has none; one that cannot be listed is returned as a file with a problem.
func ReadDir(dir string) []File {
	names, err := listProfiles(dir)
	if err != nil {
		problem := Problem{Message: "the profiles directory cannot be read: " + cause(err)}
		return []File{{Name: filepath.Base(dir), Problems: []Problem{problem}, clues: &clues{}}}
	}
	if len(names) == 0 {
		return nil
	}
	exposed := checkDirectory(dir)
	var files []File
	for _, name := range names {
		file := ReadFile(filepath.Join(dir, name))
		if looseName.MatchString(name) && !mistakeName.MatchString(name) {
			if len(file.Origins) == 0 {
				continue
			}
			file.Misnamed = true
		}
		if exposed != nil {
			file.Problems = slices.Insert(file.Problems, 0, Problem{Message: "its directory " + cause(exposed)})
		}
		files = append(files, file)
	}
	markSharedOrigins(files)
	return files
}

func listProfiles(dir string) ([]string, error) {
	// A link that leads nowhere is not a missing directory.
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if profileName.MatchString(name) || mistakeName.MatchString(name) || looseName.MatchString(name) {
			names = append(names, name)
		}
	}
	if len(names) > maxProfiles {
		return nil, fmt.Errorf("it has more than %d profiles", maxProfiles)
	}
	return names, err
}

func checkDirectory(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	return checkOwnership(dir, info)
}

func markSharedOrigins(files []File) {
	claims := map[weburl.Origin][]string{}
	for _, file := range files {
		for _, origin := range file.Origins {
			if !file.Misnamed {
				claims[origin] = append(claims[origin], file.Name)
			}
		}
	}
	for i, file := range files {
		for _, origin := range file.Origins {
			at := slices.IndexFunc(claims[origin], func(name string) bool { return name != file.Name })
			if at >= 0 && !file.Misnamed {
				message := fmt.Sprintf("%q names %v too; keep each origin in one file", claims[origin][at], origin)
				files[i].Problems = append(files[i].Problems, Problem{Line: file.originsLine, Message: message})
			}
		}
	}
}

// ReadFile reads one profile by itself, with no regard to its directory or the files beside it.
func ReadFile(path string) File {
	text, info, err := readSmallFile(path)
	if err != nil {
		return File{Name: filepath.Base(path), Problems: []Problem{{Message: cause(err)}}, clues: &clues{}}
	}
	file := parseFile(text)
	file.Name = filepath.Base(path)
	file.Misnamed = mistakeName.MatchString(file.Name)
	if err := checkOwnership(path, info); err != nil {
		file.Problems = slices.Insert(file.Problems, 0, Problem{Message: "the file " + err.Error()})
	}
	return file
}

// readSmallFile returns the facts of the very file it read, so a swap in between gains nothing.
func readSmallFile(path string) ([]byte, fs.FileInfo, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, nil, errors.New("it is not a regular file") // opening a pipe would block
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxProfileBytes+1))
	if err != nil {
		return nil, nil, err
	}
	if len(text) > maxProfileBytes {
		return nil, nil, fmt.Errorf("the file is larger than %d KB", maxProfileBytes>>10)
	}
	info, err := f.Stat()
	return text, info, err
}

// cause leaves out the path, which a remote user has no business seeing.
func cause(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err.Error()
	}
	return err.Error()
}
