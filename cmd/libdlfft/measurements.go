//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import "github.com/dlfft/dlfft/fft"

//export goMeasurementsSave
func goMeasurementsSave(path C.text_in) C.dlfft_status {
	return enter(func() error {
		if path == nil {
			return isNull("path")
		}
		return fft.SaveMeasurements(C.GoString(path))
	})
}

//export goMeasurementsLoad
func goMeasurementsLoad(loaded, skipped *C.int64_t, path C.text_in) C.dlfft_status {
	return enter(func() error {
		if path == nil {
			return isNull("path")
		}
		used, others, err := fft.LoadMeasurements(C.GoString(path))
		if err == nil && loaded != nil {
			*loaded = C.int64_t(used)
		}
		if err == nil && skipped != nil {
			*skipped = C.int64_t(others)
		}
		return err
	})
}
