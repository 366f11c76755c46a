package engine

import (
	"fmt"
	"math/cmplx"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

func init() { register((*emitter).chirpProduct) }

func (e *emitter) chirpProduct(leaf solver.Chirp) {
	n, m := leaf.N, leaf.Padded
	factors := entriesOf(fmt.Sprint("chirp ", n), n, func(j int) complex128 { return chirp(j, n) })
	if m != 0 {
		factors = chirpSpectrum(n, m)
	}
	e.reverseIf(leaf.Inverse)
	w := e.newSweep(kernel.Multiply, leaf.Sweep)
	w.with, w.table, w.cursorBytes, w.scales = leaf.With, e.factorTable(factors), 1, leaf.Scaled
	e.sweep(w)
}

func chirp(j, n int) complex128 { return root(int64(j)*int64(j), 2*int64(n)) }

// chirpSpectrum is the spectrum of the conjugate chirp, wrapped to length m and divided by it.
func chirpSpectrum(n, m int) entries {
	return entries{name: fmt.Sprint("chirp spectrum ", n, m), n: m, signal: func(line []complex128) {
		for j := range n {
			line[j] = cmplx.Conj(chirp(j, n))
			line[(m-j)%m] = line[j]
		}
	}, entry: func(spectrum []complex128, k int) complex128 {
		return complex(real(spectrum[k])/float64(m), imag(spectrum[k])/float64(m))
	}}
}
