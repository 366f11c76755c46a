package nufft

import (
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/gridding"
	"github.com/dlfft/dlfft/internal/pages"
)

// A spectrum is the uniform half of a transform: the chains between the modes and the grid.
// Their FFTs skip the lines that are all zero, or are dropped.
type spectrum struct {
	design          *gridding.Design
	toGrid, toModes *fft.Chain
	corrections     fft.Operands // one for each axis
	memory          *pages.Block // of those
}

var correctionNames = []string{"a", "b", "c"}

func newSpectrum(d *gridding.Design) (*spectrum, error) {
	rank := len(d.Modes)
	axes := []int{-3, -2, -1}[3-rank:]
	correct := "x * " + strings.Join(correctionNames[:rank], " * ")
	grid, _ := d.Grid()
	anchor := fft.AnchorModes
	if d.Centered {
		anchor = fft.AnchorCenter
	}
	s := &spectrum{design: d}
	s.toGrid = fft.NewChain(axes).Map(correct).Resize(grid, anchor).FFT()
	s.toModes = fft.NewChain(axes).IFFT(fft.WithNorm(fft.NormForward)).Resize(d.Modes, anchor).Map(correct)
	return s, s.makeCorrections()
}

func (s *spectrum) makeCorrections() (err error) {
	d := s.design
	dtype := dlpack.DTypeOf[float32]()
	if d.Double {
		dtype = dlpack.DTypeOf[float64]()
	}
	starts := []int{0}
	for axis, n := range d.Modes {
		starts = append(starts, starts[axis]+n*int(dtype.Bits/8))
	}
	s.memory, err = engine.Allocate(starts[len(d.Modes)], "the correction")
	if err != nil {
		return err
	}
	bytes := unsafe.Slice((*byte)(s.memory.Data), s.memory.Bytes)
	s.corrections = fft.Operands{}
	for axis, n := range d.Modes {
		d.Correction(unsafe.Pointer(&bytes[starts[axis]]), axis)
		shape := append([]int{n}, slices.Repeat([]int{1}, len(d.Modes)-1-axis)...)
		s.corrections[correctionNames[axis]], err = dlpack.Wrap(bytes, dtype, starts[axis], shape, nil, nil)
		if err != nil {
			return err
		}
	}
	return nil
}

// run takes one item's modes to a grid, or a grid to them. Any axes of the batch have length 1.
func (s *spectrum) run(modes *dlpack.Tensor, memory unsafe.Pointer, dir direction, opts []fft.Option) error {
	defer runtime.KeepAlive(s) // for its corrections
	shape, strides := s.design.Grid()
	batch := slices.Repeat([]int{1}, len(modes.Shape())-len(shape))
	bytes := unsafe.Slice((*byte)(memory), s.design.GridBytes())
	grid, err := dlpack.Wrap(bytes, modes.DType(), 0, slices.Concat(batch, shape), slices.Concat(batch, strides), nil)
	if err != nil {
		return err
	}
	if dir == forward {
		return s.toGrid.Run(grid, modes, s.corrections, opts...)
	}
	return s.toModes.Run(modes, grid, s.corrections, opts...)
}
