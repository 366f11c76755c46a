package main

import "runtime/debug"

// release is dlfft's version, as in dlfft.h.
const release = "0.1.0"

// version adds the commit, which go build records and go run does not.
func version() string {
	const commitDigits = 7
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return release
	}
	var commit, changes string
	for _, setting := range build.Settings {
		switch {
		case setting.Key == "vcs.revision":
			commit = " at " + setting.Value[:min(len(setting.Value), commitDigits)]
		case setting.Key == "vcs.modified" && setting.Value == "true":
			changes = " with changes"
		}
	}
	return release + commit + changes
}
