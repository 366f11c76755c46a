package fft

// A chain's steps between a signal and its frames.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/plan"
)

// Frames cuts the chain's one axis into frames of a length, which start a hop apart. An axis of n becomes
// two, of (n−length)/hop + 1 and of length, and the second is then the chain's. What fills no last frame is left out.
//
// Nothing is copied. If a later step adds the frames up, as [Chain.Sum] and [Chain.OverlapAdd] can,
// each goes through all the steps between while it is in cache.
func (c *Chain) Frames(length, hop int) *Chain {
	lower := func(l *lowering) error { return l.frames(length, hop) }
	return c.then(chainStep{name: fmt.Sprintf("frames of %d every %d", length, hop), lower: lower}, cmp.Or(checkPositiveLen(length), checkHop(hop)))
}

// OverlapAdd is the adjoint of [Chain.Frames]. The chain's one axis has the length of a frame, and the axis before
// it counts them. It adds them up, a hop apart, into one axis of (count−1)·hop + length, which is then the chain's.
func (c *Chain) OverlapAdd(hop int) *Chain {
	lower := func(l *lowering) error { return l.overlapAdd(hop) }
	return c.then(chainStep{name: fmt.Sprint("overlap_add every ", hop), lower: lower}, checkHop(hop))
}

func checkHop(hop int) error {
	if hop < 1 {
		return fmt.Errorf("%w: a hop must be at least 1, not %d", ErrShape, hop)
	}
	return nil
}

// onlyAxis gives the dimension of the chain's axis, and its number in the array in hand.
func (l *lowering) onlyAxis() (d, number int, err error) {
	if len(l.chosen) != 1 {
		return 0, 0, fmt.Errorf("%w: frames lie along one axis, and the chain has %d", ErrAxes, len(l.chosen))
	}
	return l.chosen[0], slices.Index(l.visible, l.chosen[0]), nil
}

func (l *lowering) frames(length, hop int) error {
	d, number, err := l.onlyAxis()
	if err != nil {
		return err
	}
	n := l.lens[d]
	if n < length {
		return fmt.Errorf("%w: a signal of %d is shorter than a frame of %d", ErrShape, n, length)
	}
	across, err := l.newDimension()
	if err != nil {
		return err
	}
	l.steps = append(l.steps, plan.Frames{Dimension: d, Across: across, Len: length, Hop: min(hop, n)})
	l.visible = slices.Insert(l.visible, number, across)
	l.lens[d], l.lens[across] = length, (n-length)/hop+1
	return nil
}

func (l *lowering) overlapAdd(hop int) error {
	d, number, err := l.onlyAxis()
	if err != nil {
		return err
	}
	if number == 0 {
		return fmt.Errorf("%w: in shape %v, no axis before the chain's counts the frames", ErrAxes, l.lengths())
	}
	across := l.visible[number-1]
	count, length := l.lens[across], l.lens[d]
	switch {
	case count == 0:
		return fmt.Errorf("%w: shape %v has no frames", ErrShape, l.lengths())
	case count == 1:
		hop = length // any would do, and this one cannot overflow
	case !addressable(count, hop, 2):
		return fmt.Errorf("%w: %d frames with a hop of %d cannot be addressed", ErrTooLarge, count, hop)
	}
	l.steps = append(l.steps, plan.OverlapAdd{Dimension: d, Across: across, Hop: hop})
	l.visible = slices.Delete(l.visible, number-1, number)
	l.lens[d], l.lens[across] = (count-1)*hop+length, 1
	return nil
}
