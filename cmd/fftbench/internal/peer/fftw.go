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

	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

const (
	fftwForward = -1
	fftwMeasure = 0
)

// fftwAxis is fftw_iodim64.
type fftwAxis struct{ length, in, out int }

// fftw is one of FFTW's precisions, each of which is a library of its own.
type fftw struct {
	newPlan     func(rank int32, axes *fftwAxis, batchRank int32, batch *fftwAxis, in, out unsafe.Pointer, sign int32, flags uint32) uintptr
	destroy     func(plan uintptr)
	execute     uintptr
	alignmentOf uintptr
	version     string
}

func openFFTW(threads int) (Library, error) {
	place := os.Getenv("DLFFT_FFTW")
	if info, err := os.Stat(place); err == nil && !info.IsDir() {
		place = filepath.Dir(place) // the other precision and the threads are files beside it
	}
	single, singleErr := loadFFTW(place, "fftw3f", "fftwf_", threads)
	double, doubleErr := loadFFTW(place, "fftw3", "fftw_", threads)
	if err := cmp.Or(singleErr, doubleErr); err != nil {
		return Library{}, fmt.Errorf("peer fftw: %w; install it (apt install libfftw3-dev, or brew install fftw) or set DLFFT_FFTW to its folder", err)
	}
	plan := func(b *workload.Buffer) (Transform, error) {
		if b.Double {
			return double.plan(b)
		}
		return single.plan(b)
	}
	return Library{Name: "fftw", Version: single.version + ", FFTW_MEASURE", Plan: plan}, nil
}

func loadFFTW(place, stem, prefix string, threads int) (*fftw, error) {
	library, err := load(place, stem, ".3")
	if err != nil {
		return nil, err
	}
	f := &fftw{execute: library.symbol(prefix + "execute"), alignmentOf: library.symbol(prefix + "alignment_of")}
	library.bind(&f.newPlan, prefix+"plan_guru64_dft")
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

func (f *fftw) plan(b *workload.Buffer) (Transform, error) {
	var axes []fftwAxis
	for axis, stride := range b.Strides() {
		axes = append(axes, fftwAxis{b.Shape()[axis], stride, stride})
	}
	var pinned runtime.Pinner
	pinned.Pin(b.Data())
	plan := f.newPlan(int32(len(b.Sides)), &axes[1], 1, &axes[0], b.Data(), b.Data(), fftwForward, fftwMeasure)
	if plan == 0 {
		pinned.Unpin()
		return Transform{}, errors.New("FFTW found no plan")
	}
	execute := caller(f.execute, plan)
	return Transform{
		Run: func() error {
			execute()
			return nil
		},
		Overhead: crossingTime(caller(f.alignmentOf, 0)),
		Close: func() {
			f.destroy(plan)
			pinned.Unpin()
		},
	}, nil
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
