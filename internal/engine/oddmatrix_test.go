package engine

import (
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/reference"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/plan"
)

// Package fft compares the complex transform of the whole length with direct sums.
func TestOddMatricesGiveWhatAWholeTransformDoesForEveryBasis(t *testing.T) {
	c := cputest.Zen3.Runnable()
	for n, matrix := range map[int]string{45: "5×9, no twiddles", 75: "25×3, no twiddles", 27: "3×9", 111: "37×3, no twiddles"} {
		d := dense{[]int{n, 21}, []int{0}}
		x := randomReals(solver.Product(d.shape))
		for _, b := range everyBasis() {
			if b.Type == 1 {
				continue
			}
			single, double := d.problem(chainOf(b), false), d.problem(chainOf(b), true)
			want := runOnReals[float64](choosing(double, c, map[string]string{"odd matrix": "none"}), c, x)
			halved := map[string]string{"odd matrix": matrix}
			r := choosing(double, c, halved)
			if !strings.Contains(r.String(), matrix) {
				t.Fatalf("%v of %d does not go as %s:\n%v", b, n, matrix, r)
			}
			singleMiss := reference.RelativeError(runOnReals[float32](choosing(single, c, halved), c, x), want, 1)
			doubleMiss := reference.RelativeError(runOnReals[float64](r, c, x), want, 1)
			if !(singleMiss <= 6e-7 && doubleMiss <= 1.2e-15) {
				t.Errorf("%v as %s: errors of %.3g and %.3g", b, matrix, singleMiss, doubleMiss)
			}
		}
	}
}

func TestLinesSideBySideRunOnWideKernels(t *testing.T) {
	for _, test := range []struct {
		chain *plan.Chain
		n     int
		want  []kernel.Kind
	}{
		{plan.RealForwardChain, 64, []kernel.Kind{kernel.WidePack, kernel.WideUntangle}},
		{plan.RealForwardChain, 225, []kernel.Kind{kernel.WideSeparate, kernel.WideMultiply}},
		{plan.RealInverseChain, 225, []kernel.Kind{kernel.WideCombine, kernel.WideUnpack}},
		{chainOf(solver.Basis{Family: solver.Cosine, Type: 2}), 64, []kernel.Kind{kernel.WideToBins, kernel.WideFromBins}},
	} {
		var kinds []kernel.Kind
		problem := realLines{1, test.n, 256}.problem(test.chain, false)
		draft(problem, cputest.Zen3, func(s *statement) { kinds = append(kinds, s.kernel.Kind) })
		for _, kind := range test.want {
			if !slices.Contains(kinds, kind) {
				t.Errorf("%v of %d: the kinds are %v, without %v", test.chain.Steps, test.n, kinds, kind)
			}
		}
	}
}
