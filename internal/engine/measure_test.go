package engine

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/guard"
	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/internal/planner"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/simd"
)

// searched runs a search that ends after that many trials, which ratio judges.
func searched(p *planner.Problem, c cputest.CPU, trials int, ratio func(a, b *Transform, call *Call) (float64, error)) (*Transform, *search) {
	s := &search{problem: p, expired: func() bool { return trials <= 0 }}
	s.ratio = func(a, b *Transform, call *Call) (float64, error) {
		trials--
		return ratio(a, b, call)
	}
	return must(s.run(newCompiler(planned(p, c), c.Description), Effort{Workers: 2, Limit: noLimit})), s
}

func TestMeasuringKeepsWhatTheJudgePrefers(t *testing.T) {
	d, c := dense{[]int{48, 64}, []int{0, 1}}, cputest.Zen3.Runnable()
	p := d.problem(planner.ComplexChain, false)
	usual := builtFor(c, p)
	// No rule prefetches a plane so small, or gives it more arithmetic than it needs.
	merit := func(t *Transform) float64 {
		return t.Recipe.Root.Needs().Instructions * math.Exp2(float64(strings.Count(t.String(), "prefetching")))
	}
	measured, s := searched(p, c, math.MaxInt, func(a, b *Transform, _ *Call) (float64, error) { return merit(b) / merit(a), nil })
	if !s.complete || measured.Recipe.Root.Needs().Instructions <= usual.Recipe.Root.Needs().Instructions || !strings.Contains(measured.String(), "prefetching") {
		t.Errorf("from\n%v\nmeasuring only got to\n%v", usual, measured)
	}
	if e := checker[complex64](d)(measured); !(e < 3e-7) {
		t.Errorf("error %.3g with\n%v", e, measured)
	}
}

func TestMeasuringStopsWhenTimeIsUp(t *testing.T) {
	p, c := dense{[]int{48, 64}, []int{0, 1}}.problem(planner.ComplexChain, false), cputest.Zen3.Runnable()
	for allowed := range 4 {
		trials := 0
		_, s := searched(p, c, allowed, func(_, _ *Transform, _ *Call) (float64, error) { trials++; return 1, nil })
		if trials != allowed || s.complete {
			t.Errorf("%d trials of %d allowed; complete is %v", trials, allowed, s.complete)
		}
		if ratio, _ := s.timeRatio(nil, nil, nil); ratio < clearWin {
			t.Error("a rival won with no time to run")
		}
	}
}

func TestRunnersUpAndArithmeticAreTriedFirst(t *testing.T) {
	decisions := []planner.Decision{{Name: "tile", Options: []string{"a", "b", "c"}}, {Name: "a method", Options: []string{"x", "y", "z"}}}
	order, tried := "", map[change]bool{}
	for next, found := likeliest(decisions, tried); found; next, found = likeliest(decisions, tried) {
		order, tried[next] = order+next.option, true
	}
	if order != "ybzc" {
		t.Errorf("the order is %s", order)
	}
}

// Whatever mixture of options wins, it is right, stays within the trial's memory, and comes back from a file.
func TestRandomSearchesAreRightAndRepeatable(t *testing.T) {
	cases := 120
	if testing.Short() {
		cases = 10
	}
	for seed := range uint64(cases) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			o, c := randomOperation(random, 4000), cputest.All[seed%uint64(len(cputest.All))].Runnable()
			checkOperation[float32](t, random, o, c, func(p *planner.Problem, c cputest.CPU, see func(*recipe.Recipe)) {
				best, s := searched(p, c, 12, func(_, _ *Transform, _ *Call) (float64, error) { return 1.5 * random.Float64(), nil })
				see(best.Recipe)
				runGuarded(t, p, best)
				described, _ := describe(p)
				saved := measurements.Format([]*measurements.Entry{{CPU: hostAt(c.Level), Problem: described, Choices: s.chosen}})
				e := must(measurements.Parse(saved))[0]
				if again, _ := planOffered(problemOf(e.Problem), c.Description, e.Choices); again.recipe.String() != best.String() || !maps.Equal(e.Choices, s.chosen) {
					t.Errorf("%s\ngives\n%v\nand not\n%v", saved, again.recipe, best)
				}
			})
		})
	}
}

// runGuarded runs a transform on arrays of just the trial's sizes, which faults if they are too small.
func runGuarded(t *testing.T, p *planner.Problem, transform *Transform) {
	trial := must(newTrial(p, trialItems(p, transform.Recipe), 1, noLimit))
	defer trial.free()
	if err := trial.admit(transform); err != nil || int64(trial.operand.after) < transform.ArrangedBytes() {
		t.Fatalf("the operand has %v bytes for %d: %v", trial.operand, transform.ArrangedBytes(), err)
	}
	for _, side := range []guard.Side{guard.Start, guard.End} {
		call := trial.Call
		moved := func(at unsafe.Pointer, block *pages.Block, spare int) unsafe.Pointer {
			return unsafe.Add(unsafe.Pointer(&guard.Slice[byte](t, max(block.Bytes+spare, 1), side)[0]), uintptr(at)-uintptr(block.Data))
		}
		call.Src = moved(trial.Src, trial.blocks[recipe.Source], 0)
		if call.Dst = call.Src; trial.Dst != trial.Src {
			call.Dst = moved(trial.Dst, trial.blocks[recipe.Destination], 0)
		}
		// A block has a spare line, which a load from an arranged operand may touch.
		call.Operand = moved(trial.Operand, trial.blocks[recipe.Operand], int(min(transform.ArrangedBytes(), 64)))
		if err := transform.Run(&call); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTrialsRunInPlaceWhereTheStridesAllow(t *testing.T) {
	for _, c := range []struct {
		chain           *planner.Chain
		src, dst, bank  int
		overwrite, want bool
	}{
		{planner.ComplexChain, 8, 8, 0, false, true}, {planner.ComplexChain, 8, 9, 0, false, false},
		{planner.RealFilterChain, 8, 8, 0, false, true}, {planner.FilterChain, 8, 8, 2, false, false},
		{planner.RealForwardChain, 10, 5, 0, false, true}, {planner.RealForwardChain, 8, 5, 0, false, false},
		{planner.RealInverseChain, 5, 10, 0, true, true}, {planner.RealInverseChain, 5, 10, 0, false, false},
	} {
		p := &planner.Problem{Chain: *c.chain, Item: []axis{over(4, c.src, c.dst, 0), over(8, 1, 1, 0)}, Bank: axis{Len: c.bank}, Overwrite: c.overwrite}
		if likelyInPlace(p) != c.want {
			t.Errorf("not so: %+v", c)
		}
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
