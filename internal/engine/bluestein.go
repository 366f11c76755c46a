package engine

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

func init() { register((*emitter).chirpProduct) }

func (e *emitter) chirpProduct(leaf solver.Chirp) {
	factors := e.chirpEntries(leaf.N)
	if leaf.Padded != 0 {
		factors = e.chirpSpectrum(leaf.N, leaf.Padded)
	}
	e.reverseIf(leaf.Inverse)
	w := e.newSweep(kernel.Multiply, leaf.Sweep)
	w.table = e.factorTable(factors)
	w.with, w.cursorBytes = leaf.With, 1
	w.scales = leaf.Scaled
	e.sweep(w)
}

// writeChirp writes a row of the chirp of n, from element first on.
func (c *compiler) writeChirp(to []complex128, first, n int) {
	j, period := int64(first), 2*int64(n)
	if !c.hasSpareDigits() {
		for i := range to {
			to[i] = root(j*j, period)
			j++
		}
		return
	}
	value, step, growth := root(j*j, period), root(2*j+1, period), root(2, period)
	for i := range to {
		to[i] = value
		value *= step
		step *= growth
	}
}

func (c *compiler) chirpEntries(n int) entries {
	write := func(row int, to []complex128) { c.writeChirp(to, row*usualRow, n) }
	return entries{name: fmt.Sprint("chirp ", n), n: n, width: usualRow, write: write}
}

// chirpSpectrum is the spectrum of the conjugate chirp, wrapped to length m and divided by it.
func (c *compiler) chirpSpectrum(n, m int) entries {
	spectrum := &tableSpectrum{n: m, signal: func(line []complex128) {
		half := line[:n/2+1]
		for first := 0; first < len(half); first += usualRow {
			c.writeChirp(half[first:min(first+usualRow, len(half))], first, n)
		}
		for j, z := range half {
			half[j] = complex(real(z)/float64(m), -imag(z)/float64(m))
		}
		for j := len(half); j < n; j++ {
			line[j] = line[n-j] // the chirp is symmetric, but for the sign (−1)ⁿ
			if n%2 == 1 {
				line[j] = -line[j]
			}
		}
		for j := 1; j < n; j++ {
			line[m-j] = line[j]
		}
	}}
	write := func(row int, to []complex128) { copy(to, spectrum.bins[row*usualRow:]) }
	return entries{name: fmt.Sprint("chirp spectrum ", n, m), n: m, width: usualRow, write: write, spectrum: spectrum}
}
