package engine

import (
	"fmt"
	"math/cmplx"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// Bluestein's algorithm. Since 2jk = j² + k² − (k−j)², with the chirp c[j] = w^(j²/2)
//
//	X[k] = c[k] · Σj (x[j]·c[j]) · conj(c[k−j])
//
// is a convolution, which zeros can pad to any length from 2n−1 up. It needs no
// reordering, so it vectorises along a single line. The recipe holds its two
// transforms as ordinary passes; these are the three products around them.

func (e *emitter) bluesteinProduct(in, out side) {
	n := e.pass.Axis.Len
	s := e.newStep(kernel.MultiplyLanes, 1, in.ref, 0, out.ref, 0)
	if e.pass.Method == recipe.Spectrum {
		s.table = e.chirpSpectrum(e.pass.Padded, n)
	} else {
		s.table = e.complexTable(fmt.Sprint("chirp ", n), n, func(j int) complex128 { return chirp(j, n) })
	}
	if pad := e.pass.Padded - n; pad > 0 {
		vectors := e.cover(pad).count()
		e.zero(out.plus((e.pass.Padded-vectors*e.lanes)*e.elemBytes), vectors)
	}
	along := e.overlapped(n, e.elemBytes)
	parts := e.cover(n).parts(along, along, along)
	if in.elem != e.elemBytes || out.elem != e.elemBytes {
		s.kernel, parts = e.portable.Find(kernel.MultiplyLanes, 1), []part{{loop: loop{n, in.elem, out.elem, e.elemBytes}}}
	}
	if e.pass.Scales {
		s.scaled = s.kernel
	}
	for _, p := range parts {
		e.emit(s.shifted(p), p.loop)
	}
}

func chirp(j, n int) complex128 { return root(int64(j)*int64(j), 2*int64(n)) }

// chirpSpectrum holds the spectrum of the conjugate chirp, wrapped to length m and divided by it.
func (c *compiler) chirpSpectrum(n, m int) *table {
	return c.spectrumTable(fmt.Sprint("chirp spectrum ", n, m), m, func(line []complex128) {
		for j := range n {
			line[j] = cmplx.Conj(chirp(j, n))
			line[(m-j)%m] = line[j]
		}
	}, func(spectrum []complex128, k int) complex128 {
		return complex(real(spectrum[k])/float64(m), imag(spectrum[k])/float64(m))
	})
}
