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
	axes            []int // that the design is for, counted back from the last, which is −1
	toGrid, toModes *fft.Chain
	operands        fft.Operands // the chains' one operand, which is the correction
	memory          engine.Loan  // that holds the correction
}

// newSpectrum takes the design for some axes of modes of that shape. The other axes have length 1.
func newSpectrum(d *gridding.Design, shape, axes []int) (*spectrum, error) {
	s := &spectrum{design: d}
	for _, axis := range axes {
		s.axes = append(s.axes, axis-len(shape))
	}
	grid, _ := d.Grid()
	anchor := fft.AnchorModes
	if d.Centered {
		anchor = fft.AnchorCenter
	}
	s.toGrid = fft.NewChain(s.axes).Multiply("correction").Resize(grid, anchor).FFT()
	s.toModes = fft.NewChain(s.axes).IFFT(fft.WithNorm(fft.NormForward)).Resize(d.Modes, anchor).Multiply("correction")
	return s, s.makeCorrection(shape)
}

func (s *spectrum) makeCorrection(shape []int) (err error) {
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
	correction, err := dlpack.Wrap(unsafe.Slice((*byte)(s.memory.Data()), d.CorrectionBytes()), dtype, 0, shape, nil, nil)
	s.operands = fft.Operands{"correction": correction}
	return err
}

// run takes one item's modes to a grid, or a grid to them. Any axes of the batch have length 1.
func (s *spectrum) run(modes *dlpack.Tensor, memory unsafe.Pointer, dir direction, opts []fft.Option) error {
	defer runtime.KeepAlive(s) // for its correction
	rank := len(modes.Shape())
	shape, strides := slices.Repeat([]int{1}, rank), slices.Repeat([]int{1}, rank)
	gridShape, gridStrides := s.design.Grid()
	for i, axis := range s.axes {
		shape[rank+axis], strides[rank+axis] = gridShape[i], gridStrides[i]
	}
	bytes := unsafe.Slice((*byte)(memory), s.design.GridBytes())
	grid, err := dlpack.Wrap(bytes, modes.DType(), 0, shape, strides, nil)
	if err != nil {
		return err
	}
	if dir == forward {
		return s.toGrid.Run(grid, modes, s.operands, opts...)
	}
	return s.toModes.Run(modes, grid, s.operands, opts...)
}
