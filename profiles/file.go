package profiles

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/weburl"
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

	profile profile
}

// A Problem is a reason to ignore a profile.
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

// ReadDir reads every .yaml and .yml file in dir, in order of name. A missing
// directory has none; one that cannot be listed is returned as a file with a problem.
func ReadDir(dir string) []File {
	if dir == "" {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Lstat(dir); err != nil {
			return nil
		}
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		extension := strings.ToLower(filepath.Ext(entry.Name()))
		return strings.HasPrefix(entry.Name(), ".") || extension != ".yaml" && extension != ".yml"
	})
	if len(entries) > maxProfiles {
		err = fmt.Errorf("it has more than %d profiles", maxProfiles)
	}
	if err != nil {
		return []File{{Name: filepath.Base(dir), Problems: []Problem{{Message: "the profiles directory cannot be read: " + cause(err)}}}}
	}
	exposed := checkDirectory(dir)
	files := make([]File, len(entries))
	for i, entry := range entries {
		files[i] = ReadFile(filepath.Join(dir, entry.Name()))
		if exposed != nil {
			files[i].Problems = slices.Insert(files[i].Problems, 0, Problem{Message: "its directory " + cause(exposed)})
		}
	}
	markSharedOrigins(files)
	return files
}

func checkDirectory(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	return checkOwnership(info)
}

func markSharedOrigins(files []File) {
	claims := map[weburl.Origin][]int{}
	for i, file := range files {
		for _, origin := range file.Origins {
			claims[origin] = append(claims[origin], i)
		}
	}
	for i := range files {
		for _, origin := range files[i].Origins {
			if at := slices.IndexFunc(claims[origin], func(other int) bool { return other != i }); at >= 0 {
				message := fmt.Sprintf("%q names %v too; keep each origin in one file", files[claims[origin][at]].Name, origin)
				files[i].Problems = append(files[i].Problems, Problem{Line: files[i].profile.originsLine, Message: message})
			}
		}
	}
}

// ReadFile reads one profile by itself, with no regard to its directory or the files beside it.
func ReadFile(path string) File {
	file := File{Name: filepath.Base(path)}
	text, info, err := readSmallFile(path)
	if err != nil {
		file.Problems = []Problem{{Message: cause(err)}}
		return file
	}
	file.profile, file.Problems = parseProfile(text)
	file.Origins = file.profile.origins
	if err := checkOwnership(info); err != nil {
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
