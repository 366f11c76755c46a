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
	Ops     []workload.Op // what it can be timed on

	Slow      bool // one call may outlast the whole time allowed
	OwnThread bool // its thread pool belongs to the calling thread, which must not change

	// Recast, if set, gives the case that the library runs in place of the one asked for.
	Recast func(workload.Case) workload.Case
	// Plan prepares the buffer's operation. Only a filter is scaled, by 1/N.
	// It may overwrite the buffer.
	Plan func(*workload.Buffer) (Transform, error)
}

// Step is a call that is bound to its data.
type Step struct {
	Run      func() error
	Recipe   string        // empty if the library does not tell
	Overhead time.Duration // the part of a Run that is spent crossing from Go to C

	// Slowdown, if not nil, measures how many times longer crossing takes now than it did for Overhead.
	Slowdown func() float64
}

// Transform is a library's plan for one buffer.
type Transform struct {
	Step
	Close func()
}

// Names lists the libraries that [Open] knows.
const Names = "mkl, mkl-bare, fftw, gonum, go-dsp"

// Open loads a library, set to use the given number of threads. Its filter
// multiplies with vectorProduct, unless it has a faster product of its own.
func Open(name string, threads int, vectorProduct Product) (Library, error) {
	switch name {
	case "mkl":
		return openMKL(threads, vectorProduct)
	case "mkl-bare", "mkl_bare":
		library, err := openMKL(threads, vectorProduct)
		return bare(library), err
	case "fftw", "fftw3":
		return openFFTW(threads, vectorProduct)
	case "gonum":
		return openGonum(threads), nil
	case "go-dsp", "go_dsp", "godsp":
		return openGoDSP(threads), nil
	}
	return Library{}, fmt.Errorf("peer %q is not one of %s, dlfft-complex, dlfft-real, dlfft-steps, or dlfft-N for dlfft with N workers", name, Names)
}

// bare leaves the product out of a library's filters. No filter made of its transforms can be faster.
func bare(library Library) Library {
	library.Name += "-bare"
	library.Version += "; its forward and backward transforms alone, with no product"
	library.Ops = []workload.Op{workload.Filter, workload.RealFilter}
	library.Recast = func(c workload.Case) workload.Case {
		c.Bare = true
		return c
	}
	return library
}
