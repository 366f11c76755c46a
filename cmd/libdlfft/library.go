//go:build cgo && unix

package main

// #include "replay.h"
import "C"

import (
	"errors"
	"fmt"
	"math"
	"os"
	"sync"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/simd"
)

var levelText = sync.OnceValue(func() *C.char { return C.keep_level(cText(simd.Best().String())) })

//export goVersion
func goVersion(version **C.char) C.dlfft_status {
	return produce(version, func() (*C.char, error) { return C.library_version(), nil })
}

//export goSIMDLevel
func goSIMDLevel(name **C.char) C.dlfft_status {
	return produce(name, func() (*C.char, error) { return levelText(), simd.Check(simd.Best()) })
}

// Go has the environment as the process started with it, and a host such as Python may have changed it since.
var refreshVariables = sync.OnceValue(func() error {
	return errors.Join(refreshVariable("DLFFT_WORKERS"), refreshVariable("DLFFT_MEASUREMENTS"))
})

func refreshVariable(name string) error {
	terminated, _ := cText(name + "\x00")
	switch text := C.getenv(terminated); {
	case C.GoString(text) == os.Getenv(name):
		return nil
	case text == nil:
		return os.Unsetenv(name)
	default:
		return os.Setenv(name, C.GoString(text))
	}
}

//export goEnvironmentWorkers
func goEnvironmentWorkers(workers *C.int32_t) C.dlfft_status {
	return produce(workers, func() (C.int32_t, error) {
		if err := refreshVariables(); err != nil {
			return 0, err
		}
		n, err := engine.EnvironmentWorkers()
		return C.int32_t(min(n, math.MaxInt32)), err
	})
}

//export goNextFastLen
func goNextFastLen(length *C.int64_t, dtype C.dlfft_dtype, n C.int64_t) C.dlfft_status {
	return produce(length, func() (C.int64_t, error) {
		elements, err := elementTypeOf(dtype)
		if err != nil {
			return 0, err
		}
		if n < math.MinInt || n > math.MaxInt {
			return 0, fmt.Errorf("%w: length %d cannot be addressed", fft.ErrTooLarge, n)
		}
		fast, err := elements.nextFastLen(int(n))
		return C.int64_t(fast), err
	})
}

//export goCacheInspect
func goCacheInspect(info *C.dlfft_cache_info) C.dlfft_status {
	return report(info, func() (C.dlfft_cache_info, error) {
		cache := fft.InspectCache()
		return C.dlfft_cache_info{
			plans:         C.size_t(cache.Plans),
			bytes:         C.int64_t(cache.Bytes),
			limit:         C.int64_t(cache.Limit),
			scratch_bytes: C.int64_t(cache.ScratchBytes),
			hits:          C.int64_t(cache.Hits) + C.unseen_hits(),
			misses:        C.int64_t(cache.Misses),
		}, nil
	})
}

//export goCacheSetLimit
func goCacheSetLimit(bytes C.int64_t) C.dlfft_status {
	return enter(func() error { return setCacheLimit(bytes) })
}

//export goCacheClear
func goCacheClear() C.dlfft_status {
	return enter(func() error {
		dropScriptsOfCache()
		C.add_unseen_hits(-C.unseen_hits())
		fft.ClearCache()
		return nil
	})
}

//export goCacheWarm
func goCacheWarm(dtype C.dlfft_dtype, shape C.length_list, rank C.int, axes C.int_list, naxes C.int,
	options C.options_in) C.dlfft_status {
	return enter(func() error {
		r, err := readRequest(dtype, shape, rank, axes, naxes, options)
		if err != nil {
			return err
		}
		return r.elements.warmCache(r)
	})
}
