// Package nufft computes non-uniform FFTs: sums between the modes f of a regular array, of
// one to three dimensions, and the values c at points x that lie anywhere.
//
//	Forward (type 2):  c[j] = Σ f[k]·exp(−i·k·x[j]),  over the modes k
//	Adjoint (type 1):  f[k] = Σ c[j]·exp(+i·k·x[j]),  over the points j
//
// Along an axis of n modes, k runs from −⌊n/2⌋ to ⌊(n−1)/2⌋. Points are in radians, and may lie anywhere on the real line.
// Neither sum is scaled, and neither is the inverse of the other.
//
// A [Plan] reads and sorts its points once, and then runs any number of times, from any number of goroutines.
//
// # Accuracy
//
// The tolerance bounds the error's 2-norm as a part of the result's, for data that do not cancel. A lone mode
// at the very edge may err by about twice that over scattered points, and by about five times at the worst point.
// A point more than 10¹⁰/n radians from zero may first be folded to a float64 within ±π, which moves it by less than its own rounding.
//
// Forward and Adjoint are adjoint to rounding, whatever the tolerance.
// A result's bits do not depend on the workers, or on an item's place in a batch.
//
// # Errors
//
// Beside [ErrPoint] and [ErrTolerance], errors wrap those of package fft. A call that is refused has written nothing.
package nufft
