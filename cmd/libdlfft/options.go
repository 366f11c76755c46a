//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/simd"
)

// optionList has a place for each kind of option. The zero Option changes nothing.
type optionList [7]fft.Option

func readOptions(o *C.dlfft_options) (optionList, error) {
	var list optionList
	if o == nil {
		return list, nil
	}
	if err := checkOptions(o); err != nil {
		return list, err
	}
	if o.simd != nil {
		level, err := simd.ParseLevel(C.GoString(o.simd))
		if err != nil {
			return list, err
		}
		list[0] = fft.WithSIMD(level)
	}
	copy(list[1:], []fft.Option{
		optionIf(o.memory_limit != 0, fft.WithMemoryLimit(int64(o.memory_limit))),
		optionIf(o.norm != 0, fft.WithNorm(fft.Norm(o.norm))),
		optionIf(o.workers != 0, fft.WithWorkers(int(o.workers))),
		optionIf(o.bank != 0, fft.WithBank(int(o.bank))),
		optionIf(o.flags&C.DLFFT_CENTERED != 0, fft.WithCentered()),
		optionIf(o.flags&C.DLFFT_CORRELATION != 0, fft.WithCorrelation()),
	})
	return list, nil
}

func optionIf(set bool, option fft.Option) fft.Option {
	if set {
		return option
	}
	return fft.Option{}
}

// checkOptions refuses what only a later version of the library could honour.
func checkOptions(o *C.dlfft_options) error {
	later, err := laterFields(o, "options")
	if err != nil {
		return err
	}
	if slices.ContainsFunc(later, func(b byte) bool { return b != 0 }) {
		return fmt.Errorf("%w: options sets a field that version %s does not have", fft.ErrOption, C.DLFFT_VERSION)
	}
	if unknown := o.flags &^ (C.DLFFT_CENTERED | C.DLFFT_CORRELATION); unknown != 0 {
		return fmt.Errorf("%w: unknown flags %#x", fft.ErrOption, uint32(unknown))
	}
	return nil
}
