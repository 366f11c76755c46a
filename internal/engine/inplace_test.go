package engine

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/plan"
)

// paddedProblem has a batch of row-major items, each of whose rows has room for its spectrum.
func paddedProblem(chain *plan.Chain, items int, shape []int) (p *plan.Problem, rowReals, reals int) {
	n := shape[len(shape)-1]
	if rowReals = 2 * n; chain.Source != plan.Complex {
		rowReals = 2 * (n/2 + 1)
	}
	in := func(f plan.Format, reals int) int { return reals * 4 / f.ElementSize(false) }
	item, reals := []axis{over(n, 1, 1, 1)}, rowReals
	for _, n := range slices.Backward(shape[:len(shape)-1]) {
		item, reals = slices.Insert(item, 0, over(n, in(chain.Source, reals), in(chain.Result, reals), reals/2)), reals*n
	}
	p = problemAlong(chain, item, []axis{over(items, in(chain.Source, reals), in(chain.Result, reals), 0)})
	p.Overwrite = chain == plan.RealInverseChain
	return p, rowReals, items * reals
}

// Any of these recipes may come from measuring, or from a file.
func TestAnyRecipeGivesTheSameBitsInPlaceAndWithWorkers(t *testing.T) {
	const seed = 1
	random, cases := rand.New(rand.NewPCG(seed, 0)), 600
	if testing.Short() {
		cases = 24
	}
	side := func(most int) int { return (1 + random.IntN(most)) << random.IntN(3) }
	for i := range cases {
		shape := [][]int{{side(30), side(60)}, {side(4), side(4)}, {side(6), side(3), side(12)}, {1024 * side(3)}}[random.IntN(4)]
		chain, c := chains[i%len(chains)], cputest.All[random.IntN(len(cputest.All))].Runnable()
		p, rowReals, reals := paddedProblem(chain, []int{1, 1, 2, 19}[random.IntN(4)], shape)
		transform := must(newCompiler(randomRecipe(random, p, c), c.Description).compile(noLimit))

		input := make([]float32, reals)
		for i := range input {
			input[i] = float32(random.NormFloat64())
		}
		run := func(dst, src []float32, workers int) {
			soilScratch(transform)
			call := &Call{Dst: unsafe.Pointer(&dst[0]), Src: unsafe.Pointer(&src[0]), Operand: unsafe.Pointer(&input[0]), Items: 1, Scale: 0.5, Workers: workers, Limit: noLimit}
			if err := transform.Run(call); err != nil {
				t.Fatal(err)
			}
		}
		apart, inPlace, used := make([]float32, reals), slices.Clone(input), rowReals
		run(apart, slices.Clone(input), 1)
		run(inPlace, inPlace, 3)
		if chain.Result == plan.Real {
			used = shape[len(shape)-1]
		}
		for row := 0; row < reals; row += rowReals {
			if !slices.Equal(apart[row:][:used], inPlace[row:][:used]) {
				t.Fatalf("seed %d, %+v for %v: row %d differs with\n%v", seed, p, c, row/rowReals, transform)
			}
		}
	}
}
