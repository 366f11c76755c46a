package engine

import (
	"fmt"
	"iter"
	"math"
	"math/cmplx"
	"slices"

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
func (e *emitter) rader(p int, c *solver.Rader, io statement, scales bool) {
	vector := e.vectorBytes
	work := c.Work.Place
	pick := e.newStatement(kernel.Pick, 2, io.src, io.nest.SrcStride, work, vector)
	pick.table = e.generatorPowers(p, c.Origin)
	e.emit(pick, over(p/2, 0, 2*vector, 2*indexBytes))
	if zeros := solver.Product(c.Radices) - (p - 1); zeros > 0 {
		padding := work.Plus((p - 1) * vector)
		e.emit(e.newStatement(kernel.Zero, 1, padding, 0, padding, 0), over(zeros, 0, vector, 0))
	}

	keepSums := func() { e.emit(e.newStatement(kernel.Plain, c.Radices[0], work, vector, c.Sums, vector)) }
	cyclic := convolution{Convolution: &c.Convolution, emitter: e, spectrum: e.raderSpectrum(p, c.Radices), blocks: c.Factors, beforeFirst: keepSums}
	cyclic.run(len(c.Radices) - 1)

	scatter := func(rows int, from place, entry, rounds int) {
		s := e.newStatement(kernel.Place, rows, from, vector, io.dst, io.nest.DstStride)
		s.table, s.with.Offset = pick.table, entry*indexBytes
		s.bias = new(io.src.Plus(c.Origin * io.nest.SrcStride))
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
			rows[q] = row
			rows[p-1+negated(q, p-1)] = row
		}
		rows[2*p-2] = int32(origin)
	})
}

// negated is −q modulo n, for q below n.
func negated(q, n int) int {
	if q == 0 {
		return 0
	}
	return n - q
}

// raderSpectrum holds the spectrum of w^(g^−q), divided by its length, in digit-reversed order.
func (c *compiler) raderSpectrum(p int, radices []int) *table {
	m := solver.Product(radices)
	spectrum := &tableSpectrum{n: m, signal: func(line []complex128) {
		for q, power := range powers(p) {
			line[negated(q, p-1)] = root(power, int64(p))
		}
		copy(line[m-(p-2):], line[1:p-1])
	}}
	rows := m / radices[0]
	e := entriesInRows(fmt.Sprint("rader ", p, radices), rows, radices[0], func(row int, to []complex128) {
		first := 0
		for _, radix := range radices[1:] {
			first = first*radix + row%radix
			row /= radix
		}
		for i := range to {
			k := first + i*rows
			z := spectrum.bins[k]
			if m == p-1 {
				z = exactGaussSum(z, k, p)
			}
			to[i] = complex(real(z)/float64(m), imag(z)/float64(m))
		}
	})
	e.spectrum = spectrum
	return c.twiddleTable(e)
}

// exactGaussSum corrects bin k of a spectrum without padding. That is a Gauss sum, whose size is known.
func exactGaussSum(z complex128, k, p int) complex128 {
	if k == 0 {
		return -1
	}
	correction := math.Sqrt(float64(p)) / cmplx.Abs(z)
	return complex(real(z)*correction, imag(z)*correction)
}

// powers yields g^q for each q < p−1, with g the generator.
func powers(p int) iter.Seq2[int, int64] {
	g := generator(p)
	return func(yield func(int, int64) bool) {
		power := int64(1)
		for q := range p - 1 {
			if !yield(q, power) {
				return
			}
			power = power * g % int64(p)
		}
	}
}

// generator is the least number whose powers reach every nonzero residue of a prime.
func generator(p int) int64 {
	factors := solver.Primes(p - 1)
	for g := int64(2); ; g++ {
		repeatsEarly := func(factor int) bool { return powerModulo(g, (p-1)/factor, int64(p)) == 1 }
		if !slices.ContainsFunc(factors, repeatsEarly) {
			return g
		}
	}
}

func powerModulo(base int64, exponent int, modulus int64) int64 {
	power := int64(1)
	for ; exponent > 0; exponent /= 2 {
		if exponent%2 == 1 {
			power = power * base % modulus
		}
		base = base * base % modulus
	}
	return power
}
