package engine

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/solver"
)

// twiddleEntries is w^(jk) for j < m and 0 < k < radix, with w the (m·radix)-th root of unity.
// In a last stage of DIT, j has the parity of the output's index, and k that of the input's.
func twiddleEntries(m, radix int, signs solver.Signs) entries {
	return entriesInRows(fmt.Sprint("twiddles ", m, radix, signs), m, radix-1, func(j int, row []complex128) {
		for k := 1; k < radix; k++ {
			row[k-1] = signed(rootOfProduct(j, k, m*radix), signs, k, j)
		}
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
