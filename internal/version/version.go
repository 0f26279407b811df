// Package version says which release of Theseus this binary is.
package version

import (
	"runtime/debug"

	"github.com/theseus/theseus/internal/text/lazy"
)

// stamped is set by the linker in a release build.
var stamped string

// release matches a tag such as v1.2.3 or v1.2.3-rc.1, and no pseudo-version.
var release = lazy.Compile(`^v\d+\.\d+\.\d+(-[a-z]+\.?\d*)?$`)

// String returns the release's tag, the module version after `go install`, or "dev".
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

// Conflict reports whether a and b are two different releases. A development
// build conflicts with nothing, since its version says nothing about its code.
func Conflict(a, b string) bool {
	return a != b && release.MatchString(a) && release.MatchString(b)
}
