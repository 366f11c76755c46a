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

	convolution{e, radices, e.raderSpectrum(p, radices), lowBins}.block(0, 0)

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

// A convolution decimates in frequency, multiplies, and decimates in time, which leaves no digits to reverse.
type convolution struct {
	*emitter
	radices  []int
	spectrum *table
	lowBins  ref // receives the first butterfly of the signal's spectrum
}

// block emits the stages from top inwards and back, on the rows from start on.
// Where those outgrow the first-level cache, it finishes one part before the next.
func (c convolution) block(top, start int) {
	vector, last := c.vectorBytes, len(c.radices)-1
	rows, at := recipe.Product(c.radices[top:]), ref{convolutionPanel, start * vector}
	if top < last && rows*vector > c.l1/2 {
		part := rows / c.radices[top]
		c.stage(kernel.DIF, top, at, rows)
		c.block(top+1, start)
		others := loop{c.radices[top] - 1, part * vector, part * vector, part * c.elemBytes}
		c.repeat(convolutionPanel, convolutionPanel, []loop{others}, func() { c.block(top+1, start+part) })
		c.stage(kernel.DIT, top, at, rows)
		return
	}
	for i := top; i < last; i++ {
		c.stage(kernel.DIF, i, at, rows)
	}
	core := c.radices[last]
	if start == 0 {
		c.emit(c.newStep(kernel.Plain, core, at, vector, c.lowBins, vector))
	}
	product := c.newStep(kernel.Convolve, core, at, vector, at, vector)
	product.table, product.tableOffset, product.tableMoves = c.spectrum, start*c.elemBytes, withBody
	c.emit(product, loop{rows / core, core * vector, core * vector, core * c.elemBytes})
	for i := last - 1; i >= top; i-- {
		c.stage(kernel.DIT, i, at, rows)
	}
}

func (c convolution) stage(kind kernel.Kind, i int, at ref, rows int) {
	vector, radix, inner := c.vectorBytes, c.radices[i], recipe.Product(c.radices[i+1:])
	s := c.newStep(kind, radix, at, inner*vector, at, inner*vector)
	s.table = c.twiddles(inner, radix)
	if kind == kernel.DIT {
		s.opposite ^= 1
	}
	span := inner * radix
	c.emit(s, loop{inner, vector, vector, (radix - 1) * c.elemBytes}, loop{rows / span, span * vector, span * vector, 0})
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
