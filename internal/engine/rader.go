package engine

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// Rader's algorithm. For a prime p with generator g,
//
//	X[g^−m] = x[0] + Σq x[g^q] · w^(g^(q−m))    for m < p−1
//
// is a cyclic convolution of length p−1, which zeros can pad to any length
// from 2p−3 up. X[0] is x[0] plus bin 0 of the convolution's own spectrum.

// rader emits one prime butterfly on one vector, between the rows that io gives.
func (e *emitter) rader(stage recipe.Stage, io step, scales bool) {
	p, radices, vector := stage.Radix, stage.Convolution, e.vectorBytes
	m, core := recipe.Product(radices), radices[len(radices)-1]
	work := ref{buffer: convolutionPanel}
	lowBins := work.plus(m * vector)
	e.reserve(convolutionPanel, (m+core)*vector)

	pick := e.newStep(kernel.Pick, 2, io.src, io.nest.SrcStride, work, vector)
	pick.table = e.generatorPowers(p)
	e.emit(pick, loop{p / 2, 0, 2 * vector, 2 * indexBytes})
	if m > p-1 {
		e.zero(work.plus((p-1)*vector), m-(p-1))
	}

	// Decimating in frequency and then in time leaves no digits to reverse.
	outerStage := func(kind kernel.Kind, i int) {
		radix, inner := radices[i], recipe.Product(radices[i+1:])
		s := e.newStep(kind, radix, work, inner*vector, work, inner*vector)
		s.table = e.twiddles(inner, radix)
		if kind == kernel.Join {
			s.opposite ^= 1
		}
		span := inner * radix
		e.emit(s, loop{inner, vector, vector, (radix - 1) * e.elemBytes}, loop{m / span, span * vector, span * vector, 0})
	}
	for i := range len(radices) - 1 {
		outerStage(kernel.Split, i)
	}
	e.emit(e.newStep(kernel.Plain, core, work, vector, lowBins, vector))
	product := e.newStep(kernel.Convolve, core, work, vector, work, vector)
	product.table = e.raderSpectrum(p, radices)
	e.emit(product, loop{m / core, core * vector, core * vector, core * e.elemBytes})
	for i := len(radices) - 2; i >= 0; i-- {
		outerStage(kernel.Join, i)
	}

	place := func(rows int, from ref, entry, rounds int) {
		s := e.newStep(kernel.Place, rows, from, vector, io.dst, io.nest.DstStride)
		s.table, s.tableOffset, s.bias = pick.table, entry*indexBytes, &io.src
		if scales {
			s.scaled = s.kernel
		}
		e.emit(s, loop{rounds, rows * vector, 0, rows * indexBytes})
	}
	place(2, work, p-1, p/2)
	place(1, lowBins, 2*(p-1), 1) // last, since it may overwrite x[0]
}

// generatorPowers holds g^q and then g^−q, each for q < p−1, and last a 0.
func (c *compiler) generatorPowers(p int) *table {
	return c.indexTable(fmt.Sprint("powers ", p), 2*p-1, func(indices []int32) {
		fillPowers(indices[:p], p)
		for q := 1; q < p-1; q++ {
			indices[p-1+q] = indices[p-1-q]
		}
	})
}

// raderSpectrum holds the spectrum of w^(g^−q), divided by its length, in digit-reversed order.
func (c *compiler) raderSpectrum(p int, radices []int) *table {
	m := recipe.Product(radices)
	return c.spectrumTable(fmt.Sprint("rader ", p, radices), m, func(line []complex128) {
		powers := make([]int32, p)
		fillPowers(powers, p)
		for q := range p - 1 {
			line[q] = root(int64(powers[p-1-q]), int64(p))
		}
		copy(line[m-(p-2):], line[1:p-1])
	}, func(spectrum []complex128, i int) complex128 {
		k := 0
		for d := len(radices) - 1; d >= 0; d-- {
			k, i = k*radices[d]+i%radices[d], i/radices[d]
		}
		z := spectrum[k]
		switch { // unpadded, these are Gauss sums, whose size is known exactly
		case m == p-1 && k == 0:
			z = -1
		case m == p-1:
			z *= complex(math.Sqrt(float64(p))/cmplx.Abs(z), 0)
		}
		return complex(real(z)/float64(m), imag(z)/float64(m))
	})
}

func fillPowers(powers []int32, p int) {
	g, power := generator(int64(p)), int64(1)
	for q := range powers {
		powers[q], power = int32(power), power*g%int64(p)
	}
}

// generator finds the least g whose powers reach every nonzero residue of the prime p.
func generator(p int64) int64 {
	factors := recipe.Primes(int(p - 1))
search:
	for g := int64(2); ; g++ {
		for _, f := range factors {
			if powerMod(g, (p-1)/int64(f), p) == 1 {
				continue search
			}
		}
		return g
	}
}

func powerMod(base, exponent, modulus int64) int64 {
	result := int64(1)
	for ; exponent > 0; exponent /= 2 {
		if exponent%2 == 1 {
			result = result * base % modulus
		}
		base = base * base % modulus
	}
	return result
}
