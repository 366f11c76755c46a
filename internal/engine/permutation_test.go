package engine

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
)

func TestSegmentsPermuteRowsInPlaceInAnyOrder(t *testing.T) {
	const seed = 1
	random := rand.New(rand.NewPCG(seed, 0))
	for range 500 {
		o := recipe.Order{Undo: random.IntN(2) == 0, Segments: 2 + random.IntN(9)}
		for range 1 + random.IntN(4) {
			o.Radices = append(o.Radices, 2+random.IntN(7))
		}
		n := solver.Product(o.Radices)
		o.Rotation = random.IntN(2) * (n / 2)
		starts, saved, moves := make([]int32, o.Segments+1), make([]int32, 2*o.Segments), make([]rowMove, n+n/2)
		fillOrder(o, starts, saved, moves[:0])

		rows, made := indices(n), make([]int, n)
		for _, segment := range random.Perm(o.Segments) {
			spare := -1
			for _, m := range moves[starts[segment]:starts[segment+1]] {
				value := spare
				if m.from >= 0 {
					value = rows[m.from]
				} else if m.from != spareRow {
					value = int(saved[firstSavedRow-m.from])
				}
				if m.to == spareRow {
					spare = value
				} else {
					rows[m.to], made[m.to] = value, made[m.to]+1
				}
			}
		}
		for place, row := range rows {
			if row != sourceRow(o, place) || slices.Max(made) != 1 || made[place] != 1 {
				t.Fatalf("seed %d, %+v: rows %v, each made %v times", seed, o, rows, made)
			}
		}
	}
}
