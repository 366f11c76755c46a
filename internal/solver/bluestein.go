package solver

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
)

// Bluestein's algorithm. Since 2jk = j² + k² − (k−j)², with the chirp c[j] = w^(j²/2)
//
//	X[k] = c[k] · Σj (x[j]·c[j]) · conj(c[k−j])
//
// is a convolution, which zeros can pad to any length from 2n−1 up. It needs no
// reordering, so it vectorises along a single line.

// Chirp is the leaf that multiplies a line of N by the chirp. If Padded is not 0,
// the line has that length, and is multiplied by the conjugate chirp's spectrum.
// With is a cursor that moves as a complex operand would.
type Chirp struct {
	Sweep
	Direction
	N, Padded int
}

func (c Chirp) String() string {
	if c.Padded != 0 {
		return fmt.Sprintf("bluestein %d: times the chirp's spectrum of %d%v", c.N, c.Padded, c.Direction)
	}
	return fmt.Sprintf("bluestein %d: times the chirp%v", c.N, c.Direction)
}

// bluesteinLength is the length of the convolution for a line of n.
func (p *Solver) bluesteinLength(n int) int {
	const (
		shortGrain = 64      // leaves both sides of the four-step matrix whole vectors
		longGrain  = 64 * 64 // gives a square factor, with which a line needs no copy of itself
		manyGrains = 64      // from which rounding up to one costs little
	)
	grain := shortGrain
	if 2*n >= manyGrains*longGrain {
		grain = longGrain
	}
	return p.facts().bluesteinLengths.recall(p, multiples{grain, CeilDiv(2*n-1, grain)}, (*Solver).cheapestMultiple)
}

// multiples is those of a grain, from least times that up.
type multiples struct{ grain, least int }

func (p *Solver) cheapestMultiple(m multiples) int {
	cost := func(count int) float64 { return float64(count) * p.length(m.grain*count).twiddled.cost }
	return m.grain * slices.MinFunc(paddedLengths(m.least), func(x, y int) int { return cmp.Compare(cost(x), cost(y)) })
}

// cachedRowMethods lists none for a row that outgrows the cache.
func (p *Solver) cachedRowMethods(n int) []method {
	if !p.rowFits(n) {
		return nil
	}
	return p.rowMethods(n, Signs{})
}

// bluesteinCost is infinite for a length that is better off with its own factors.
func (p *Solver) bluesteinCost(n int) float64 {
	if p.matrices(n)[0].radices != nil && !p.needsRader(n) {
		return math.Inf(1)
	}
	m := p.bluesteinLength(n)
	product := p.kernelCost(kernel.MultiplyLanes, 1)
	forward := p.matrices(m)[0].cost
	if rows := p.cachedRowMethods(m); len(rows) > 0 {
		forward = rows[0].cost
	}
	return (2*forward+product)*float64(m)/float64(n) + 2*product
}

func (p *Solver) bluestein(ps pass, a axis) []node {
	n, e := a.Len, p.elemBytes
	m := p.bluesteinLength(n)
	padded := axis{Len: m, Src: e, Dst: e}
	line := p.Scratch(float64(m) * float64(e))
	transform := func(inverse bool) node {
		inner := ps.part("bluestein", line, line)
		inner.Direction = Direction{Inverse: inverse}
		return p.Sequence(func() []node {
			if rows := p.cachedRowMethods(m); len(rows) > 0 {
				return []node{p.rows(inner, padded, nil, settle(p, inner.name("method"), func() []method { return rows }))}
			}
			return p.line(inner, padded)
		})
	}
	product := func(c Chirp, from, to place, along axis) node {
		along.Operand = e
		return p.Sequence(func() []node {
			return []node{p.sweeps(Ports{from, to, p.Cursor()}, []axis{along}, func(s Sweep) []node {
				c.Sweep = s
				return []node{p.sweep(c, s, productFlops)}
			})}
		})
	}
	unscaled := Direction{Inverse: ps.Inverse}
	return []node{
		product(Chirp{Direction: ps.Direction, N: n}, ps.From, line, axis{Len: n, Src: a.Src, Dst: e}),
		p.zero(line.Plus(n*e), (m-n)*e),
		transform(ps.Inverse),
		product(Chirp{Direction: unscaled, N: n, Padded: m}, line, line, padded),
		transform(!ps.Inverse),
		product(Chirp{Direction: unscaled, N: n}, line, ps.To, axis{Len: n, Src: e, Dst: a.Dst}),
	}
}
