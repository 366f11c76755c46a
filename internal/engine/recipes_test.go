package engine

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/reference"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

var chains = []*plan.Chain{
	plan.ComplexChain, plan.CenteredChain, plan.RealForwardChain, plan.RealInverseChain, plan.FilterChain, plan.RealFilterChain,
}

// dense is a row-major array, and the axes of its items.
type dense struct{ shape, axes []int }

func (d dense) problem(chain *plan.Chain, double bool) *plan.Problem {
	var item, batch []axis
	for i, n := range d.shape {
		stride := solver.Product(d.shape[i+1:])
		if len(item) < len(d.axes) && d.axes[len(item)] == i {
			item = append(item, over(n, stride, stride, stride))
		} else {
			batch = append(batch, over(n, stride, stride, 0))
		}
	}
	p := problemAlong(chain, item, batch)
	p.Double = double
	return p
}

// problemAlong takes axes whose third stride is that of a filter's response.
func problemAlong(chain *plan.Chain, item, batch []axis) *plan.Problem {
	var axes []plan.Axis
	response := plan.Operand{Format: plan.Complex}
	for _, a := range slices.Concat(item, batch) {
		axes = append(axes, plan.Axis{Len: a.Len, Src: a.Src, Dst: a.Dst})
		response.Strides = append(response.Strides, a.Operand)
	}
	p := &plan.Problem{Chain: chain, Item: axes[:len(item)], Batch: axes[len(item):]}
	if len(chain.Steps) > 1 {
		p.Operands = []plan.Operand{response}
	}
	return p
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func planned(p *plan.Problem, c cputest.CPU) *recipe.Recipe {
	r, _ := plan.New(p, c.Description, nil)
	return r
}

// builtAt builds the usual recipe for this CPU.
func builtAt(level simd.Level, p *plan.Problem) *Transform {
	host := must(cpu.Host(level))
	r, _ := plan.New(p, host, nil)
	return must(Compile(r, host, noLimit))
}

// eachRecipe gives the default recipe, then every one that a measuring planner tries first.
func eachRecipe(p *plan.Problem, c cputest.CPU, see func(*recipe.Recipe)) {
	r, decisions := plan.New(p, c.Description, plan.Choices{})
	see(r)
	for _, decision := range decisions {
		for _, option := range decision.Options[1:] {
			r, _ := plan.New(p, c.Description, plan.Choices{decision.Name: option})
			see(r)
		}
	}
}

// draft sees each kernel statement of a transform that needs no memory for tables, and no CPU that runs the kernels.
func draft(p *plan.Problem, c cputest.CPU, see func(*statement)) *Transform {
	r := planned(p, c)
	return seeingStatements(newCompiler(r, c.Description), see).draft()
}

func seeingStatements(c *compiler, see func(*statement)) *compiler {
	c.wrap = func(_ *recipe.Leaf, p program) program {
		p.visit(1, func(s *statement, _ float64) { see(s) })
		return p
	}
	return c
}

// soilScratch leaves NaN in the scratch that a transform will take.
func soilScratch(t *Transform) {
	DropIdleScratch()
	dirt := must(takeWorkspace(t.scratchBytes))
	for i, words := 0, unsafe.Slice((*uint64)(dirt.scratch), t.scratchBytes/8); i < len(words); i++ {
		words[i] = math.MaxUint64 // a NaN in either precision
	}
	dirt.release()
}

// checker returns a function that runs a transform on dirty scratch and gives its error.
func checker[C complex64 | complex128](d dense) func(*Transform) float64 {
	const seed, scale = 1, 0.5
	random := rand.New(rand.NewPCG(seed, 0))
	wide := make([]complex128, solver.Product(d.shape))
	for i := range wide {
		wide[i] = complex128(C(complex(random.NormFloat64(), random.NormFloat64())))
	}
	want := reference.Forward(wide, d.shape, d.axes)
	return func(t *Transform) float64 {
		soilScratch(t)
		data := make([]C, len(wide))
		for i := range data {
			data[i] = C(wide[i])
		}
		at := unsafe.Pointer(&data[0])
		if err := t.Run(&Call{Dst: at, Src: at, Items: 1, Scale: scale, Workers: 2, Limit: noLimit}); err != nil {
			panic(err)
		}
		return reference.RelativeError(data, want, 1/scale)
	}
}

func TestEveryOptionOfThePlannerIsRight(t *testing.T) {
	cases := []dense{
		{[]int{3, 14, 20}, []int{1, 2}}, {[]int{9, 74}, []int{0, 1}}, {[]int{263}, []int{0}},
		{[]int{323, 9}, []int{0}}, {[]int{360}, []int{0}}, {[]int{10, 12, 3}, []int{0, 1}}, {[]int{32, 130}, []int{0, 1}},
		{[]int{19, 3, 5}, []int{1, 2}}, {[]int{24, 67}, []int{0, 1}}, {[]int{3 << 10}, []int{0}}, {[]int{20 * 17 * 19}, []int{0}},
	}
	if !testing.Short() {
		cases = append(cases, dense{[]int{200, 384}, []int{0, 1}}, dense{[]int{2, 16 * 37, 135}, []int{1, 2}}, dense{[]int{37 * 41, 11}, []int{0}}, dense{[]int{9, 2003}, []int{1}},
			dense{[]int{3 * 37 * 1024}, []int{0}}, dense{[]int{30, 36, 40}, []int{0, 1, 2}}, dense{[]int{20011}, []int{0}})
	}
	for i, d := range cases {
		single, double := checker[complex64](d), checker[complex128](d)
		for _, level := range simd.Available() {
			if testing.Short() && level != simd.Best() {
				continue
			}
			c := cputest.All[i%len(cputest.All)].At(level)
			for isDouble, check := range map[bool]func(*Transform) float64{false: single, true: double} {
				bound := map[bool]float64{false: 6e-7, true: 1.2e-15}[isDouble]
				eachRecipe(d.problem(plan.ComplexChain, isDouble), c, func(r *recipe.Recipe) {
					if e := check(must(newCompiler(r, c.Description).compile(noLimit))); !(e <= bound) {
						t.Errorf("%v for %v: error %.3g with\n%v", d, c, e, r)
					}
				})
			}
		}
	}
}

func TestRecipesForLargeProblemsAreRightForEveryCPU(t *testing.T) {
	if testing.Short() {
		t.Skip("needs large problems")
	}
	for _, d := range []dense{{[]int{1 << 16, 12}, []int{0, 1}}, {[]int{630 * 625}, []int{0}}, {[]int{640, 1000}, []int{0, 1}}} {
		check := checker[complex64](d)
		for _, c := range cputest.All {
			c = c.Runnable()
			r := planned(d.problem(plan.ComplexChain, false), c)
			if e := check(must(newCompiler(r, c.Description).compile(noLimit))); !(e <= 3e-7) {
				t.Errorf("%v for %v: error %.3g with\n%v", d, c, e, r)
			}
		}
	}
}

func TestEveryKernelIsReachedByAPlanOrByMeasuring(t *testing.T) {
	if testing.Short() {
		t.Skip("plans thousands of problems")
	}
	for level := simd.Portable; level <= simd.NEON; level++ {
		for _, double := range []bool{false, true} {
			c, reached := cputest.Zen3.At(level), map[*kernel.Kernel]bool{}
			see := func(s *statement) { reached[s.kernel], reached[s.scaled] = true, true }
			reach := func(chain *plan.Chain, cases ...dense) {
				for _, d := range cases {
					draft(d.problem(chain, double), c, see)
				}
			}
			tryAll := func(chain *plan.Chain, d dense) {
				eachRecipe(d.problem(chain, double), c, func(r *recipe.Recipe) { seeingStatements(newCompiler(r, c.Description), see).draft() })
			}
			for variant := 1; variant <= 4; variant++ {
				basis := solver.Basis{Family: solver.Cosine, Type: variant}
				reach(plan.NewChain(plan.Real, plan.Real, plan.Transform{Kind: plan.RealToReal, Bases: []solver.Basis{basis}}), dense{[]int{256}, []int{0}}, dense{[]int{40, 64}, []int{0}})
				for n := 2; n <= 16; n++ {
					reach(plan.NewChain(plan.Real, plan.Real, plan.Transform{Kind: plan.RealToReal, Bases: []solver.Basis{basis}}), dense{[]int{n, 64}, []int{0}}, dense{[]int{32, n}, []int{1}})
				}
				for _, n := range []int{36, 160, 1024} {
					tryAll(plan.NewChain(plan.Real, plan.Real, plan.Transform{Kind: plan.RealToReal, Bases: []solver.Basis{basis, basis}}), dense{[]int{n, 37}, []int{0, 1}})
				}
			}
			reach(plan.CenteredChain, dense{[]int{64, 64}, []int{0}})
			for _, format := range []plan.Format{plan.Real, plan.Complex} {
				reversed := []plan.Axis{{Len: 64, Src: -1, Dst: 1}}
				draft(&plan.Problem{Chain: plan.NewChain(format, format, plan.Copy{}), Double: double, Item: reversed}, c, see)
			}
			for radix := 2; radix <= kernel.MaxRadix; radix++ {
				lanes := c.Kernels(double).Lanes
				tryAll(plan.ComplexChain, dense{[]int{16, radix}, []int{0, 1}})
				tryAll(plan.ComplexChain, dense{[]int{radix * lanes}, []int{0}})
				tryAll(plan.ComplexChain, dense{[]int{radix * radix, 16}, []int{0, 1}})
				for _, n := range []int{radix * lanes, radix * 31, radix * 32} {
					reachPadded(n, c, double, see)
				}
				reach(plan.RealForwardChain, dense{[]int{2 * radix * lanes}, []int{0}})
				tryAll(plan.ComplexChain, dense{[]int{radix << 12}, []int{0}})
				for _, rest := range []int{13 * 13 * 13 * 13, 11 * 11 * 11 * 11, 7 * 7 * 7 * 7 * 7, 13 * 13 * 13 * 32, 8 * 17 * 17 * 16} {
					reach(plan.ComplexChain, dense{[]int{radix * rest}, []int{0}})
				}
				for _, chain := range []*plan.Chain{plan.RealForwardChain, plan.RealInverseChain} {
					reach(chain, dense{[]int{radix * 37}, []int{0}}, dense{[]int{radix * radix * radix}, []int{0}}, dense{[]int{64, radix}, []int{0}})
				}
			}
			for n := 1; n <= 2400; n++ {
				reach(plan.ComplexChain, dense{[]int{16, n}, []int{1}}, dense{[]int{n, 1024}, []int{0}})
				if n <= 40 {
					reach(plan.ComplexChain, dense{[]int{n, 17}, []int{0}}, dense{[]int{n * n}, []int{0}}, dense{[]int{1<<17 + n}, []int{0}})
				}
				if n <= 64 {
					reach(plan.FilterChain, dense{[]int{n * n, 72}, []int{0, 1}})
				}
			}
			for _, chain := range []*plan.Chain{plan.RealForwardChain, plan.RealInverseChain} {
				reach(chain, dense{[]int{8, 64}, []int{0, 1}}, dense{[]int{8, 63}, []int{0, 1}}, dense{[]int{64, 16}, []int{0}}, dense{[]int{63, 16}, []int{0}})
				reach(chain, dense{[]int{64, 64}, []int{0}}, dense{[]int{225, 64}, []int{0}}, dense{[]int{19 * 47}, []int{0}})
				reach(chain, dense{[]int{1 << 12}, []int{0}}, dense{[]int{1 << 20}, []int{0}})
			}
			for taps := 1; taps <= kernel.MostTaps; taps++ {
				reachDirectSums(taps, c, double, see)
			}
			set := c.Kernels(double)
			var missed []string
			for i, k := range set.Kernels {
				if kernel.Elementwise(k.Kind, double) != nil {
					reachElementwise(k.Kind, c, double, see)
				}
				if !reached[&set.Kernels[i]] && k.Kind != kernel.Burn {
					missed = append(missed, fmt.Sprint(k.Kind, "/", k.Radix))
				}
			}
			if missed != nil {
				t.Errorf("%v: no plan uses these kinds and radices: %v", kernel.Seal(set), missed)
			}
		}
	}
}

// reachPadded pads rows, and then columns, to n.
func reachPadded(n int, c cputest.CPU, double bool, see func(*statement)) {
	for d, shape := range [][]int{{n / 2, 16}, {16, n / 2}} {
		chain := plan.NewChain(plan.Complex, plan.Complex,
			plan.Resize{Dimension: d, From: n / 2, To: n, Kept: []plan.Piece{{Len: n / 2}}},
			plan.Transform{Kind: plan.DFT, Along: []int{d}, Scale: 1},
		)
		eachRecipe(dense{shape, []int{0, 1}}.problem(chain, double), c, func(r *recipe.Recipe) { seeingStatements(newCompiler(r, c.Description), see).draft() })
	}
}

// reachDirectSums convolves columns with one kernel for all, and with one for each.
func reachDirectSums(taps int, c cputest.CPU, double bool, see func(*statement)) {
	step := plan.DirectSum{Windows: []plan.Window{{Taps: taps, Result: 1}}}
	for _, format := range []plan.Format{plan.Real, plan.Complex} {
		for _, strides := range [][]int{{1, 0}, {256, 1}} {
			problem := dense{[]int{taps, 256}, []int{0}}.problem(plan.NewChain(format, format, step), double)
			problem.Operands = []plan.Operand{{Format: format, Strides: strides}}
			draft(problem, c, see)
		}
	}
}

func reachElementwise(kind kernel.Kind, c cputest.CPU, double bool, see func(*statement)) {
	unit := over(1, 1, 1, 1)
	leaf := solver.ElementSweep{Sweep: solver.Sweep{Line: unit.Every(1, 5*2*c.Kernels(double).Lanes)}, Kind: kind, Unit: unit}
	r := &recipe.Recipe{Kernels: c.Kernels(double), Root: &recipe.Leaf{Algorithm: leaf}}
	seeingStatements(newCompiler(r, c.Description), see).draft()
}

func TestKernelCallsOfEveryOperationDoBoundedWork(t *testing.T) {
	for _, d := range []dense{
		{[]int{1 << 22}, []int{0}}, {[]int{1000003}, []int{0}}, {[]int{4096, 2048}, []int{0, 1}},
		{[]int{100003, 16}, []int{0}}, {[]int{1 << 20, 3}, []int{0, 1}}, {[]int{3, 1 << 20}, []int{0}}, {[]int{1 << 18, 16}, []int{0}},
	} {
		for i, chain := range chains {
			for j, c := range cputest.All {
				if testing.Short() && i != j {
					continue
				}
				draft(d.problem(chain, false), c, func(s *statement) {
					bytes := max(s.kernel.Radix, 1) * c.Single.VectorBytes()
					for _, l := range s.nest.Loops {
						if bytes *= l.Count; l.Count < 1 || bytes > 256<<10 {
							t.Fatalf("%v of %v for %v: a call with loops %v of radix %d", chain.Steps, d, c, s.nest.Loops, s.kernel.Radix)
						}
					}
				})
			}
		}
	}
}

func TestProgramsDoNotGrowWithTheLength(t *testing.T) {
	const longest = min(1<<28, math.MaxInt>>8)
	for _, chain := range chains {
		for _, c := range cputest.All {
			for _, n := range []int{longest &^ 1023, longest/2 | 1} {
				steps := 0
				draft(dense{[]int{n}, []int{0}}.problem(chain, false), c, func(*statement) { steps++ })
				if steps > 1000 {
					t.Errorf("%v of %d for %v takes %d steps", chain.Steps, n, c, steps)
				}
			}
		}
	}
}

func TestTablesOfALongSmoothLineAreFarSmallerThanTheLine(t *testing.T) {
	for _, c := range cputest.All {
		for _, n := range []int{9000000, 1 << 23, 3 * 3 * 5 * 5 * 7 * 7 * 11 * 13} {
			for _, chain := range chains[:2] {
				if held := draft(dense{[]int{n}, []int{0}}.problem(chain, true), c, func(*statement) {}).heldBytes; held > 16*int64(n)/6 {
					t.Errorf("%v of %d for %v holds %d bytes", chain.Steps, n, c, held)
				}
			}
		}
	}
}

func TestFoldedPlanesTakeAnyRowPitchOutOfPlace(t *testing.T) {
	const seed, h, w, srcPitch, dstPitch, items = 1, 48, 128, 131, -133, 2
	random := rand.New(rand.NewPCG(seed, 0))
	column := axis{Len: h, Src: srcPitch, Dst: dstPitch}
	problem := &plan.Problem{Chain: plan.ComplexChain, Item: []plan.Axis{{Len: column.Len, Src: column.Src, Dst: column.Dst}, {Len: w, Src: 1, Dst: 1}}, Double: true, Repeat: plan.Axis{Src: h * -dstPitch, Dst: h * -dstPitch}}
	src, dst := make([]complex128, items*problem.Repeat.Dst), make([]complex128, items*problem.Repeat.Dst)
	for i := range src {
		src[i] = complex(random.NormFloat64(), random.NormFloat64())
	}
	gather := func(data []complex128, first, pitch int) (packed []complex128) {
		for row := range items * h {
			packed = append(packed, data[first+row/h*problem.Repeat.Dst+row%h*pitch:][:w]...)
		}
		return packed
	}
	want := reference.Forward(gather(src, 0, srcPitch), []int{items, h, w}, []int{1, 2})
	c := cputest.Zen3.At(simd.Best()).Description
	r, _ := plan.New(problem, c, plan.Choices{"forward axis 1 buffered radices": "none", "forward axis 0 fold": "true"})
	if r.Kernels.Lanes > 1 && !strings.Contains(r.String(), "fold") {
		t.Fatalf("no fold in\n%v", r)
	}
	const top = (h - 1) * -dstPitch
	err := must(newCompiler(r, c).compile(noLimit)).Run(&Call{Dst: unsafe.Pointer(&dst[top]), Src: unsafe.Pointer(&src[0]), Items: items, Scale: 1, Workers: 3, Limit: noLimit})
	if e := reference.RelativeError(gather(dst, top, dstPitch), want, 1); err != nil || e > 6e-16 {
		t.Errorf("seed %d: %v, error %.3g with\n%v", seed, err, e, r)
	}
}
