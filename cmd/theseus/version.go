package main

import "runtime/debug"

// version is set by the linker in a release.
var version string

// buildVersion falls back on the module version that "go install" records.
func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
