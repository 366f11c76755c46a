package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/reference"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/plan"
)

func chainOf(b solver.Basis) *plan.Chain {
	return plan.NewChain(plan.Real, plan.Real, plan.Transform{Kind: plan.RealToReal, Bases: []solver.Basis{b}})
}

func everyBasis() (all []solver.Basis) {
	for _, orthogonal := range []bool{false, true} {
		for _, family := range []solver.Family{solver.Cosine, solver.Sine, solver.Hartley, solver.Halfcomplex} {
			for variant := 1; variant <= 4; variant++ {
				if family == solver.Cosine || family == solver.Sine || variant == 2 || variant == 3 {
					all = append(all, solver.Basis{Family: family, Type: variant, Orthogonal: orthogonal, Power: 0.5})
				}
			}
		}
	}
	return all
}

// choosing plans with some decisions made, each named by its topic.
func choosing(p *plan.Problem, c cputest.CPU, topics map[string]string) *recipe.Recipe {
	choices := plan.Choices{}
	var r *recipe.Recipe
	for range len(topics) + 1 { // one decision may lead to the next
		var decisions []plan.Decision
		r, decisions = plan.New(p, c.Description, choices)
		for _, d := range decisions {
			for topic, value := range topics {
				if strings.HasSuffix(d.Name, topic) {
					choices[d.Name] = value
				}
			}
		}
	}
	return r
}

// runOnReals transforms a copy of x in place, on dirty scratch.
func runOnReals[F float32 | float64](r *recipe.Recipe, c cputest.CPU, x []float64) []complex128 {
	transform := must(newCompiler(r, c.Description).compile(noLimit))
	soilScratch(transform)
	data := make([]F, len(x))
	for i := range x {
		data[i] = F(x[i])
	}
	at := unsafe.Pointer(&data[0])
	if err := transform.Run(&Call{Dst: at, Src: at, Items: 1, Scale: 1, Workers: 2, Limit: noLimit}); err != nil {
		panic(err)
	}
	y := make([]complex128, len(x))
	for i := range y {
		y[i] = complex(float64(data[i]), 0)
	}
	return y
}

func randomReals(n int) []float64 {
	const seed = 1
	random := rand.New(rand.NewPCG(seed, 0))
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(float32(random.NormFloat64()))
	}
	return x
}

// The lines side by side have a record for each group, and package fft compares them with direct sums.
func TestSmallTablesGiveWhatRecordsDoForEveryBasis(t *testing.T) {
	c := cputest.Zen3.Runnable()
	for _, b := range everyBasis() {
		for _, n := range []int{1, 2, 3, 10, 11, 17, 18, 19, 20, 99, 100, 101, 102, 2049, 2050} {
			if b.LogicalLength(n) == 0 {
				continue
			}
			for _, d := range []dense{{[]int{n}, []int{0}}, {[]int{n, 2}, []int{0}}, {[]int{3, n}, []int{1}}} {
				x := randomReals(solver.Product(d.shape))
				single, double := d.problem(chainOf(b), false), d.problem(chainOf(b), true)
				want := runOnReals[float64](choosing(double, c, map[string]string{"by rows": "false"}), c, x)
				small := map[string]string{"by rows": "true", "small tables": "true"}
				singleMiss := reference.RelativeError(runOnReals[float32](choosing(single, c, small), c, x), want, 1)
				doubleMiss := reference.RelativeError(runOnReals[float64](choosing(double, c, small), c, x), want, 1)
				if !(singleMiss <= 6e-7 && doubleMiss <= 1.2e-15) {
					t.Errorf("%v of %v: errors of %.3g and %.3g", b, d.shape, singleMiss, doubleMiss)
				}
			}
		}
	}
}

// leastCaches makes lines long at the least length.
func leastCaches() cputest.CPU {
	c := cputest.Zen3.Runnable()
	c.L2.Bytes = 0
	return c
}

func TestALongCosineTransformKeepsTheBoundOfSmoothLengths(t *testing.T) {
	if testing.Short() {
		t.Skip("needs long lines")
	}
	c := leastCaches()
	for variant, n := range map[int]int{1: 36001, 2: 36000, 3: 36000, 4: 33075} {
		x := randomReals(n)
		want := make([]complex128, n)
		for k, y := range reference.Trigonometric(x, false, variant) {
			want[k] = complex(y, 0)
		}
		r := planned(dense{[]int{n}, []int{0}}.problem(chainOf(solver.Basis{Family: solver.Cosine, Type: variant}), true), c)
		if miss := reference.RelativeError(runOnReals[float64](r, c, x), want, 1); !(miss <= 6e-16) {
			t.Errorf("type %d of %d: error %.3g", variant, n, miss)
		}
	}
}

func TestLongLinesWithALargePrimeFactorAreRightInBothDirections(t *testing.T) {
	if testing.Short() {
		t.Skip("needs long lines")
	}
	c := leastCaches()
	for _, d := range []dense{{[]int{2 * 16411}, []int{0}}, {[]int{181 * 191}, []int{0}}, {[]int{2, 7 * 4691}, []int{1}}} {
		transform := builtFor(c, d.problem(plan.ComplexChain, true))
		if !strings.Contains(transform.String(), "twiddle a row") {
			t.Fatalf("%v goes another way:\n%v", d, transform)
		}
		if miss := checker[complex128](d)(transform); !(miss <= 1.2e-15) {
			t.Errorf("%v: error %.3g", d, miss)
		}
		volume := solver.Product(d.shape)
		x := slices.Clone(unsafe.Slice((*complex128)(unsafe.Pointer(&randomReals(2 * volume)[0])), volume))
		y := make([]complex128, volume)
		for _, call := range []Call{{Src: unsafe.Pointer(&x[0])}, {Src: unsafe.Pointer(&y[0]), Inverse: true}} {
			call.Dst = unsafe.Pointer(&y[0])
			call.Items, call.Workers = 1, 1
			call.Scale = 1 / math.Sqrt(float64(d.shape[d.axes[0]]))
			if err := transform.Run(&call); err != nil {
				t.Fatal(err)
			}
		}
		if miss := reference.RelativeError(y, x, 1); !(miss <= 2*1.2e-15) {
			t.Errorf("%v: error %.3g there and back", d, miss)
		}
	}
}

func TestLongLinesTakeFewTimesTheirSizeOnEveryCPU(t *testing.T) {
	cosine := func(variant int) *plan.Chain { return chainOf(solver.Basis{Family: solver.Cosine, Type: variant}) }
	for _, line := range []struct {
		chain           *plan.Chain
		n               int
		tables, scratch float64 // the most, in sizes of the line
	}{
		{cosine(2), 1 << 22, 0.7, 1.1},
		{cosine(3), 10_000_000, 0.7, 1.1},
		{cosine(4), 1 << 22, 0.2, 1.1},
		{cosine(1), 1<<22 + 1, 1.2, 2.2},
		{cosine(1), 1 << 22, 1.6, 4.5},
		{cosine(2), 4_782_969, 0.2, 3.3},
		{plan.RealForwardChain, 4_782_969, 0.2, 2.3},
		{plan.RealInverseChain, 2003 * 2011, 0.2, 2.3},
		{plan.ComplexChain, 2_000_003, 3.4, 2.3},
		{plan.ComplexChain, 2003 * 2011, 0.2, 1.2},
		{plan.ComplexChain, 6 * 666_667, 1.5, 1.6},
	} {
		for _, c := range cputest.All {
			size := float64(line.n * min(line.chain.Source.ElementSize(true), line.chain.Result.ElementSize(true)))
			transform := draft(dense{[]int{line.n}, []int{0}}.problem(line.chain, true), c, func(*statement) {})
			tables, scratch := float64(transform.heldBytes)/size, float64(transform.scratchBytes)/size
			if tables > line.tables || scratch > line.scratch {
				t.Errorf("%v of %d for %v: tables of %.2f lines, and scratch of %.2f", line.chain.Steps, line.n, c, tables, scratch)
			}
		}
	}
}

func TestBothDirectionsOfALongCosineTransformShareTheirTables(t *testing.T) {
	const n = 1 << 20
	forward := portableLine(chainOf(solver.Basis{Family: solver.Cosine, Type: 2}), n)
	inverse := portableLine(chainOf(solver.Basis{Family: solver.Cosine, Type: 3, Power: 1}), n)
	if shared, all := sharedBytes(forward, inverse); shared < all*3/4 {
		t.Errorf("they share %d bytes of %d", shared, all)
	}
}
