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

// Find returns the files named and the flows below the folders named, each
// once, in an order that is the same on every machine. It skips hidden files and folders.
func Find(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("find flows: %w", err)
		}
		found := []string{filepath.Clean(path)}
		if info.IsDir() {
			if found, err = findBelow(path); err != nil {
				return nil, fmt.Errorf("find flows in %s: %w", path, err)
			}
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s holds no .yaml or .yml file", path)
		}
		files = append(files, found...)
	}
	slices.SortFunc(files, func(a, b string) int { return strings.Compare(filepath.ToSlash(a), filepath.ToSlash(b)) })
	return slices.Compact(files), nil
}

func findBelow(dir string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := path != "." && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if !hidden && !entry.IsDir() && IsFile(path) {
			files = append(files, filepath.Join(dir, path))
		}
		return nil
	})
	return files, err
}
