package fft

// A chain's steps that sample a spectrum or a signal on another grid.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/plan"
)

// Zoom adds a forward transform to any evenly spaced frequencies, with the lengths of a shape. Along each of the chain's axes,
//
//	X[k] = Σj x[j]·exp(−2πi·j·(start + k·step))
//
// so start and step are in cycles per sample, and their negatives give an unscaled inverse. Each of the two lists has one
// number, or one for each axis. It makes reals complex. An axis costs two FFTs as long as its input and output together.
//
// Phases are reduced in 128 bits, so long lines keep their accuracy.
func (c *Chain) Zoom(shape []int, start, step []float64) *Chain {
	shape, start, step = slices.Clone(shape), slices.Clone(start), slices.Clone(step)
	err := cmp.Or(checkNewShape(shape), checkFrequencies("start", start, len(shape)), checkFrequencies("step", step, len(shape)))
	lower := func(l *lowering) error {
		return l.regrid(shape, func(i, d int) {
			l.steps = append(l.steps, plan.Zoom(d, l.lens[d], shape[i], start[i%len(start)], step[i%len(step)])...)
			l.format = plan.Complex
		})
	}
	return c.then(chainStep{name: fmt.Sprint("zoom to ", shape), isTransform: true, lower: lower}, err)
}

// Resample takes the chain's axes to the lengths of a shape, as samples of one period of a signal that has no
// frequencies above the shorter length's. It matches scipy.signal.resample along each axis, and reals stay real.
func (c *Chain) Resample(shape []int) *Chain {
	shape = slices.Clone(shape)
	lower := func(l *lowering) error {
		return l.regrid(shape, func(i, d int) {
			if shape[i] != l.lens[d] {
				l.steps = append(l.steps, plan.Resample(d, l.lens[d], shape[i], l.format)...)
			}
		})
	}
	return c.then(chainStep{name: fmt.Sprint("resample to ", shape), isTransform: true, lower: lower}, checkNewShape(shape))
}

func checkNewShape(shape []int) error {
	if len(shape) == 0 {
		return fmt.Errorf("%w: the shape must have a length for each of the chain's axes", ErrShape)
	}
	if longest := slices.Max(shape); !addressable(1, longest, elementRoom) {
		return fmt.Errorf("%w: a length of %d cannot be addressed", ErrTooLarge, longest)
	}
	return checkPositiveLen(slices.Min(shape))
}

func checkFrequencies(name string, given []float64, axes int) error {
	if len(given) != 1 && len(given) != axes {
		return fmt.Errorf("%w: %s has %d numbers, for a shape of %d axes", ErrShape, name, len(given), axes)
	}
	for _, x := range given {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("%w: %s must be finite, not %v", ErrOption, name, x)
		}
	}
	return nil
}

// regrid has add give the steps for each of the chain's axes, which is the i-th of them and has dimension d.
// Those that shrink go first, from the rows out, and the others from the outermost in. So the costlier columns are as few as can be.
func (l *lowering) regrid(shape []int, add func(i, d int)) error {
	if len(shape) != len(l.chosen) {
		return fmt.Errorf("%w: %d lengths for the chain's %d axes", ErrShape, len(shape), len(l.chosen))
	}
	var shrinking, others []int
	for _, d := range l.visible {
		switch i := slices.Index(l.chosen, d); {
		case i < 0:
		case shape[i] < l.lens[d]:
			shrinking = slices.Insert(shrinking, 0, i)
		default:
			others = append(others, i)
		}
	}
	for _, i := range slices.Concat(shrinking, others) {
		add(i, l.chosen[i])
		l.lens[l.chosen[i]] = shape[i]
	}
	return nil
}
