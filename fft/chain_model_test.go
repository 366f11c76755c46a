package fft_test

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
)

// A model is a row-major array that takes a chain's steps one by one, in double precision.
type model struct {
	shape  []int
	axes   []int // the chain's
	values []complex128
	isReal bool
}

// each builds an array from a function of the index.
func (m model) each(shape []int, value func(index []int) complex128) model {
	values, index := make([]complex128, count(shape)), make([]int, len(shape))
	for i := range values {
		for d, rest := len(shape)-1, i; d >= 0; d-- {
			index[d], rest = rest%shape[d], rest/shape[d]
		}
		values[i] = value(index)
	}
	return model{shape, m.axes, values, m.isReal}
}

// at broadcasts.
func (m model) at(index []int) complex128 {
	place := 0
	for d, n := range m.shape {
		place = place*n + index[len(index)-len(m.shape)+d]%n
	}
	return m.values[place]
}

func (m model) mapped(isReal bool, f func(complex128) complex128) model {
	m.values, m.isReal = slices.Clone(m.values), isReal
	for i, z := range m.values {
		m.values[i] = f(z)
	}
	return m
}

// moved takes each element along an axis from the index that source gives, or makes it zero if that is negative.
func (m model) moved(axis, n int, source func(i int) int) model {
	shape := slices.Clone(m.shape)
	shape[axis] = n
	return m.each(shape, func(index []int) complex128 {
		if index[axis] = source(index[axis]); index[axis] < 0 || index[axis] >= m.shape[axis] {
			return 0
		}
		return m.at(index)
	})
}

func (m model) rolled(sign int) model {
	for _, axis := range m.axes {
		n := m.shape[axis]
		m = m.moved(axis, n, func(i int) int { return (i + n - sign*(n/2)) % n })
	}
	return m
}

func (m model) fourier(dir direction, norm fft.Norm) model {
	flip := func(z complex128) complex128 {
		if dir.inverse {
			return cmplx.Conj(z)
		}
		return z
	}
	m = m.mapped(false, flip)
	m.values = reference.Forward(m.values, m.shape, m.axes)
	divisor := complex(dir.divisor(norm, problem{m.shape, m.axes}.points()), 0)
	return m.mapped(false, func(z complex128) complex128 { return flip(z) / divisor })
}

func (m model) last() int { return m.axes[len(m.axes)-1] }

func (m model) rfft(norm fft.Norm) model {
	return m.fourier(directions[0], norm).resized(m.last(), m.shape[m.last()]/2+1, fft.AnchorStart)
}

// irfft counts each bin that has a mirror image twice, and takes the real part.
func (m model) irfft(n int, norm fft.Norm) model {
	half := m.resized(m.last(), n/2+1, fft.AnchorStart).resized(m.last(), n, fft.AnchorStart)
	return m.each(half.shape, func(index []int) complex128 {
		if k := index[m.last()]; k > 0 && 2*k < n {
			return 2 * half.at(index)
		}
		return half.at(index)
	}).fourier(directions[1], norm).realPart()
}

func (m model) realPart() model {
	return m.mapped(true, func(z complex128) complex128 { return complex(real(z), 0) })
}

func (m model) resized(axis, to int, anchor fft.Anchor) model {
	from := m.shape[axis]
	return m.moved(axis, to, func(i int) int {
		switch frequency := (i+to/2)%to - to/2; {
		case anchor == fft.AnchorStart:
			return i
		case anchor == fft.AnchorCenter:
			return i - to/2 + from/2
		case frequency < -(from/2) || frequency > (from-1)/2:
			return -1
		default:
			return (frequency + from) % from
		}
	})
}

func (m model) combined(operand model, isReal bool, f func(z, w complex128) complex128) model {
	extra := max(0, len(operand.shape)-len(m.shape))
	shape := append(slices.Repeat([]int{1}, extra), m.shape...)
	for d, n := range operand.shape {
		at := &shape[len(shape)-len(operand.shape)+d]
		*at = max(*at, n)
	}
	result := m.each(shape, func(index []int) complex128 { return f(m.at(index), operand.at(index)) })
	result.axes, result.isReal = slices.Clone(m.axes), isReal
	for i := range result.axes {
		result.axes[i] += extra
	}
	return result
}

func withModulus(z, of complex128) complex128 {
	if z == 0 {
		z = 1
	}
	return z * complex(cmplx.Abs(of)/cmplx.Abs(z), 0)
}

func (m model) summed(axis int) model {
	result := m.each(slices.Delete(slices.Clone(m.shape), axis, axis+1), func(index []int) (sum complex128) {
		whole := slices.Insert(slices.Clone(index), axis, 0)
		var excess complex128 // Kahan's: a plain sum of many terms errs more than the chain's
		for whole[axis] = 0; whole[axis] < m.shape[axis]; whole[axis]++ {
			term := m.at(whole) - excess
			next := sum + term
			excess = (next - sum) - term
			sum = next
		}
		return sum
	})
	result.axes = slices.Clone(m.axes)
	for i, a := range result.axes {
		if a > axis {
			result.axes[i]--
		}
	}
	return result
}

// phaseGrowth is how much taking the phase magnifies errors that are spread evenly.
func (m model) phaseGrowth() float64 {
	rms, sum := convolveNorm(m.values)/math.Sqrt(float64(len(m.values))), 0.0
	for _, z := range m.values {
		sum += math.Pow(rms/cmplx.Abs(z), 2)
	}
	return math.Sqrt(sum / float64(len(m.values)))
}
