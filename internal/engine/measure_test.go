package engine

import (
	"math"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/internal/planner"
	"github.com/dlfft/dlfft/simd"
)

func TestMeasuringKeepsWhatTheJudgePrefers(t *testing.T) {
	d, c := dense{[]int{48, 64}, []int{0, 1}}, cputest.Zen3.Runnable()
	p := d.problem(planner.ComplexChain, false)
	usual := builtFor(c, p)
	// No rule prefetches a plane so small, or gives it more arithmetic than it needs.
	merit := func(t *Transform) float64 {
		return t.Recipe.Root.Needs().Instructions * math.Exp2(float64(strings.Count(t.String(), "prefetching")))
	}
	measured := must(measure(usual, p, c.Description, noLimit, func(a, b *Transform, _ *Call) (float64, error) { return merit(b) / merit(a), nil }))
	if measured.Recipe.Root.Needs().Instructions <= usual.Recipe.Root.Needs().Instructions || !strings.Contains(measured.String(), "prefetching") {
		t.Errorf("from\n%v\nmeasuring only got to\n%v", usual, measured)
	}
	if e := checker[complex64](d)(measured); !(e < 3e-7) {
		t.Errorf("error %.3g with\n%v", e, measured)
	}
}

func TestMeasuredRecipesAreTimedAndCachedApart(t *testing.T) {
	defer func(j judge) { lookupJudge = j }(lookupJudge)
	trials := 0
	lookupJudge = func(a, b *Transform, call *Call) (float64, error) {
		trials++
		return timeRatio(a, b, call)
	}
	d := dense{[]int{12, 20}, []int{0, 1}}
	p := d.problem(planner.ComplexChain, false)
	EmptyCache()
	usual := must(Lookup(p, simd.Best(), noLimit))
	if trials != 0 {
		t.Errorf("a default lookup made %d trials", trials)
	}
	SetMeasuring(true)
	measured := must(Lookup(p, simd.Best(), noLimit))
	SetMeasuring(false)
	if e := checker[complex64](d)(measured); !(e < 3e-7) || trials == 0 {
		t.Errorf("error %.3g after %d trials, with\n%v", e, trials, measured)
	}
	if measured == usual || must(Lookup(p, simd.Best(), noLimit)) != usual {
		t.Error("measuring changed what a default lookup returns")
	}
}

func TestAProfileCountsEveryLeafAndChangesNoResult(t *testing.T) {
	d := dense{[]int{5, 48, 100}, []int{1, 2}}
	transform, timers, err := Profiled(d.problem(planner.ComplexChain, false), simd.Best(), noLimit)
	if err != nil {
		t.Fatal(err)
	}
	data, flops := pages.FromHeap(8*planner.Product(d.shape)), 0.0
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
			transform, timers, err := Profiled(dense{[]int{n}, []int{0}}.problem(planner.ComplexChain, false), level, noLimit)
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
