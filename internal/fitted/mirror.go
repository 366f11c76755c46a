package fitted

// A complex transform of reals is a real transform, at half the arithmetic, and its mirror image:
//
//	X[k] = conj(X[−k mod n]), along all of the transformed axes at once
//
// The spectrum of a line is then exactly Hermitian, as SciPy's is.

import (
	"slices"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/strided"
)

// hasSymmetricResult reports whether [call.ofReals] applies.
func (c *call) hasSymmetricResult(dst, src *dlpack.Tensor) bool {
	isOfReals := src.DType().Code != dlpack.Complex && dst.DType().Code == dlpack.Complex
	return c.Operation.isComplex() && isOfReals && !c.Centered && isNested(dst)
}

// On many short rows a real transform's untangling and the mirror cost more than the arithmetic that they save.
// Few rows are not widened, so that the C library can replay the call.
const (
	longestWidenedRow   = 16
	fewestWidenedPoints = 1 << 12
)

func (c *call) ofReals(dst, src *dlpack.Tensor) (err error) {
	hasManyPoints := product(dst.Shape()) >= fewestWidenedPoints
	switch isLine := len(c.Axes) == 1; {
	case hasManyPoints && !isLine && c.Reals <= longestWidenedRow:
		return c.run(dst, src)
	case hasManyPoints && c.Reals < longestWidenedRow:
		err = c.run(dst, src) // and the mirror only makes it exact
	default:
		err = c.firstHalf(dst, src)
	}
	if err != nil {
		return err
	}
	return dst.Borrow(func(v dlpack.View) error {
		c.mirror(v)
		return nil
	})
}

func (c *call) firstHalf(dst, src *dlpack.Tensor) error {
	half, err := c.view(dst.Slice(c.lastAxis(), 0, c.Reals/2+1, 1))
	if err != nil {
		return err
	}
	if c.Operation == FFT {
		c.Operation = RFFT
	} else {
		c.Operation = IHFFT
	}
	return c.run(half, src)
}

// mirror fills in a spectrum from its first n/2+1 elements along the last of the axes.
func (c *call) mirror(v dlpack.View) {
	axes := axesInBytes(v)
	halved := &axes[c.lastAxis()]
	first := c.Reals/2 + 1
	dst, src := first*halved.Dst, (c.Reals-first)*halved.Src
	halved.Len, halved.Src = c.Reals-first, -halved.Src
	c.mirrorBox(v, axes, dst, src, c.Axes[:len(c.Axes)-1])
}

// mirrorBox splits each of the axes that are left into index 0, which is its own image, and the others, which
// swap ends. Each box that results is one strided copy. Offsets and strides are in bytes.
func (c *call) mirrorBox(v dlpack.View, axes []strided.Axis, dst, src int, left []int) {
	if len(left) == 0 {
		c.sweep(v, strided.Merged(axes), dst, src)
		return
	}
	axis, a := left[0], axes[left[0]]
	if a.Len <= 2 { // each index is its own image
		c.mirrorBox(v, axes, dst, src, left[1:])
		return
	}
	axes = slices.Clone(axes)
	axes[axis].Len = 1
	c.mirrorBox(v, axes, dst, src, left[1:])
	axes[axis] = strided.Axis{Len: a.Len - 1, Dst: a.Dst, Src: -a.Src}
	c.mirrorBox(v, axes, dst+a.Dst, src+(a.Len-1)*a.Src, left[1:])
}
