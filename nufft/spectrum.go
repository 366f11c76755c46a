package nufft

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/gridding"
)

// A spectrum is the uniform half of a transform: the chains between the modes and the grid.
// Their FFTs skip the lines that are all zero, or are dropped.
type spectrum struct {
	design          *gridding.Design
	toGrid, toModes *fft.Chain
	operands        fft.Operands // the correction
	memory          engine.Loan  // of that
}

func newSpectrum(d *gridding.Design) (*spectrum, error) {
	axes := []int{-3, -2, -1}[3-len(d.Modes):]
	grid, _ := d.Grid()
	anchor := fft.AnchorModes
	if d.Centered {
		anchor = fft.AnchorCenter
	}
	s := &spectrum{design: d}
	s.toGrid = fft.NewChain(axes).Multiply("correction").Resize(grid, anchor).FFT()
	s.toModes = fft.NewChain(axes).IFFT(fft.WithNorm(fft.NormForward)).Resize(d.Modes, anchor).Multiply("correction")
	return s, s.makeCorrection()
}

func (s *spectrum) makeCorrection() (err error) {
	d := s.design
	dtype := dlpack.DTypeOf[float32]()
	if d.Double {
		dtype = dlpack.DTypeOf[float64]()
	}
	s.memory, err = engine.Borrow(d.CorrectionBytes(), "the correction")
	if err != nil {
		return err
	}
	d.Correction(s.memory.Data())
	correction, err := dlpack.Wrap(unsafe.Slice((*byte)(s.memory.Data()), d.CorrectionBytes()), dtype, 0, d.Modes, nil, nil)
	s.operands = fft.Operands{"correction": correction}
	return err
}

// run takes one item's modes to a grid, or a grid to them. Any axes of the batch have length 1.
func (s *spectrum) run(modes *dlpack.Tensor, memory unsafe.Pointer, dir direction, opts []fft.Option) error {
	defer runtime.KeepAlive(s) // for its correction
	shape, strides := s.design.Grid()
	batch := slices.Repeat([]int{1}, len(modes.Shape())-len(shape))
	bytes := unsafe.Slice((*byte)(memory), s.design.GridBytes())
	grid, err := dlpack.Wrap(bytes, modes.DType(), 0, slices.Concat(batch, shape), slices.Concat(batch, strides), nil)
	if err != nil {
		return err
	}
	if dir == forward {
		return s.toGrid.Run(grid, modes, s.operands, opts...)
	}
	return s.toModes.Run(modes, grid, s.operands, opts...)
}
