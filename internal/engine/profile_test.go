package engine

import (
	"math"
	"testing"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

func profiled(p *plan.Problem, level simd.Level) (*Transform, []*LeafTimer, error) {
	host := must(cpu.Host(level))
	r, _ := plan.New(p, host, nil)
	return Profiled(r, host, noLimit)
}

func TestAProfileCountsEveryLeafAndChangesNoResult(t *testing.T) {
	d := dense{[]int{5, 48, 100}, []int{1, 2}}
	transform, timers, err := profiled(d.problem(plan.ComplexChain, false), simd.Best())
	if err != nil {
		t.Fatal(err)
	}
	data, flops := pages.FromHeap(8*solver.Product(d.shape)), 0.0
	if err := transform.Run(&Call{Dst: data, Src: data, Scale: 1, Workers: 2, Limit: noLimit}); err != nil {
		t.Fatal(err)
	}
	for _, timer := range timers {
		if flops += float64(timer.Runs.Load()) * timer.Flops; timer.Runs.Load() == 0 || timer.Nanoseconds.Load() < 0 {
			t.Errorf("%v ran %d times in %d ns", timer.Leaf, timer.Runs.Load(), timer.Nanoseconds.Load())
		}
	}
	// Lanes that a ragged edge covers twice count twice.
	if nominal := 5 * 24000 * math.Log2(4800); flops < 0.999*nominal || flops > 1.3*nominal {
		t.Errorf("the leaves count %.0f flops, of a nominal %.0f", flops, nominal)
	}
	if e := checker[complex64](d)(transform); !(e < 3e-7) {
		t.Errorf("error %.3g", e)
	}
}

func TestPrimeLengthsTakeAtMostTenTimesTheOperations(t *testing.T) {
	for _, level := range simd.Available() {
		operations := func(n int) (total float64) {
			transform, timers, err := profiled(dense{[]int{n}, []int{0}}.problem(plan.ComplexChain, false), level)
			if data := pages.FromHeap(8 * n); err != nil || transform.Run(&Call{Dst: data, Src: data, Scale: 1, Workers: 1}) != nil {
				t.Fatal(err)
			}
			for _, timer := range timers {
				total += timer.Arithmetic * float64(timer.Runs.Load())
			}
			return total
		}
		for _, prime := range []int{65537, 65543} {
			if ratio := operations(prime) / operations(65536); !(ratio <= 10) {
				t.Errorf("%v: length %d takes %.1f times the operations of 65536", level, prime, ratio)
			}
		}
	}
}
