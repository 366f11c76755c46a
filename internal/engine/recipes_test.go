package engine

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/reference"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// dense is the transform of a row-major array over some of its axes.
type dense struct{ shape, axes []int }

func (d dense) problem(double bool) plan.Problem {
	p := plan.Problem{Double: double}
	for i, n := range d.shape {
		stride := recipe.Product(d.shape[i+1:])
		if a := (plan.Axis{Len: n, Src: stride, Dst: stride}); len(p.Transform) < len(d.axes) && d.axes[len(p.Transform)] == i {
			p.Transform = append(p.Transform, a)
		} else {
			p.Batch = append(p.Batch, a)
		}
	}
	return p
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// eachRecipe gives the default recipe, then every one that a measuring planner tries first.
func eachRecipe(p plan.Problem, level simd.Level, see func(*recipe.Recipe)) {
	_, replan := recipe.Open(must(plan.New(p, level)))
	c := cputest.IceLake.At(level).Description
	r, forks := replan(c, nil)
	see(r)
	for _, fork := range forks {
		for option := 1; option < fork.Options; option++ {
			r, _ := replan(c, map[recipe.Decision]int{fork.Decision: option})
			see(r)
		}
	}
}

func planFor(c cputest.CPU, p plan.Problem) *recipe.Recipe {
	_, replan := recipe.Open(must(plan.New(p, simd.Portable)))
	r, _ := replan(c.Description, nil)
	return r
}

func (t *Transform) eachStep(see func(*step)) {
	for _, phase := range t.phases {
		for _, group := range phase.groups {
			for _, pass := range group.passes {
				for i := range 4 {
					pass.programs[i/2][i%2].visit(1, func(s *step, _ float64) { see(s) })
				}
			}
		}
	}
}

// soilScratch leaves NaN in the scratch that a transform will take.
func soilScratch(t *Transform) {
	dropIdleScratch()
	dirt := takeScratch(int(t.peakBytes - t.heldBytes))
	for i, words := 0, unsafe.Slice((*uint64)(dirt.data), dirt.bytes/8); i < len(words); i++ {
		words[i] = math.MaxUint64 // a NaN in either precision
	}
	releaseScratch(dirt)
}

// checker returns a function that runs a transform on dirty scratch and gives its error.
func checker[C complex64 | complex128](d dense) func(*Transform) float64 {
	const seed, scale = 1, 0.5
	random := rand.New(rand.NewPCG(seed, 0))
	wide := make([]complex128, recipe.Product(d.shape))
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
		if err := t.Run(Call{Dst: at, Src: at, Items: 1, Scale: scale, Workers: 2, Limit: noLimit}); err != nil {
			panic(err)
		}
		return reference.RelativeError(data, want, 1/scale)
	}
}

func TestEveryOptionOfThePlannerIsRight(t *testing.T) {
	cases := []dense{
		{[]int{3, 14, 20}, []int{1, 2}}, {[]int{9, 74}, []int{0, 1}}, {[]int{263}, []int{0}},
		{[]int{323, 9}, []int{0}}, {[]int{360}, []int{0}}, {[]int{10, 12, 3}, []int{0, 1}}, {[]int{32, 130}, []int{0, 1}},
	}
	if !testing.Short() {
		cases = append(cases, dense{[]int{200, 384}, []int{0, 1}}, dense{[]int{2, 16 * 37, 135}, []int{1, 2}}, dense{[]int{37 * 41, 11}, []int{0}}, dense{[]int{9, 2003}, []int{1}},
			dense{[]int{3 * 37 * 1024}, []int{0}}, dense{[]int{30, 36, 40}, []int{0, 1, 2}}, dense{[]int{20011}, []int{0}})
	}
	for _, d := range cases {
		single, double := checker[complex64](d), checker[complex128](d)
		for _, level := range simd.Available() {
			if testing.Short() && level != simd.Best() {
				continue
			}
			for isDouble, check := range map[bool]func(*Transform) float64{false: single, true: double} {
				bound := map[bool]float64{false: 6e-7, true: 1.2e-15}[isDouble]
				eachRecipe(d.problem(isDouble), level, func(r *recipe.Recipe) {
					if e := check(must(compile(r, level, noLimit))); e > bound {
						t.Errorf("%v: error %.3g with\n%v", d, e, r)
					}
				})
			}
		}
	}
}

func TestMeasuredRecipesAreRightAndCachedApart(t *testing.T) {
	d := dense{[]int{12, 20}, []int{0, 1}}
	p := d.problem(false)
	usual := must(Lookup(&p, simd.Best(), noLimit))
	SetMeasuring(true)
	measured := must(Lookup(&p, simd.Best(), noLimit))
	SetMeasuring(false)
	if e := checker[complex64](d)(measured); e > 3e-7 {
		t.Errorf("error %.3g with\n%v", e, measured)
	}
	if measured == usual || must(Lookup(&p, simd.Best(), noLimit)) != usual {
		t.Error("measuring changed what a default lookup returns")
	}
}

// realProblems has odd and even lines, contiguous and side by side, in both directions.
func realProblems(double bool) (problems []plan.Problem) {
	for _, d := range []dense{{[]int{8, 64}, []int{0, 1}}, {[]int{8, 63}, []int{0, 1}}, {[]int{64, 16}, []int{0}}, {[]int{63, 16}, []int{0}}} {
		for _, op := range []plan.Operation{plan.RealForward, plan.RealInverse} {
			p := d.problem(double)
			p.Operation = op
			problems = append(problems, p)
		}
	}
	return problems
}

func TestEveryKernelIsReachedByADefaultPlan(t *testing.T) {
	if testing.Short() {
		t.Skip("plans thousands of problems")
	}
	for level := simd.Portable; level <= simd.NEON; level++ {
		c := cputest.Zen3.At(level)
		for _, double := range []bool{false, true} {
			reached := map[*kernel.Kernel]bool{}
			for n := 1; n <= 2400; n++ {
				cases := []dense{{[]int{16, n}, []int{1}}, {[]int{n, 1024}, []int{0}}}
				if n <= 40 {
					cases = append(cases, dense{[]int{n, 17}, []int{0}}, dense{[]int{n * n}, []int{0}}, dense{[]int{1<<17 + n}, []int{0}})
				}
				if n <= 64 {
					r := planFor(c, plan.Problem{Operation: plan.Filter, Double: double,
						Transform: []plan.Axis{{Len: n * n, Src: 72, Dst: 72, Response: 72}, {Len: 72, Src: 1, Dst: 1, Response: 1}}})
					must(draft(r, level)).eachStep(func(s *step) { reached[s.kernel] = true })
				}
				for _, d := range cases {
					r := planFor(c, d.problem(double))
					for _, scales := range []bool{true, false} {
						passes := r.Phases[0].Groups[0].Passes
						passes[len(passes)-1].Scales = scales
						must(draft(r, level)).eachStep(func(s *step) { reached[s.kernel], reached[s.scaled] = true, true })
					}
				}
			}
			for _, p := range realProblems(double) {
				r := planFor(c, p)
				must(draft(r, level)).eachStep(func(s *step) { reached[s.kernel] = true })
			}
			set := c.Kernels(double)
			var missed []string
			for i, k := range set.Kernels {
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

func TestKernelCallsDoBoundedWork(t *testing.T) {
	for _, d := range []dense{
		{[]int{1 << 22}, []int{0}}, {[]int{1000003}, []int{0}}, {[]int{4096, 4096}, []int{0, 1}},
		{[]int{100003, 16}, []int{0}}, {[]int{1 << 20, 3}, []int{0, 1}}, {[]int{3, 1 << 20}, []int{0}},
	} {
		for _, c := range cputest.All {
			r, level := planFor(c, d.problem(false)), c.Level
			must(draft(r, level)).eachStep(func(s *step) {
				bytes := s.kernel.Radix * r.Kernels.VectorBytes()
				for _, l := range s.nest.Loops {
					if bytes *= l.Count; l.Count < 1 || bytes > 256<<10 {
						t.Fatalf("%v at %v: a call with loops %v of radix %d", d, level, s.nest.Loops, s.kernel.Radix)
					}
				}
			})
		}
	}
}

func TestAPanicOnAnyWorkerBecomesAnError(t *testing.T) {
	d := dense{[]int{8, 64, 64}, []int{1, 2}}
	healthy := must(build(d.problem(false), simd.Best(), noLimit, false))
	broken := must(build(d.problem(false), simd.Best(), noLimit, false))
	broken.eachStep(func(s *step) {
		s.kernel = &kernel.Kernel{Run: func(_, _, _, _ unsafe.Pointer, _ *kernel.Nest, _ float64) { panic("broken kernel") }}
	})
	at := kernel.Aligned(8 * recipe.Product(d.shape))
	for workers := 1; workers <= 3; workers++ {
		call := Call{Dst: at, Src: at, Items: 1, Scale: 1, Workers: workers, Limit: noLimit}
		if err := broken.Run(call); !errors.Is(err, ErrInternal) || !strings.Contains(err.Error(), "broken kernel") {
			t.Errorf("%d workers: %v", workers, err)
		}
		if err := healthy.Run(call); err != nil {
			t.Errorf("%d workers, after a fault: %v", workers, err)
		}
	}
}

func TestSweepLeavesDataUnchanged(t *testing.T) {
	for _, level := range simd.Available() {
		text := strings.Repeat("0123456", 40001)
		data := kernel.Aligned(len(text))
		bytes := unsafe.Slice((*byte)(data), len(text))
		copy(bytes, text)
		if Sweep(level, bytes); string(bytes) != text {
			t.Errorf("%v changed the data", level)
		}
	}
}

func TestScratchOfAPlaneStaysUnder4MiB(t *testing.T) {
	const seed = 1
	random := rand.New(rand.NewPCG(seed, 0))
	shapes := [][]int{{8192, 8093, 1}, {8192, 2213, 1}, {8167, 8167, 1}, {6144, 8192, 1}, {1023, 8192, 5}, {15, 1920, 9}, {8167, 8167, 10}}
	for i := 0; i < 300 && !testing.Short(); i++ {
		shapes = append(shapes, []int{1 + random.IntN(8192), 1 + random.IntN(8192), 1 + i%2*random.IntN(20)})
	}
	for _, c := range cputest.All {
		for _, shape := range shapes {
			for _, double := range []bool{false, true} {
				p := dense{shape, []int{0, 1}}.problem(double)
				if _, err := plan.New(p, simd.Portable); errors.Is(err, plan.ErrTooLarge) {
					continue // past a 32-bit address space
				}
				r := planFor(c, p)
				transform := must(draft(r, c.Level))
				for _, phase := range transform.phases {
					if bytes := transform.panelBytes + phase.stagingBytes; bytes > 4<<20 {
						t.Errorf("seed %d, %v: %d bytes with\n%v", seed, shape, bytes, r)
					}
				}
			}
		}
	}
}

// A limit that lowers the worker count must not leave those that remain with one staging area between them.
func TestAnyMemoryLimitGivesTheSameBits(t *testing.T) {
	if testing.Short() {
		t.Skip("needs long lines")
	}
	const n, items = 1 << 18, 2
	p := plan.Problem{Transform: []plan.Axis{{Len: n, Src: 1, Dst: 1}}, Repeat: plan.Axis{Src: n, Dst: n}}
	transform := must(build(p, simd.Best(), noLimit, false))
	src := make([]complex64, n*items)
	for i := range src {
		src[i] = complex(float32(i%7), float32(i%11))
	}
	run := func(workers int, limit int64) []complex64 {
		dst := make([]complex64, len(src))
		if err := transform.Run(Call{Dst: unsafe.Pointer(&dst[0]), Src: unsafe.Pointer(&src[0]), Items: items, Scale: 1, Workers: workers, Limit: limit}); err != nil {
			t.Fatal(err)
		}
		return dst
	}
	want := run(1, noLimit)
	for extra := range int64(16) {
		if !slices.Equal(run(4, transform.peakBytes+extra*int64(transform.panelBytes)/2), want) {
			t.Errorf("room for %d half panels more changes the result", extra)
		}
	}
}

func TestFoldedPlanesTakeAnyRowPitchOutOfPlace(t *testing.T) {
	const seed, h, w, srcPitch, dstPitch, items = 1, 48, 128, 131, -133, 2
	random := rand.New(rand.NewPCG(seed, 0))
	column := plan.Axis{Len: h, Src: srcPitch, Dst: dstPitch}
	problem := plan.Problem{Transform: []plan.Axis{column, {Len: w, Src: 1, Dst: 1}}, Double: true, Repeat: plan.Axis{Src: h * -dstPitch, Dst: h * -dstPitch}}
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
	_, replan := recipe.Open(must(plan.New(problem, simd.Best())))
	r, _ := replan(cputest.Zen3.At(simd.Best()).Description, map[recipe.Decision]int{{Topic: "fold", Axis: recipe.Axis(column)}: 1})
	if r.Kernels.Lanes > 1 && !strings.Contains(r.String(), "fold") {
		t.Fatalf("no fold in\n%v", r)
	}
	const top = (h - 1) * -dstPitch
	err := must(compile(r, simd.Best(), noLimit)).Run(Call{Dst: unsafe.Pointer(&dst[top]), Src: unsafe.Pointer(&src[0]), Items: items, Scale: 1, Workers: 3, Limit: noLimit})
	if e := reference.RelativeError(gather(dst, top, dstPitch), want, 1); err != nil || e > 6e-16 {
		t.Errorf("seed %d: %v, error %.3g with\n%v", seed, err, e, r)
	}
}
