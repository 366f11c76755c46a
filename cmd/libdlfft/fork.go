//go:build cgo && unix

package main

// #cgo linux LDFLAGS: -ldl
// #cgo !amd64,!arm64 LDFLAGS: -lm
// #include "replay.h"
import "C"

import (
	"slices"
	"sync"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/tuning"
)

// goInherit is the first call into every runtime. After the first generation, it is
// in a forked child, and takes up what the runtime of the parent had been told.
//
//export goInherit
func goInherit(generation C.int, cacheLimit C.int64_t, latest *C.measurements_text) {
	numberHandlesFor(uint64(generation))
	// A failure costs only what was inherited, and must not end the host.
	defer func() { _ = recover() }()
	defer tuning.WatchMeasurements(func(text []byte, replaces bool) {
		start, length := cText(string(text))
		C.pass_on_measurements(start, length, C.bool(replaces))
		C.begin_cache_epoch()
	})
	if generation > 0 {
		_ = refreshVariables()
	}
	if cacheLimit >= 0 {
		_ = fft.SetCacheLimit(int64(cacheLimit))
	}
	var texts [][]byte
	for m := latest; m != nil; m = m.earlier {
		texts = append(texts, []byte(C.GoString(m.text)))
	}
	slices.Reverse(texts)
	tuning.InheritMeasurements(texts)
}

var settingCacheLimit sync.Mutex

// setCacheLimit sets it for this process and for those that it forks.
func setCacheLimit(bytes C.int64_t) error {
	settingCacheLimit.Lock()
	defer settingCacheLimit.Unlock()
	err := fft.SetCacheLimit(int64(bytes))
	if err == nil {
		C.pass_on_cache_limit(bytes)
		dropScriptsOfCache()
	}
	return err
}
