package fitted

// Padding in the destination. A chain pads each axis just before its pass, and so skips the lines that are all zero.
// But it gives up the methods that take a whole plane at once, which costs more than a little padding saves.

import (
	"fmt"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/strided"
)

const (
	// A chain is the faster if its items are this large, and at most this share of them is not padding.
	fewestItemPoints = 1 << 10
	mostFilledShare  = 0.5
	// A call with a smaller result stays one chain, since the C library can replay only a single run.
	fewestResultBytes = 192 << 10
)

// padsInDestination reports whether [call.padAndTransform] can run, and is faster than one chain.
func (c *call) padsInDestination(dst *dlpack.Tensor, filled float64) bool {
	shape, last := dst.Shape(), c.lastAxis()
	chainSkipsMuch := filled <= mostFilledShare && product(c.lengths) >= fewestItemPoints
	isLong := product(shape)*float64(dst.DType().Bits/8) >= fewestResultBytes
	if len(c.Axes) == 1 || chainSkipsMuch || !isLong {
		return false
	}
	hasRoomForRows := last == len(shape)-1 && dst.Strides()[last] == 1
	canRunInPlace := !c.Operation.takesHalf() && (c.Operation != RFFT || hasRoomForRows)
	return canRunInPlace && isNested(dst)
}

// copying is the chain of no steps, which checks both tensors and shares the copy among workers.
var copying = fft.NewChain(nil)

// padAndTransform writes the padded source to dst, and transforms it there.
func (c *call) padAndTransform(dst, src *dlpack.Tensor) (err error) {
	padded := dst
	if c.Operation == RFFT {
		if padded, err = c.realRows(dst); err != nil {
			return err
		}
	}
	filled, shape := padded, src.Shape()
	for i, axis := range c.Axes {
		start := c.startOfPart(shape[axis], c.lengths[i])
		if filled, err = c.view(filled.Slice(axis, start, start+shape[axis], 1)); err != nil {
			return err
		}
	}
	if err := copying.Run(filled, src, nil, c.opts...); err != nil {
		return err
	}
	err = padded.Borrow(func(v dlpack.View) error {
		c.clearMargins(v, shape)
		return nil
	})
	if err != nil {
		return err
	}
	return c.exact(dst, padded)
}

// realRows gives the reals that a transform in place turns into a half spectrum.
func (c *call) realRows(half *dlpack.Tensor) (*dlpack.Tensor, error) {
	if bins := half.Shape()[c.lastAxis()]; bins != c.Reals/2+1 {
		return nil, fmt.Errorf("%w: the spectrum of %d reals does not have %d elements", fft.ErrShape, c.Reals, bins)
	}
	parts, err := c.view(half.AsReal())
	if err != nil {
		return nil, err
	}
	return c.view(parts.Slice(-1, 0, c.Reals, 1))
}

// clearMargins zeroes all of a view but the place of a source of that shape.
func (c *call) clearMargins(v dlpack.View, shape []int) {
	axes, origin := axesInBytes(v), 0
	for _, axis := range c.Axes {
		a := &axes[axis]
		whole, start := a.Len, c.startOfPart(shape[axis], a.Len)
		for _, margin := range [...]struct{ from, to int }{{0, start}, {start + shape[axis], whole}} {
			a.Len = margin.to - margin.from
			if a.Len > 0 {
				strided.Clear(at(v, origin+margin.from*a.Dst), strided.Merged(axes), elementBytes(v))
			}
		}
		a.Len, origin = shape[axis], origin+start*a.Dst
	}
}
