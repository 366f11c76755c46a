package fft

import (
	"fmt"

	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// NextFastLen returns the length, from n up to the next power of two, that the
// planner expects to transform soonest on this CPU. Pad to it where padding does
// no harm. It never falls as n rises, and maps each of its results to itself.
//
// The result may differ between machines and between versions. An n below 1 is
// an [ErrShape], and one too near the longest transform an [ErrTooLarge].
//
// The candidates are the lengths whose factors are at most 7, and the cheapest is often not the
// nearest. With AVX2, 337 gives 400, whose two stages of 20 are faster than the three that every
// length between needs.
func NextFastLen(n int) (int, error) { return fastLen(n, simd.Best()) }

// NextFastRealLen is like [NextFastLen] for the halved axis of a real transform.
// Its result is even, unless n is 1.
func NextFastRealLen(n int) (int, error) { return fastRealLen(n, simd.Best()) }

func fastLen(n int, level simd.Level) (int, error) {
	if err := checkPositiveLen(n); err != nil {
		return 0, err
	}
	return plan.FastLen(n, level)
}

// fastRealLen prices n reals as n/2 complex numbers.
func fastRealLen(n int, level simd.Level) (int, error) {
	if whole, err := fastLen(n, level); err != nil || whole == 1 {
		return whole, err
	}
	half, err := plan.FastLen(n-n/2, level)
	if err == nil {
		_, err = plan.FastLen(2*half, level) // the planner's limit on a length applies to the whole line
	}
	if err != nil {
		return 0, err
	}
	return 2 * half, nil
}

func checkPositiveLen(n int) error {
	if n < 1 {
		return fmt.Errorf("%w: a length must be at least 1, not %d", ErrShape, n)
	}
	return nil
}
