// Package version says which release or commit a program was built from.
package version

import (
	"runtime/debug"
	"strings"
)

// Release is the one that this source is, or with -dev the one that it leads to.
// The packages in sdk have the same number, and a test there holds them to it.
const Release = "0.2.0-dev"

// commit is filled in by git when it makes a source archive, and by the linker in deploy/release.
var commit = "$Format:%h$"

// String names the running program.
func String() string {
	module := ""
	if build, ok := debug.ReadBuildInfo(); ok {
		module = build.Main.Version
	}
	return describe(module, commit)
}

// describe takes the module's version as Go recorded it: a tag, a pseudo-version
// that ends in the commit, or "(devel)" if it was not allowed to ask git.
func describe(module, commit string) string {
	switch {
	case strings.HasPrefix(module, "v"):
		return module
	case commit != "" && !strings.HasPrefix(commit, "$"):
		return "v" + Release + " (commit " + commit + ")"
	}
	return "v" + Release + " (commit not recorded; deploy/release records it)"
}
