package engine

import (
	"fmt"
	"math"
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
func twiddleEntries(m, radix int) entries {
	return entriesOf(fmt.Sprint("twiddles ", m, radix), m*(radix-1), func(i int) complex128 {
		return rootOfProduct(i/(radix-1), i%(radix-1)+1, m*radix)
	})
}

func (c *compiler) twiddles(m, radix int) *table { return c.twiddleTable(twiddleEntries(m, radix)) }

// laneIndex is the element that a lane of a vector covers, in a run of n whose last vector overlaps.
func (c *compiler) laneIndex(vector, lane, n int) int { return min(vector*c.lanes, n-c.lanes) + lane }
