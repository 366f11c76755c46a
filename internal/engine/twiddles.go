package engine

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/solver"
)

// twiddleEntries is w^(jk) for j < m and 0 < k < radix, with w the (m·radix)-th root of unity.
// In a last stage of DIT, j has the parity of the output's index, and k that of the input's.
func (c *compiler) twiddleEntries(m, radix int, signs solver.Signs) entries {
	return entriesInRows(fmt.Sprint("twiddles ", m, radix, signs), m, radix-1, func(j int, row []complex128) {
		c.writePowers(row, 1, int64(j), int64(j), int64(m)*int64(radix))
		giveSigns(row, signs, func(i int) (input, output int) { return i + 1, j })
	})
}

func (c *compiler) twiddles(m, radix int, signs solver.Signs) *table {
	return c.twiddleTable(c.twiddleEntries(m, radix, signs))
}

// laneEntries is w^(jk) for 0 < k < radix, with w the n-th root of unity. Each vector has j from first(vector) on in its lanes.
// Here k has the parity of the output's index, and j that of the input's.
func (c *compiler) laneEntries(name string, vectors, radix, n int, signs solver.Signs, first func(vector int) int) entries {
	return entriesInRows(fmt.Sprint(name, " ", vectors, radix, n, signs), vectors, (radix-1)*c.lanes, func(vector int, to []complex128) {
		start := first(vector)
		for lane := range c.lanes {
			j := int64(start + lane)
			c.writePowers(to[lane:], c.lanes, j, j, int64(n))
		}
		giveSigns(to, signs, func(i int) (input, output int) { return start + i%c.lanes, i/c.lanes + 1 })
	})
}

// joiningEntries is the twiddles of a DIT stage whose lanes lie along the transforms that it joins, which are some runs long.
func (c *compiler) joiningEntries(run, runs, radix int) entries {
	vectors := runs * solver.Cover(run, c.lanes).Count()
	return c.laneEntries(fmt.Sprint("joining ", run), vectors, radix, run*runs*radix, solver.Signs{}, func(vector int) int { return c.vectorStart(vector, run) })
}

// vectorStart is the first element that a vector covers, among runs of that many, each with a last vector that overlaps.
func (c *compiler) vectorStart(vector, run int) int {
	each := solver.Cover(run, c.lanes).Count()
	return vector/each*run + c.laneIndex(vector%each, 0, run)
}

// splitBytes is the size of a split twiddle.
func (c *compiler) splitBytes() int { return 2 * c.vectorBytes }

// signed gives w the alternating signs of an input's index and an output's.
func signed(w complex128, signs solver.Signs, input, output int) complex128 {
	if (signs.Input && input%2 == 1) != (signs.Output && output%2 == 1) {
		return -w
	}
	return w
}

// giveSigns does so for a row of a table.
func giveSigns(row []complex128, signs solver.Signs, indices func(i int) (input, output int)) {
	if signs == (solver.Signs{}) {
		return
	}
	for i, w := range row {
		input, output := indices(i)
		row[i] = signed(w, signs, input, output)
	}
}

// laneIndex is the element that a lane of a vector covers, in a run of n whose last vector overlaps.
func (c *compiler) laneIndex(vector, lane, n int) int { return min(vector*c.lanes, n-c.lanes) + lane }
