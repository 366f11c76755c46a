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

// twiddles holds w^(jk) for j < m and 0 < k < radix, with w the (m·radix)-th root of unity.
func (c *compiler) twiddles(m, radix int) *table {
	return c.complexTable(fmt.Sprint("twiddles ", m, radix), m*(radix-1), func(i int) complex128 {
		return rootOfProduct(i/(radix-1), i%(radix-1)+1, m*radix)
	})
}

// turnTwiddles holds the same numbers with j in the lanes.
func (e *emitter) turnTwiddles(m, radix int) *table {
	lanes := e.lanes
	return e.complexTable(fmt.Sprint("turn ", m, radix), e.cover(m).count()*(radix-1)*lanes, func(i int) complex128 {
		vector := i / lanes
		return rootOfProduct(min(vector/(radix-1)*lanes, m-lanes)+i%lanes, vector%(radix-1)+1, m*radix)
	})
}

// matrixTwiddles holds w^(jk) for row k and column j, in square blocks that run down the columns.
func (e *emitter) matrixTwiddles(rows, columns int) *table {
	lanes, down := e.lanes, e.cover(rows).count()
	return e.complexTable(fmt.Sprint("matrix ", rows, columns), e.cover(columns).count()*down*lanes*lanes, func(i int) complex128 {
		block := i / (lanes * lanes)
		k := min(block%down*lanes, rows-lanes) + i/lanes%lanes
		return rootOfProduct(min(block/down*lanes, columns-lanes)+i%lanes, k, rows*columns)
	})
}

// signs holds (−1)^j for j < n.
func (c *compiler) signs(n int) *table {
	return c.complexTable(fmt.Sprint("signs ", n), n, func(j int) complex128 { return complex(float64(1-j%2*2), 0) })
}
