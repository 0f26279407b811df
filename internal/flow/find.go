package flow

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IsFile reports whether a path is named like a flow.
func IsFile(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yaml" || extension == ".yml"
}

// Find returns the files named and the flows below the folders named, each once, in an order
// that is the same on every machine. It follows links, and skips hidden files and folders.
func Find(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		found, err := find(filepath.Clean(path), map[string]bool{})
		if err != nil {
			return nil, fmt.Errorf("find flows: %w", err)
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s holds no .yaml or .yml file", path)
		}
		files = append(files, found...)
	}
	slices.SortFunc(files, func(a, b string) int { return strings.Compare(filepath.ToSlash(a), filepath.ToSlash(b)) })
	return slices.Compact(files), nil
}

// find takes a file or a folder. entered has the real paths of the folders so far, so that links cannot make a loop.
func find(path string, entered map[string]bool) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	resolved, err := realPath(path)
	if err != nil || entered[resolved] {
		return nil, err
	}
	entered[resolved] = true
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		child := filepath.Join(path, entry.Name())
		target, err := os.Stat(child)
		if err != nil && entry.Type()&fs.ModeSymlink != 0 {
			return nil, fmt.Errorf("%s is a link that leads nowhere, and may have held flows; mend or remove it", child)
		}
		if err == nil && !target.IsDir() && !IsFile(child) {
			continue
		}
		found, err := find(child, entered)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
