//go:build (linux || darwin || windows) && (amd64 || arm64) && !android && !ios

package peer

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"unsafe"
)

// fftw is one of FFTW's precisions, each of which is a library of its own.
type fftw struct {
	newPlan          func(rank int32, axes *fftwAxis, batchRank int32, batch *fftwAxis, in, out uintptr, sign int32, flags uint32) uintptr
	fromReal, toReal fftwReal
	newTrigPlan      func(rank int32, axes *fftwAxis, batchRank int32, batch *fftwAxis, in, out uintptr, kinds *int32, flags uint32) uintptr
	executeTrig      uintptr
	destroy          func(plan uintptr)
	execute          uintptr
	alignmentOf      uintptr
	version          string
}

// fftwReal is one direction of the real transform.
type fftwReal struct {
	newPlan func(rank int32, axes *fftwAxis, batchRank int32, batch *fftwAxis, in, out uintptr, flags uint32) uintptr
	execute uintptr
}

func openFFTW(threads int, vectorProduct Product) (Library, error) {
	place := os.Getenv("DLFFT_FFTW")
	if info, err := os.Stat(place); err == nil && !info.IsDir() {
		place = filepath.Dir(place) // the other precision and the threads are files beside it
	}
	single, singleErr := loadFFTW(place, "fftw3f", "fftwf_", threads)
	double, doubleErr := loadFFTW(place, "fftw3", "fftw_", threads)
	if err := cmp.Or(singleErr, doubleErr); err != nil {
		return Library{}, fmt.Errorf("peer fftw: %w; install it (apt install libfftw3-dev, or brew install fftw) or set DLFFT_FFTW to its folder", err)
	}
	newPlanner := func() Planner {
		return &fftwPlanner{newForeign(single.alignmentOf, 0), single, double, vectorProduct, map[fftwKey]uintptr{}}
	}
	return Library{Name: "fftw", Version: single.version + ", FFTW_MEASURE", Ops: fftwOps, Plan: Stepwise(newPlanner)}, nil
}

func loadFFTW(place, stem, prefix string, threads int) (*fftw, error) {
	library, err := load(place, stem, ".3")
	if err != nil {
		return nil, err
	}
	f := &fftw{execute: library.symbol(prefix + "execute_dft"), alignmentOf: library.symbol(prefix + "alignment_of")}
	library.bind(&f.newPlan, prefix+"plan_guru64_dft")
	f.fromReal.execute, f.toReal.execute = library.symbol(prefix+"execute_dft_r2c"), library.symbol(prefix+"execute_dft_c2r")
	library.bind(&f.fromReal.newPlan, prefix+"plan_guru64_dft_r2c")
	library.bind(&f.toReal.newPlan, prefix+"plan_guru64_dft_c2r")
	f.executeTrig = library.symbol(prefix + "execute_r2r")
	library.bind(&f.newTrigPlan, prefix+"plan_guru64_r2r")
	library.bind(&f.destroy, prefix+"destroy_plan")
	version := library.symbol(prefix + "version")
	if library.missing != nil {
		return nil, library.missing
	}
	f.version = cString(version)
	if threads == 1 {
		return f, nil
	}
	if runtime.GOOS != "windows" { // where the threads are in the main library
		if library, err = load(place, stem+"_threads", ".3"); err != nil {
			return nil, err
		}
	}
	return f, useFFTWThreads(library, prefix, threads)
}

func useFFTWThreads(library *shared, prefix string, threads int) error {
	var start func() int32
	var planWith func(threads int32)
	library.bind(&start, prefix+"init_threads")
	library.bind(&planWith, prefix+"plan_with_nthreads")
	if library.missing != nil {
		return library.missing
	}
	if start() == 0 {
		return errors.New("its threads did not start")
	}
	planWith(int32(threads))
	return nil
}

// cString copies a NUL-terminated string out of a library's own memory.
func cString(address uintptr) string {
	start := *(*unsafe.Pointer)(unsafe.Pointer(&address))
	length := 0
	for *(*byte)(unsafe.Add(start, length)) != 0 {
		length++
	}
	return string(unsafe.Slice((*byte)(start), length))
}
