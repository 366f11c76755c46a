package engine

import (
	"runtime"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// A tableSpectrum is the transform of a line that a table is made from. It is in complex128 for either precision.
type tableSpectrum struct {
	n      int
	signal func(line []complex128) // writes the line, which is zeros at first
	bins   []complex128            // only while compute's caller uses them
}

const complex128Bytes = 16

// workingBytes is for the line, as much scratch, and their small tables.
func (s *tableSpectrum) workingBytes() int64 { return 5 * complex128Bytes * int64(s.n) / 2 }

// response gives the bins divided by their number. Between two unscaled transforms, they convolve with the signal.
func (s *tableSpectrum) response(name string) entries {
	n := float64(s.n)
	write := func(row int, to []complex128) {
		for i, z := range s.bins[row*usualRow:][:len(to)] {
			to[i] = complex(real(z)/n, imag(z)/n)
		}
	}
	return entries{name: name, n: s.n, width: usualRow, write: write, spectrum: s}
}

// compute calls use while bins has the spectrum.
func (s *tableSpectrum) compute(level simd.Level, use func()) error {
	problem := &plan.Problem{Chain: plan.ComplexChain, Double: true, Item: []plan.Axis{{Len: s.n, Src: 1, Dst: 1}}}
	host, _ := cpu.Host(level)
	r, _ := plan.New(problem, host, nil)
	transform, err := Compile(r, host, noLimit)
	if err != nil {
		return err
	}
	lineBytes := complex128Bytes * s.n
	w, err := takeWorkspace(lineBytes + transform.scratchBytes)
	if err != nil {
		transform.tables.Free()
		return err
	}
	if lineBytes <= latestCap {
		defer w.release() // and the tables wait for the collector, since the next length is likely to need them
	} else {
		defer w.block.Free()
		defer transform.tables.Free()
	}
	line := unsafe.Add(w.scratch, transform.scratchBytes)
	s.bins = unsafe.Slice((*complex128)(line), s.n)
	clear(s.bins)
	s.signal(s.bins)
	w.walk(transform, &Call{Dst: line, Src: line, Scale: 1, Workers: 1})
	use()
	s.bins = nil
	runtime.KeepAlive(transform) // for its tables
	return nil
}
