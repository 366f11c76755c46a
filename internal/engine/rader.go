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

	pick := e.newStep(kernel.Pick, 1, io.src, io.nest.SrcStride, work, 0)
	pick.table = e.generatorPowers(p)
	e.emit(pick, loop{p - 1, 0, vector, indexBytes})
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
	e.convolveCore(m, core, e.raderSpectrum(p, radices))
	for i := len(radices) - 2; i >= 0; i-- {
		outerStage(kernel.Join, i)
	}

	place := e.newStep(kernel.Place, 1, work, 0, io.dst, io.nest.DstStride)
	place.table, place.tableOffset, place.bias = pick.table, (p-1)*indexBytes, &io.src
	if scales {
		place.scaled = place.kernel
	}
	e.emit(place, loop{p - 1, vector, 0, -indexBytes})
	place.src, place.tableOffset = lowBins, p*indexBytes
	e.emit(place) // last, since it may overwrite x[0]
}

// convolveCore runs the last forward stage, the product and the first inverse stage.
func (e *emitter) convolveCore(m, radix int, spectrum *table) {
	work, vector := ref{buffer: convolutionPanel}, e.vectorBytes
	each := loop{m / radix, radix * vector, radix * vector, radix * e.elemBytes}
	if fused := e.newStep(kernel.Convolve, radix, work, vector, work, vector); fused.kernel != nil {
		fused.table = spectrum
		e.emit(fused, each)
		return
	}
	butterfly := e.newStep(kernel.Plain, radix, work, vector, work, vector)
	product := e.newStep(kernel.Weigh, 1, work, 0, work, 0)
	product.table = spectrum
	e.emit(butterfly, each)
	e.emit(product, loop{m, vector, vector, e.elemBytes})
	butterfly.opposite ^= 1
	e.emit(butterfly, each)
}

// generatorPowers holds g^0 to g^(p−1), which read backwards are the powers of 1/g, and then 0.
func (c *compiler) generatorPowers(p int) *table {
	return c.indexTable(fmt.Sprint("powers ", p), p+1, func(indices []int32) { fillPowers(indices[:p], p) })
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
