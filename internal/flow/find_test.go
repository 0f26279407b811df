package flow

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFindFollowsLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range []string{"flows/a.yaml", "flows/notes.txt", "flows/.hidden/h.yaml", "library/b.yml"} {
		check(os.MkdirAll(filepath.Dir(file), 0o700))
		check(os.WriteFile(file, nil, 0o600))
	}
	check(os.Symlink("../library", "flows/common"))
	check(os.Symlink("../flows", "library/loop"))

	found, err := Find([]string{"flows", "./flows/a.yaml"})
	if want := []string{"flows/a.yaml", "flows/common/b.yml"}; err != nil || !slices.Equal(found, want) {
		t.Errorf("found %v and %v, want %v", found, err, want)
	}
	check(os.Symlink("../submodule", "flows/gone"))
	if _, err := Find([]string{"flows"}); err == nil || !strings.Contains(err.Error(), "gone is a link that leads nowhere") {
		t.Errorf("a broken link gives %v", err)
	}
}
