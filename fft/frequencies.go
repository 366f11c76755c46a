package fft

import (
	"fmt"
	"math"
)

// Frequencies returns the frequency of each element of a transform of n samples
// that lie spacing apart, as NumPy's fftfreq: 0, 1, …, ⌈n/2⌉−1, −⌊n/2⌋, …, −1,
// all divided by n·spacing.
//
// An n below 1 is an [ErrShape], a spacing that is zero or not finite an
// [ErrOption], and a result past the default memory limit an [ErrTooLarge].
func Frequencies(n int, spacing float64) ([]float64, error) {
	return listFrequencies(n, n, n-n/2, spacing)
}

// RealFrequencies is like [Frequencies] for the halved axis of a real transform,
// as NumPy's rfftfreq: 0, 1, …, ⌊n/2⌋, divided by n·spacing.
func RealFrequencies(n int, spacing float64) ([]float64, error) {
	return listFrequencies(n, n/2+1, n/2+1, spacing)
}

// listFrequencies gives the first count of n frequencies. They are negative from index wrap on.
func listFrequencies(n, count, wrap int, spacing float64) ([]float64, error) {
	const float64Bytes = 8
	if err := checkPositiveLen(n); err != nil {
		return nil, err
	}
	if int64(count) > defaultMemoryLimit/float64Bytes {
		return nil, fmt.Errorf("%w: %d frequencies need more than %d bytes", ErrTooLarge, count, defaultMemoryLimit)
	}
	step := 1 / (float64(n) * spacing)
	if step == 0 || math.IsNaN(step) || math.IsInf(step*float64(n), 0) {
		return nil, fmt.Errorf("%w: a spacing of %g gives no finite, distinct frequencies", ErrOption, spacing)
	}
	frequencies := make([]float64, count)
	for i := range frequencies {
		cycles := i
		if i >= wrap {
			cycles -= n
		}
		frequencies[i] = float64(cycles) * step
	}
	return frequencies, nil
}
