//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/tuning"
)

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
	return addMeasurements(loaded, skipped, path, "path", fft.LoadMeasurements)
}

//export goMeasurementsExport
func goMeasurementsExport(output **C.char) C.dlfft_status {
	return explain(output, func() (string, error) {
		text, err := tuning.ExportMeasurements()
		return string(text), err
	})
}

//export goMeasurementsImport
func goMeasurementsImport(loaded, skipped *C.int64_t, text C.text_in) C.dlfft_status {
	return addMeasurements(loaded, skipped, text, "text", func(text string) (int, int, error) {
		return tuning.ImportMeasurements([]byte(text))
	})
}

//export goMeasurementsForget
func goMeasurementsForget(dtype C.dlfft_dtype) C.dlfft_status {
	return enter(func() error {
		_, err := elementTypeOf(dtype)
		if err == nil {
			tuning.ForgetPrecision(dtype == C.DLFFT_FLOAT64 || dtype == C.DLFFT_COMPLEX128)
		}
		return err
	})
}

//export goMeasurementsInterrupt
func goMeasurementsInterrupt() C.dlfft_status {
	return enter(func() error {
		tuning.InterruptMeasuring()
		return nil
	})
}

func addMeasurements(loaded, skipped *C.int64_t, source *C.char, name string, add func(string) (int, int, error)) C.dlfft_status {
	return enter(func() error {
		if source == nil {
			return isNull(name)
		}
		used, others, err := add(C.GoString(source))
		if err == nil && loaded != nil {
			*loaded = C.int64_t(used)
		}
		if err == nil && skipped != nil {
			*skipped = C.int64_t(others)
		}
		return err
	})
}
