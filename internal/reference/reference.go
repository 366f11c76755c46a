// Package reference computes DFTs in double-double arithmetic, for tests to
// compare with. It shares no code with the engine, and is slow.
//
// Results are rounded once to complex128, which adds a relative L2 error of
// about 5e-17.
package reference

import (
	"math"
	"slices"
)

// Forward returns the unscaled forward transform of the row-major array x over
// the given axes, which are not negative, in O(n log n).
func Forward(x []complex128, shape, axes []int) []complex128 {
	return transform(x, shape, axes, fastLine)
}

// Direct is [Forward] straight from the definition, in O(n²) per line.
func Direct(x []complex128, shape, axes []int) []complex128 {
	return transform(x, shape, axes, directLine)
}

func transform(x []complex128, shape, axes []int, newLine func(n int) lineFunc) []complex128 {
	data := widenAll(x)
	for _, axis := range axes {
		eachLine(data, shape, axis, newLine(shape[axis]))
	}
	return roundAll(data)
}

func roundAll(data []wideComplex) []complex128 {
	result := make([]complex128, len(data))
	for i, v := range data {
		result[i] = v.rounded()
	}
	return result
}

// Outer returns the forward transform of the plane whose element (i, j) is
// column[i]·row[j], at one multiplication per element.
func Outer(column, row []complex128) []complex128 {
	down, across := widenAll(column), widenAll(row)
	fastLine(len(down))(down)
	fastLine(len(across))(across)
	result := make([]complex128, 0, len(down)*len(across))
	for _, u := range down {
		for _, v := range across {
			result = append(result, u.mul(v).rounded())
		}
	}
	return result
}

func widenAll(x []complex128) []wideComplex {
	data := make([]wideComplex, len(x))
	for i, v := range x {
		data[i] = widen(v)
	}
	return data
}

// Separable returns x with each line along each of axes replaced by what apply
// makes of it. It extends another library's 1D transform to any rank.
func Separable(x []complex128, shape, axes []int, apply func(line []complex128) []complex128) []complex128 {
	result := slices.Clone(x)
	for _, axis := range axes {
		eachLine(result, shape, axis, func(line []complex128) { copy(line, apply(line)) })
	}
	return result
}

func eachLine[T any](data []T, shape []int, axis int, update func(line []T)) {
	stride := volume(shape[axis+1:])
	line := make([]T, shape[axis])
	for block := range slices.Chunk(data, stride*len(line)) {
		for first := range stride {
			for j := range line {
				line[j] = block[first+j*stride]
			}
			update(line)
			for j, v := range line {
				block[first+j*stride] = v
			}
		}
	}
}

// RelativeError returns the L2 distance from got to want/divisor, over the norm
// of the latter, or +Inf if that is not a number, so that a NaN fails every bound.
func RelativeError[T ~complex64 | ~complex128](got []T, want []complex128, divisor float64) float64 {
	var difference, total float64
	for i, w := range want {
		g := complex128(got[i])
		re, im := math.FMA(divisor, real(g), -real(w)), math.FMA(divisor, imag(g), -imag(w))
		difference += re*re + im*im
		total += real(w)*real(w) + imag(w)*imag(w)
	}
	if difference == 0 {
		return 0
	}
	if ratio := math.Sqrt(difference / total); !math.IsNaN(ratio) {
		return ratio
	}
	return math.Inf(1)
}
