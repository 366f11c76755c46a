package engine

import (
	"fmt"
	"math/cmplx"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

func init() { register((*emitter).chirpProduct) }

func (e *emitter) chirpProduct(leaf solver.Chirp) {
	factors := chirpEntries(leaf.N)
	if leaf.Padded != 0 {
		factors = chirpSpectrum(leaf.N, leaf.Padded)
	}
	e.reverseIf(leaf.Inverse)
	w := e.newSweep(kernel.Multiply, leaf.Sweep)
	w.table = e.factorTable(factors)
	w.with, w.cursorBytes = leaf.With, 1
	w.scales = leaf.Scaled
	e.sweep(w)
}

func chirp(j, n int) complex128 { return root(int64(j)*int64(j), 2*int64(n)) }

func chirpEntries(n int) entries {
	return entriesOf(fmt.Sprint("chirp ", n), n, func(j int) complex128 { return chirp(j, n) })
}

// chirpSpectrum is the spectrum of the conjugate chirp, wrapped to length m and divided by it.
func chirpSpectrum(n, m int) entries {
	spectrum := &tableSpectrum{n: m, signal: func(line []complex128) {
		for j := range n/2 + 1 {
			line[j] = cmplx.Conj(chirp(j, n))
			line[n-j] = line[j] // the chirp is symmetric, but for the sign (−1)ⁿ
			if n%2 == 1 {
				line[n-j] = -line[j]
			}
		}
		line[n] = 0
		for j := 1; j < n; j++ {
			line[m-j] = line[j]
		}
	}}
	return spectrum.response(fmt.Sprint("chirp spectrum ", n, m))
}
