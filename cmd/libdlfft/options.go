//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"time"
	"unsafe"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/simd"
)

// optionList has room for every kind of option.
type optionList [10]fft.Option

const (
	weightingFlags = C.DLFFT_ORTHOGONAL | C.DLFFT_NOT_ORTHOGONAL
	edgeFlags      = C.DLFFT_EDGE_WRAP | C.DLFFT_EDGE_REFLECT | C.DLFFT_EDGE_NEAREST
	knownFlags     = C.DLFFT_CENTERED | C.DLFFT_CORRELATION | weightingFlags | edgeFlags
)

// readOptions gives those that are set, in buffer.
func readOptions(buffer *optionList, o *C.dlfft_options) ([]fft.Option, error) {
	list := buffer[:0]
	if o == nil {
		return list, nil
	}
	if err := checkOptions(o); err != nil {
		return nil, err
	}
	if o.simd != nil {
		level, err := simd.ParseLevel(C.GoString(o.simd))
		if err != nil {
			return nil, err
		}
		list = append(list, fft.WithSIMD(level))
	}
	budget, err := readBudget(o)
	if err != nil {
		return nil, err
	}
	list = appendIf(list, o.memory_limit != 0, fft.WithMemoryLimit(int64(o.memory_limit)))
	list = appendIf(list, o.norm != 0, fft.WithNorm(fft.Norm(o.norm)))
	list = appendIf(list, o.workers != 0, fft.WithWorkers(int(o.workers)))
	list = appendIf(list, o.bank != 0, fft.WithBank(int(o.bank)))
	list = appendIf(list, o.flags&C.DLFFT_CENTERED != 0, fft.WithCentered())
	list = appendIf(list, o.flags&C.DLFFT_CORRELATION != 0, fft.WithCorrelation())
	list = appendIf(list, o.flags&weightingFlags != 0, fft.WithOrthogonal(o.flags&C.DLFFT_ORTHOGONAL != 0))
	list = appendIf(list, o.flags&C.DLFFT_EDGE_WRAP != 0, fft.WithEdge(fft.EdgeWrap))
	list = appendIf(list, o.flags&C.DLFFT_EDGE_REFLECT != 0, fft.WithEdge(fft.EdgeReflect))
	list = appendIf(list, o.flags&C.DLFFT_EDGE_NEAREST != 0, fft.WithEdge(fft.EdgeNearest))
	return appendIf(list, budget != 0, fft.WithMeasuring(budget)), nil
}

// readBudget gives 0 for a caller whose header had no measure_seconds.
func readBudget(o *C.dlfft_options) (time.Duration, error) {
	if uintptr(o.size) < unsafe.Offsetof(o.measure_seconds)+unsafe.Sizeof(o.measure_seconds) {
		return 0, nil
	}
	switch nanoseconds := math.Ceil(float64(o.measure_seconds) * 1e9); {
	case !(nanoseconds >= 0) || o.measure_seconds < 0:
		return 0, fmt.Errorf("%w: the time for measuring must be positive, not %v seconds", fft.ErrOption, o.measure_seconds)
	case nanoseconds >= math.MaxInt64:
		return math.MaxInt64, nil
	default:
		return time.Duration(nanoseconds), nil
	}
}

func appendIf(list []fft.Option, set bool, option fft.Option) []fft.Option {
	if set {
		return append(list, option)
	}
	return list
}

// checkOptions refuses flags that conflict, and what only a later version of the library could honour.
func checkOptions(o *C.dlfft_options) error {
	later, err := laterFields(o, "options", unsafe.Offsetof(o.measure_seconds))
	if err != nil {
		return err
	}
	if slices.ContainsFunc(later, func(b byte) bool { return b != 0 }) {
		return fmt.Errorf("%w: options sets a field that version %s does not have", fft.ErrOption, C.DLFFT_VERSION)
	}
	if unknown := o.flags &^ knownFlags; unknown != 0 {
		return fmt.Errorf("%w: unknown flags %#x", fft.ErrOption, uint32(unknown))
	}
	if o.flags&weightingFlags == weightingFlags {
		return fmt.Errorf("%w: flags has both DLFFT_ORTHOGONAL and DLFFT_NOT_ORTHOGONAL", fft.ErrOption)
	}
	if bits.OnesCount32(uint32(o.flags&edgeFlags)) > 1 {
		return fmt.Errorf("%w: flags has more than one DLFFT_EDGE_ flag", fft.ErrOption)
	}
	return nil
}
