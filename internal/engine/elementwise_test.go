package engine

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/formula"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// formulaStep reads x, and under any other name the input of that number. Both are complex.
func formulaStep(text string, input int) plan.Formula {
	other := func(string) formula.Input { return formula.Input{Number: input, Complex: true} }
	return plan.Formula{Formula: must(formula.ParseBuiltin(text).Typed(formula.Input{Complex: true}, other))}
}

// onPlane has row-major arrays, and a complex operand of the source's shape.
func onPlane(height, width int, steps ...plan.Step) *plan.Problem {
	return &plan.Problem{
		Chain:    plan.NewChain(plan.Complex, plan.Complex, steps...),
		Item:     []plan.Axis{{Len: height, Src: width, Dst: width}, {Len: width, Src: 1, Dst: 1}},
		Operands: []plan.Operand{{Format: plan.Complex, Strides: []int{width, 1}}},
	}
}

// A kernel's twin in Go gives the same values, so only the statements show which of them runs.
func TestFormulasAndSumsRunOnVectorKernels(t *testing.T) {
	product := formulaStep("x * y", 1)
	shortRows := onPlane(500, 3, product)
	shortRows.Item[0].Src = 4
	sum := onPlane(40, 256, product, plan.Sum{Dimension: 0})
	sum.Item[0].Dst = 0
	for name, problem := range map[string]*plan.Problem{
		"a product":            onPlane(40, 256, product),
		"a ragged length":      onPlane(7, 143, formulaStep("exp(1j * abs2(x)) / (y + 2)", 1)),
		"short rows with gaps": shortRows,
		"a sum of rows":        sum,
	} {
		for _, c := range cputest.All {
			if c.Level == simd.Portable {
				continue // the twins are its kernels
			}
			for _, double := range []bool{false, true} {
				problem.Double = double
				onVectors, sweeps := 0, 0
				r := planned(problem, c)
				compiler := newCompiler(r, c.Description)
				compiler.wrap = func(leaf *recipe.Leaf, p program) program {
					if _, isSweep := leaf.Algorithm.(solver.ElementSweep); !isSweep {
						return p
					}
					p.visit(1, func(s *statement, _ float64) {
						sweeps++
						if s.kernel == r.Kernels.Find(s.kernel.Kind, s.kernel.Radix) {
							onVectors++
						}
					})
					return p
				}
				compiler.draft()
				if sweeps == 0 || onVectors < sweeps {
					t.Errorf("%s, for %v: %d of %d statements have vector kernels in\n%v", name, c, onVectors, sweeps, r)
				}
			}
		}
	}
}

func TestAFormulaReadsATransposedInputBeforeThatIsOverwritten(t *testing.T) {
	const n, keptInput = 300, plan.MaxOperands + 1
	ofDestination := onPlane(n, n, formulaStep("x - y", 1))
	ofDestination.Operands[0] = plan.Operand{Format: plan.Complex, Strides: []int{1, n}, IsDestination: true}
	ofKept := onPlane(n, n, plan.Keep{Input: keptInput, Dimensions: []int{1, 0}}, formulaStep("x - y", keptInput))
	ofKept.InPlace = true

	source, want := make([]complex64, n*n), make([]complex64, n*n)
	for i := range source {
		source[i] = complex(float32(i), 1)
	}
	for i := range want {
		want[i] = source[i] - source[i%n*n+i/n]
	}
	for name, problem := range map[string]*plan.Problem{"the destination": ofDestination, "a kept value": ofKept} {
		for _, c := range cputest.All {
			c = c.Runnable()
			transform := must(Compile(planned(problem, c), c.Description, noLimit))
			got := slices.Clone(source)
			call := &Call{Dst: unsafe.Pointer(&got[0]), Src: unsafe.Pointer(&source[0]), Items: 1, Scale: 1, Workers: 1, Limit: noLimit}
			call.Operand = call.Dst
			if problem.InPlace {
				call.Src = call.Dst
			}
			if err := transform.Run(call); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s, for %v: wrong values, and error %v, with\n%v", name, c, err, transform)
			}
		}
	}
}

func TestOnlyShortRaggedRowsOfAFormulaGoWithoutUnrolledKernels(t *testing.T) {
	for _, c := range []cputest.CPU{cputest.Zen3, cputest.Zen5, cputest.Graviton3} {
		unrolled := kernel.Unrolling * 2 * c.Single.Lanes
		for width, want := range map[int]int{
			2 * unrolled:                 kernel.Unrolling,
			17*unrolled + unrolled/2 + 1: kernel.Unrolling,
			unrolled/2 + 1:               1,
			unrolled + 1:                 1,
		} {
			problem := onPlane(3, width, formulaStep("x * y + x", 1))
			problem.Item[0].Src++ // the gap keeps the rows apart
			least := kernel.MaxRadix
			transform := draft(problem, c, func(s *statement) {
				if s.kernel.Kind == kernel.Product {
					least = min(least, s.kernel.Radix)
				}
			})
			if least != want {
				t.Errorf("rows of %d, for %v: the least unrolled kernel has radix %d, not %d, in\n%v", width, c, least, want, transform)
			}
		}
	}
}
