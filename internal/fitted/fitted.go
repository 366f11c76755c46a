// Package fitted runs the transforms of numpy.fft, scipy.fft and torch.fft, for the bindings.
//
// The destination says what to compute. The source is fitted to it: cropped, padded with zeros,
// and widened if it is real or narrow. So a binding works out only the result's shape.
package fitted

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/strided"
)

// Operation is a function of scipy.fft, over any number of axes.
type Operation int

// The operations. A Hermitian one is the real one of the other direction, under the opposite norm:
//
//	hfft(x)  = irfft(conj(x))
//	ihfft(x) = conj(rfft(x))
const (
	FFT Operation = iota
	IFFT
	RFFT
	IRFFT
	HFFT
	IHFFT
	Trig
	InverseTrig
)

func (o Operation) isComplex() bool   { return o == FFT || o == IFFT }
func (o Operation) isTrig() bool      { return o == Trig || o == InverseTrig }
func (o Operation) isHermitian() bool { return o == HFFT || o == IHFFT }
func (o Operation) givesHalf() bool   { return o == RFFT || o == IHFFT }
func (o Operation) takesHalf() bool   { return o == IRFFT || o == HFFT }

// Transform is a call, without its tensors.
type Transform struct {
	Operation Operation
	Axes      []int // nil means all; a half spectrum is halved along the last
	Reals     int   // for RFFT and IHFFT: the signal's length along that axis, whose parity the result hides
	Kinds     []fft.Kind

	Norm       fft.Norm
	Centered   bool       // index n/2 then stays the centre when an axis is cropped or padded
	Orthogonal fft.Option // from [fft.WithOrthogonal], or zero

	// OnSweep, if set, sees each kernel call that follows the work of package fft.
	OnSweep func(engine.KernelCall)
}

// Run transforms src into dst. They have one rank and one precision, in which float16 and the other
// narrow sources of [fft.Chain.Run] count as single. The options are workers, level and memory limit.
//
// If a padded call is refused for want of memory, dst may have been written.
func (t Transform) Run(dst, src *dlpack.Tensor, opts ...fft.Option) error {
	if t.Operation < FFT || t.Operation > InverseTrig {
		return fmt.Errorf("%w: %d is not an operation", fft.ErrOption, t.Operation)
	}
	c := call{Transform: t, opts: opts}
	if dst == src && t.Operation.isComplex() { // nothing is fitted in place
		return c.exact(dst, src)
	}
	defer c.closeViews()
	if err := c.readLengths(dst.Shape(), src.Shape()); err != nil {
		return err
	}
	src, err := c.cropped(src)
	if err != nil {
		return err
	}
	if c.hasSymmetricResult(dst, src) {
		return c.ofReals(dst, src)
	}
	return c.run(dst, src)
}

// A call is a transform on its way. Its Axes are listed, and none is negative.
type call struct {
	Transform
	opts    []fft.Option
	lengths []int // that the source must have along each of Axes
	views   []*dlpack.Tensor
}

func (c *call) lastAxis() int { return c.Axes[len(c.Axes)-1] }

// readLengths completes Axes, Reals and lengths. Package fft checks the rest.
func (c *call) readLengths(result, source []int) error {
	rank := len(result)
	if c.Axes == nil {
		for axis := range rank {
			c.Axes = append(c.Axes, axis)
		}
	}
	switch {
	case len(source) != rank:
		return fmt.Errorf("%w: the destination has rank %d and the source %d", fft.ErrShape, rank, len(source))
	case len(c.Axes) == 0:
		return fmt.Errorf("%w: none is listed", fft.ErrAxes)
	}
	c.Axes, c.lengths = slices.Clone(c.Axes), make([]int, len(c.Axes))
	for i, axis := range c.Axes {
		if axis < -rank || axis >= rank {
			return fmt.Errorf("%w: axis %d is out of range for rank %d", fft.ErrAxes, axis, rank)
		}
		c.Axes[i] = (axis + rank) % rank
		c.lengths[i] = result[c.Axes[i]]
	}
	last := len(c.lengths) - 1
	if c.Operation.givesHalf() {
		c.lengths[last] = c.Reals
	}
	if slices.Min(c.lengths) < 1 {
		return fmt.Errorf("%w: cannot transform axes %v at lengths %v", fft.ErrShape, c.Axes, c.lengths)
	}
	c.Reals = c.lengths[last]
	if c.Operation.takesHalf() {
		c.lengths[last] = c.Reals/2 + 1
	}
	return nil
}

// cropped gives the part of src that the transform reads. No axis of the transform is empty in it.
func (c *call) cropped(src *dlpack.Tensor) (*dlpack.Tensor, error) {
	shape := src.Shape()
	for i, axis := range c.Axes {
		has, wanted := shape[axis], c.lengths[i]
		if has == 0 {
			return c.zeros(src.DType(), shape)
		}
		if has <= wanted {
			continue
		}
		start := c.startOfPart(wanted, has)
		var err error
		if src, err = c.view(src.Slice(axis, start, start+wanted, 1)); err != nil {
			return nil, err
		}
	}
	return src, nil
}

// startOfPart says where the shorter of a source's axis and the transform's lies in the longer.
func (c *call) startOfPart(shorter, longer int) int {
	if c.Centered {
		return longer/2 - shorter/2
	}
	return 0
}

// zeros stands in for a source of that shape which is all padding.
func (c *call) zeros(dtype dlpack.DType, shape []int) (*dlpack.Tensor, error) {
	const largestElement = 16
	for _, axis := range c.Axes {
		shape[axis] = 1
	}
	return c.view(dlpack.Wrap(make([]byte, largestElement), dtype, 0, shape, make([]int, len(shape)), nil))
}

// view keeps a new tensor until the call ends.
func (c *call) view(t *dlpack.Tensor, err error) (*dlpack.Tensor, error) {
	if err == nil {
		c.views = append(c.views, t)
	}
	return t, err
}

func (c *call) closeViews() {
	for _, t := range c.views {
		_ = t.Close()
	}
}

// run takes a source that is no longer than it must be.
func (c *call) run(dst, src *dlpack.Tensor) error {
	if c.Operation == IHFFT && !c.conjugatesInChunks(dst) {
		return c.conjugateOfReal(dst, src)
	}
	filled := c.filledShare(src)
	isPlain := !c.Operation.isHermitian() && !c.widens(src.DType())
	switch {
	case isPlain && filled == 1:
		return c.exact(dst, src)
	case isPlain && c.padsInDestination(dst, filled):
		return c.padAndTransform(dst, src)
	}
	return c.chain().Run(dst, src, nil, c.opts...)
}

// conjugatesInChunks reports whether IHFFT has so many lines that a second sweep would come from memory.
// A chain then conjugates each chunk while it is in cache.
func (c *call) conjugatesInChunks(dst *dlpack.Tensor) bool {
	const cachedBytes, fewLines = 1 << 20, 16
	return len(c.Axes) == 1 && dst.ByteSize() > cachedBytes && dst.Count() >= fewLines*c.Reals/2
}

// conjugateOfReal runs any other IHFFT. The mirror's sweep serves it better than a chain would: the transform
// keeps the methods that take a whole plane at once, and the C library can replay a short call.
func (c *call) conjugateOfReal(dst, src *dlpack.Tensor) error {
	c.Operation, c.Norm = RFFT, opposite(c.Norm)
	if err := c.run(dst, src); err != nil {
		return err
	}
	return dst.Borrow(func(v dlpack.View) error {
		c.sweep(v, strided.Merged(axesInBytes(v)), 0, 0)
		return nil
	})
}

// filledShare is how much of the padded source is not padding.
func (c *call) filledShare(src *dlpack.Tensor) float64 {
	shape, share := src.Shape(), 1.0
	for i, axis := range c.Axes {
		share *= float64(shape[axis]) / float64(c.lengths[i])
	}
	return share
}

// widens reports whether a source's elements are not those that the operation computes on.
func (c *call) widens(dtype dlpack.DType) bool {
	isReal := dtype == dlpack.DTypeOf[float32]() || dtype == dlpack.DTypeOf[float64]()
	takesReals := c.Operation.givesHalf() || c.Operation.isTrig()
	return dtype.Code != dlpack.Complex && (!isReal || !takesReals)
}

// exact takes a source that has the right lengths and elements already.
func (c *call) exact(dst, src *dlpack.Tensor) error {
	var buffer [8]fft.Option
	opts := append(c.appendStepOptions(buffer[:0]), c.opts...)
	switch c.Operation {
	case FFT:
		return fft.Forward(dst, src, c.Axes, opts...)
	case IFFT:
		return fft.Inverse(dst, src, c.Axes, opts...)
	case RFFT:
		return fft.ForwardReal(dst, src, c.Axes, opts...)
	case IRFFT:
		return fft.InverseReal(dst, src, c.Axes, opts...)
	case Trig:
		return fft.ForwardTrig(dst, src, c.Axes, c.Kinds, opts...)
	}
	return fft.InverseTrig(dst, src, c.Axes, c.Kinds, opts...)
}

// appendStepOptions appends the options that change what package fft computes.
func (c *call) appendStepOptions(opts []fft.Option) []fft.Option {
	norm := c.Norm
	if c.Operation.isHermitian() {
		norm = opposite(norm)
	}
	if c.Centered {
		opts = append(opts, fft.WithCentered())
	}
	return append(opts, fft.WithNorm(norm), c.Orthogonal)
}

// opposite gives the norm under which the other direction has this one's scale.
func opposite(norm fft.Norm) fft.Norm {
	switch norm {
	case fft.NormBackward:
		return fft.NormForward
	case fft.NormForward:
		return fft.NormBackward
	}
	return norm
}

func product(lengths []int) float64 {
	total := 1.0
	for _, n := range lengths {
		total *= float64(n)
	}
	return total
}
