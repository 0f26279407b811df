package rootfs

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/theseus/theseus/image/internal/oci"
)

// recordFormat is the part of dpkg's status that vulnerability scanners read.
const recordFormat = "Package: ${Package}\nStatus: install ok installed\nArchitecture: ${Architecture}\n" +
	"Source: ${source:Package} (${source:Version})\nVersion: ${Version}\n\n"

// addPackageRecords adds the version and licence of each package that gave a file. Without dpkg it adds nothing.
func addPackageRecords(ctx context.Context, files oci.Files) {
	search := []string{"--search"}
	for _, file := range files {
		// dpkg knows a file by one name, with or without /usr.
		if resolved, err := filepath.EvalSymlinks(file.Source); err == nil && file.Source != "" {
			search = append(search, resolved, strings.TrimPrefix(resolved, "/usr"))
		}
	}
	owners, _ := run(ctx, nil, "dpkg-query", search...) // it fails for the names it does not know
	show := []string{"--show", "--showformat", recordFormat}
	for line := range strings.Lines(owners) {
		if owner, _, found := strings.Cut(line, ": /"); found && !strings.Contains(owner, " ") {
			show = append(show, owner)
		}
	}
	if owners == "" {
		return
	}
	records, _ := run(ctx, nil, "dpkg-query", show...)
	for record := range strings.SplitAfterSeq(records, "\n\n") {
		name, _, found := strings.Cut(strings.TrimPrefix(record, "Package: "), "\n")
		if !found {
			continue
		}
		files["/var/lib/dpkg/status.d/"+name] = oci.File{Data: []byte(record)}
		if licence := "/usr/share/doc/" + name + "/copyright"; exists(licence) {
			files[licence] = oci.File{Source: licence}
		}
	}
}
