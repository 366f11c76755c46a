package fft_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/fft"
)

// The part that reads only w is computed once for all the items, and has to vary wherever w does.
func TestAnOperandOfACostlyPartMayHaveAnyStrides(t *testing.T) {
	const items, rows, columns = 8, 5, 7
	random, chain := newRandom(t), fft.NewChain(nil).Map("x * exp(w)")
	shape := []int{rows, columns}
	x, w := randomParts[float64](random, items*rows*columns), randomParts[float64](random, 2*rows*columns)
	for _, rowStride := range []int{2 * columns, 0, -2 * columns} {
		for _, columnStride := range []int{2, 1, 0, -1, -2} {
			l := spanning(shape, rowStride, columnStride)
			values := fft.Values{"w": strided(t, w, l.offset, shape, l.strides)}
			got, _, err := fft.RunSlices(chain, []float64(nil), x, []int{items, rows, columns}, values)
			must(t, err)
			positions := l.positions(shape)
			for i := range x {
				want := x[i] * math.Exp(w[positions[i%len(positions)]])
				if !(math.Abs(got[i]-want) <= 1e-14*math.Abs(want)) {
					t.Fatalf("with strides %v, element %d is %v, want %v", l.strides, i, got[i], want)
				}
			}
		}
	}
}

// The choice is made on bits, and those of a constant depend on the precision.
func TestWhereGivesEitherChoiceExactly(t *testing.T) {
	t.Run("single", checkChoices[float32])
	t.Run("double", checkChoices[float64])
}

func checkChoices[F part](t *testing.T) {
	x := randomParts[F](newRandom(t), 67)
	constant := func(value F) []F { return slices.Repeat([]F{value}, len(x)) }
	choices := map[string][]F{"x": x, "0": constant(0), "2": constant(2), "-3": constant(-3), "0.1": constant(0.1)}
	for first, ifPositive := range choices {
		for second, otherwise := range choices {
			want := slices.Clone(otherwise)
			for i := range x {
				if x[i] > 0 {
					want[i] = ifPositive[i]
				}
			}
			chain := fft.NewChain(nil).Map(fmt.Sprintf("where(x > 0, %s, %s)", first, second))
			for _, level := range testedLevels() {
				got, _, err := fft.RunSlices(chain, []F(nil), x, nil, nil, fft.WithSIMD(level))
				must(t, err)
				if !slices.Equal(got, want) {
					t.Fatalf("(%v) at %v gives %v, want %v", chain, level, got, want)
				}
			}
		}
	}
}
