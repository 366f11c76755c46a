// Package peer runs other FFT libraries on fftbench's buffers, each with its
// best ordinary set-up.
package peer

import (
	"fmt"
	"time"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

// SpinTime is the longest that a library's idle threads keep using the CPU.
const SpinTime = 10 * time.Millisecond

// Library is an FFT implementation that can be timed.
type Library struct {
	Name    string
	Version string

	DoubleOnly bool // it runs complex64 cases in complex128
	Slow       bool // one call may outlast the whole time allowed
	OwnThread  bool // its thread pool belongs to the calling thread, which must not change

	// Plan prepares a forward transform of the buffer, in place and unscaled.
	// It may overwrite the buffer.
	Plan func(*workload.Buffer) (Transform, error)
}

// Transform is a library's plan for one buffer.
type Transform struct {
	Run      func() error
	Close    func()
	Recipe   string        // empty if the library does not tell
	Overhead time.Duration // the part of a Run that is spent crossing from Go to C
}

// Names lists the libraries that [Open] knows.
const Names = "mkl, fftw, gonum, go-dsp"

// Open loads a library, set to use the given number of threads.
func Open(name string, threads int) (Library, error) {
	switch name {
	case "mkl":
		return openMKL(threads)
	case "fftw", "fftw3":
		return openFFTW(threads)
	case "gonum":
		return openGonum(threads), nil
	case "go-dsp", "go_dsp", "godsp":
		return openGoDSP(threads), nil
	}
	return Library{}, fmt.Errorf("peer %q is not one of %s, or dlfft-N for dlfft with N workers", name, Names)
}
