package engine

import (
	"fmt"
	"math"

	"github.com/dlfft/dlfft/internal/solver"
)

// root is exp(−2πi·k/n). The angle is reduced in integers, to at most π/4.
func root(k, n int64) complex128 {
	k %= n
	quarters := (8*k + n) / (2 * n)
	sin, cos := math.Sincos(math.Pi / 2 * (float64(4*k-quarters*n) / float64(n)))
	for range quarters {
		sin, cos = cos, -sin
	}
	return complex(cos, -sin)
}

func rootOfProduct(j, k, n int) complex128 { return root(int64(j)*int64(k), int64(n)) }

// twiddleEntries is w^(jk) for j < m and 0 < k < radix, with w the (m·radix)-th root of unity.
// In a last stage of DIT, j has the parity of the output's index, and k that of the input's.
func twiddleEntries(m, radix int, signs solver.Signs) entries {
	return entriesOf(fmt.Sprint("twiddles ", m, radix, signs), m*(radix-1), func(i int) complex128 {
		j, k := i/(radix-1), i%(radix-1)+1
		return signed(rootOfProduct(j, k, m*radix), signs, k, j)
	})
}

func (c *compiler) twiddles(m, radix int, signs solver.Signs) *table {
	return c.twiddleTable(twiddleEntries(m, radix, signs))
}

// signed gives w the alternating signs of an input's index and an output's.
func signed(w complex128, signs solver.Signs, input, output int) complex128 {
	if (signs.Input && input%2 == 1) != (signs.Output && output%2 == 1) {
		return -w
	}
	return w
}

// laneIndex is the element that a lane of a vector covers, in a run of n whose last vector overlaps.
func (c *compiler) laneIndex(vector, lane, n int) int { return min(vector*c.lanes, n-c.lanes) + lane }
