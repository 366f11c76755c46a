package engine

// The tables of a zoom. A chirp's phase grows as j², to far more turns than a float64 has digits to spare.
// So it is worked out in fixed point, where whole turns fall off the top, and only what is left is rounded.

import (
	"math"
	"math/bits"

	"github.com/dlfft/dlfft/plan"
)

func init() {
	registerTable((*compiler).zoomChirp)
	registerTable((*compiler).zoomSpectrum)
}

func (c *compiler) zoomChirp(t plan.Chirp) *table {
	start, halfStep := turnOf(t.Start), turnOf(t.Step/2)
	return c.factorTable(entriesOf(t.String(), t.Len, func(i int) complex128 {
		j := uint64(i)
		return rootAt(start.times(j) + halfStep.times(j*j))
	}))
}

func (c *compiler) zoomSpectrum(t plan.ChirpSpectrum) *table {
	halfStep := turnOf(-t.Step / 2)
	spectrum := &tableSpectrum{n: t.Len, signal: func(line []complex128) {
		for i := range max(t.From, t.To) {
			z := rootAt(halfStep.times(uint64(i) * uint64(i)))
			if i < t.To {
				line[i] = z
			}
			if 0 < i && i < t.From {
				line[t.Len-i] = z
			}
		}
	}}
	return c.factorTable(spectrum.response(t.String()))
}

// A turn is a fraction of the circle, with 128 bits after the point.
type turn struct{ high, low uint64 }

// turnOf drops the whole turns of a finite number.
func turnOf(x float64) turn {
	_, fraction := math.Modf(math.Abs(x))
	high, rest := math.Modf(fraction * 0x1p64)
	t := turn{uint64(high), uint64(rest * 0x1p64)}
	if x < 0 {
		var borrow uint64
		t.low, borrow = bits.Sub64(0, t.low, 0)
		t.high, _ = bits.Sub64(0, t.high, borrow)
	}
	return t
}

// times gives the first 64 bits after the point of a multiple.
func (t turn) times(n uint64) uint64 {
	carry, _ := bits.Mul64(t.low, n)
	return t.high*n + carry
}

// rootAt is exp(−2πi·t), for the first 64 bits of a turn t.
func rootAt(t uint64) complex128 { return root(int64(t>>2), 1<<62) }
