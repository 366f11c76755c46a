package engine

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/reference"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// realLines is an array of items × n × channels reals, which is transformed along n.
type realLines struct{ items, n, channels int }

func (l realLines) problem(chain *plan.Chain, double bool) *plan.Problem {
	src, dst := chain.Source.Length(l.n, true)*l.channels, chain.Result.Length(l.n, true)*l.channels
	return &plan.Problem{
		Chain: chain, Double: double, Item: []plan.Axis{{Len: l.n, Src: l.channels, Dst: l.channels}},
		Batch: []plan.Axis{{Len: l.channels, Src: 1, Dst: 1}, {Len: l.items, Src: src, Dst: dst}},
	}
}

func TestRealLinesAreRightAndStayApartWithEveryOption(t *testing.T) {
	cases := []realLines{{5, 255, 1}, {3, 27 * 25, 1}, {6, 125, 1}, {2, 7 * 37, 1}, {3, 1000, 1}, {3, 34, 2}, {2, 135, 3}, {2, 64, 5}, {2, 45, 7}, {2, 19 * 17, 1}, {2, 3 * 37, 8}, {19, 74, 3}}
	if !testing.Short() {
		cases = append(cases, realLines{2, 2048, 2}, realLines{2, 13 * 11 * 21, 1}, realLines{2, 20 << 10, 1})
	}
	for _, l := range cases {
		t.Run(fmt.Sprint(l), func(t *testing.T) {
			checkRealLines[float32, complex64](t, l, 6e-7)
			checkRealLines[float64, complex128](t, l, 1.2e-15)
		})
	}
}

// checkRealLines spoils the first line with a NaN, which must reach no other. Going back, so is each ignored imaginary part.
func checkRealLines[F float32 | float64, C complex64 | complex128](t *testing.T, l realLines, bound float64) {
	const seed = 1
	random := rand.New(rand.NewPCG(seed, 0))
	reals, wide := make([]F, l.items*l.n*l.channels), make([]complex128, l.items*l.n*l.channels)
	for i := range reals {
		reals[i] = F(random.NormFloat64())
		wide[i] = complex(float64(reals[i]), 0)
	}
	want := reference.ForwardReal(wide, []int{l.items, l.n, l.channels}, []int{1})
	binsOfItem := len(want) / l.items
	bins := make([]C, len(want))
	for i, z := range want {
		if i%binsOfItem < l.channels {
			z = complex(real(z), math.NaN())
		}
		bins[i] = C(z)
	}
	reals[0], bins[0] = F(math.NaN()), C(complex(math.NaN(), 0))

	// errorBeside leaves out the first line, and the spare element at the end, which must still be zero.
	errorBeside := func(got, want []complex128, divisor float64) float64 {
		for i := 0; i < len(want)/l.items; i += l.channels {
			got[i] = want[i] / complex(divisor, 0)
		}
		if got[len(want)] != 0 {
			return math.Inf(1)
		}
		return reference.RelativeError(got[:len(want)], want, divisor)
	}
	for _, level := range simd.Available() {
		c := cputest.Zen3.At(level)
		check := func(chain *plan.Chain, errorOf func(run func(dst, src unsafe.Pointer)) float64) {
			eachRecipe(l.problem(chain, unsafe.Sizeof(F(0)) == 8), c, func(r *recipe.Recipe) {
				transform := must(newCompiler(r, c.Description).compile(noLimit))
				e := errorOf(func(dst, src unsafe.Pointer) {
					soilScratch(transform)
					if err := transform.Run(&Call{Dst: dst, Src: src, Items: 1, Scale: 1, Workers: 1, Limit: noLimit}); err != nil {
						t.Fatal(err)
					}
				})
				if !(e <= bound) {
					t.Errorf("seed %d: error %.3g with\n%v", seed, e, r)
				}
			})
		}
		check(plan.RealForwardChain, func(run func(dst, src unsafe.Pointer)) float64 {
			result, got := make([]C, len(bins)+1), make([]complex128, len(bins)+1)
			run(unsafe.Pointer(&result[0]), unsafe.Pointer(&reals[0]))
			for i, z := range result {
				got[i] = complex128(z)
			}
			return errorBeside(got, want, 1)
		})
		check(plan.RealInverseChain, func(run func(dst, src unsafe.Pointer)) float64 {
			result, got := make([]F, len(reals)+1), make([]complex128, len(reals)+1)
			run(unsafe.Pointer(&result[0]), unsafe.Pointer(&bins[0]))
			for i, x := range result {
				got[i] = complex(float64(x), 0)
			}
			return errorBeside(got, wide, 1/float64(l.n))
		})
	}
}

func TestRealLinesRunOnVectors(t *testing.T) {
	for _, test := range []struct {
		name  string
		lines realLines
		kind  kernel.Kind
	}{
		{"a short row has split twiddles", realLines{4, 2048, 1}, kernel.SplitUntangleRun},
		{"a long one has runs of vectors", realLines{1, 1 << 18, 1}, kernel.UntangleRun},
		{"a last vector of channels overlaps", realLines{1, 2048, 10}, kernel.Untangle},
	} {
		var kinds []kernel.Kind
		scalars := 0.0
		c := cputest.Zen3
		transform := draft(test.lines.problem(plan.RealForwardChain, false), c, func(s *statement) { kinds = append(kinds, s.kernel.Kind) })
		transform.root.visit(1, func(s *statement, bodies float64) {
			if s.kernel != c.Single.Find(s.kernel.Kind, s.kernel.Radix) {
				scalars += bodies
			}
		})
		if lines := test.lines.items * test.lines.channels; !slices.Contains(kinds, test.kind) || scalars > float64(lines) {
			t.Errorf("%s: the kinds are %v, and %v elements go alone", test.name, kinds, scalars)
		}
	}
}
