package engine

import (
	"fmt"
	"iter"
	"math"
	"math/cmplx"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

// Rader's algorithm. For a prime p with generator g,
//
//	X[g^−m] = x[0] + Σq x[g^q] · w^(g^(q−m))    for m < p−1
//
// is a cyclic convolution of length p−1, which zeros can pad to any length
// from 2p−3 up. X[0] is x[0] plus bin 0 of the convolution's own spectrum.

// rader emits one prime butterfly on one vector, between the rows that io gives.
func (e *emitter) rader(p int, c *solver.Rader, io step, scales bool) {
	m, vector, work := solver.Product(c.Radices), e.vectorBytes, c.Work.Place
	pick := e.newStep(kernel.Pick, 2, io.src, io.nest.SrcStride, work, vector)
	pick.table = e.generatorPowers(p, c.Origin)
	e.emit(pick, over(p/2, 0, 2*vector, 2*indexBytes))
	if padding := work.Plus((p - 1) * vector); m > p-1 {
		e.emit(e.newStep(kernel.Zero, 1, padding, 0, padding, 0), over(m-(p-1), 0, vector, 0))
	}

	keepSums := func() { e.emit(e.newStep(kernel.Plain, c.Radices[0], work, vector, c.Sums, vector)) }
	cyclic := convolution{&c.Convolution, e, e.raderSpectrum(p, c.Radices), c.Factors, nil, keepSums}
	cyclic.run(len(c.Radices) - 1)

	scatter := func(rows int, from place, entry, rounds int) {
		s := e.newStep(kernel.Place, rows, from, vector, io.dst, io.nest.DstStride)
		s.table, s.with.Offset, s.bias = pick.table, entry*indexBytes, new(io.src.Plus(c.Origin*io.nest.SrcStride))
		if scales {
			s.scaled = s.kernel
		}
		e.emit(s, over(rounds, rows*vector, 0, rows*indexBytes))
	}
	scatter(2, work, p-1, p/2)
	scatter(1, c.Sums, 2*(p-1), 1) // last, since it may overwrite x[0]
}

// generatorPowers holds the rows of g^q and then of g^−q, each for q < p−1, and last that of 0.
func (c *compiler) generatorPowers(p, origin int) *table {
	return c.indexTable(fmt.Sprint("powers ", p, origin), 2*p-1, func(rows []int32) {
		for q, power := range powers(p) {
			row := int32((power + int64(origin)) % int64(p))
			rows[q], rows[p-1+(p-1-q)%(p-1)] = row, row
		}
		rows[2*p-2] = int32(origin)
	})
}

// raderSpectrum holds the spectrum of w^(g^−q), divided by its length, in digit-reversed order.
func (c *compiler) raderSpectrum(p int, radices []int) *table {
	m := solver.Product(radices)
	return c.twiddleTable(entries{name: fmt.Sprint("rader ", p, radices), n: m, signal: func(line []complex128) {
		for q, power := range powers(p) {
			line[(p-1-q)%(p-1)] = root(power, int64(p))
		}
		copy(line[m-(p-2):], line[1:p-1])
	}, entry: func(spectrum []complex128, i int) complex128 {
		k := 0
		for _, radix := range radices {
			k, i = k*radix+i%radix, i/radix
		}
		z := spectrum[k]
		switch { // unpadded, these are Gauss sums, whose size is known exactly
		case m == p-1 && k == 0:
			z = -1
		case m == p-1:
			z *= complex(math.Sqrt(float64(p))/cmplx.Abs(z), 0)
		}
		return complex(real(z)/float64(m), imag(z)/float64(m))
	}})
}

// powers yields g^q for each q < p−1, with g the least number whose powers reach every nonzero residue.
func powers(p int) iter.Seq2[int, int64] {
	g, modulus := int64(2), int64(p)
	for power, order := g, 1; order < p-1; order++ {
		if power = power * g % modulus; power == 1 && order+1 < p-1 {
			g++
			power, order = g, 0
		}
	}
	return func(yield func(int, int64) bool) {
		for q, power := 0, int64(1); q < p-1 && yield(q, power); q++ {
			power = power * g % modulus
		}
	}
}
