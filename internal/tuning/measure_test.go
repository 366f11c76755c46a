package tuning

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/guard"
	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// searched runs a search on a fake clock, by which a run takes as many milliseconds as cost says.
func searched(p *plan.Problem, c cputest.CPU, effort Effort, cost func(*engine.Transform, *engine.Call) float64) (*engine.Transform, *search) {
	var now time.Duration
	effort.Workers, effort.Limit = 2, noLimit
	s := &search{problem: p, effort: effort}
	s.elapsed = func() time.Duration { return now }
	s.secondsPerRun = func(t *engine.Transform, trial *trial) (float64, error) {
		taken := time.Duration(cost(t, &trial.Call) * float64(time.Millisecond))
		now += taken
		return taken.Seconds(), nil
	}
	return must(s.run(c.Description)), s
}

var (
	smallPlane = dense(1, 48, 64)
	unbounded  = Effort{Budget: measurements.Complete}
)

// searchedPlane searches with a cost for the usual recipe and another for all of its rivals.
func searchedPlane(effort Effort, cost func(isUsual bool, call *engine.Call) float64) (keptUsual bool, s *search) {
	p, c := smallPlane, cputest.Zen3.Runnable()
	usual, isUsual := planned(p, c).String(), map[*engine.Transform]bool{}
	best, s := searched(p, c, effort, func(t *engine.Transform, call *engine.Call) float64 {
		if _, met := isUsual[t]; !met {
			isUsual[t] = t.String() == usual
		}
		return cost(isUsual[t], call)
	})
	return best.String() == usual, s
}

// rivalsTake gives the costs of rivals that take that share of the usual time.
func rivalsTake(share float64, isUsual bool) float64 {
	if isUsual {
		return 1
	}
	return share
}

func TestMeasuringKeepsWhatTheClockPrefers(t *testing.T) {
	c, p := cputest.Zen3.Runnable(), dense(6, 48, 64)
	usual := must(engine.Compile(planned(p, c), c.Description, noLimit))
	instructions := func(t *engine.Transform) float64 { return t.Recipe.Root.Needs().Instructions }
	// No rule prefetches so few planes, or gives them more arithmetic than they need.
	measured, s := searched(p, c, unbounded, func(t *engine.Transform, _ *engine.Call) float64 {
		return instructions(usual) / instructions(t) / math.Exp2(float64(strings.Count(t.String(), "prefetching")))
	})
	if !s.complete || instructions(measured) <= instructions(usual) || !strings.Contains(measured.String(), "prefetching") {
		t.Errorf("from\n%v\nmeasuring only got to\n%v", usual, measured)
	}
}

// noisy gives a factor on each run's time: a jitter of a fifth, and now and then a neighbour that doubles it.
func noisy(seed uint64) func() float64 {
	random := rand.New(rand.NewPCG(seed, 2))
	return func() float64 {
		factor := math.Exp(0.2 * random.NormFloat64())
		if random.IntN(10) == 0 {
			factor *= 2
		}
		return factor
	}
}

func TestANoisyClockKeepsNoSlowerRecipeAndFindsAMuchFasterOne(t *testing.T) {
	for seed := range uint64(40) {
		noise := noisy(seed)
		for _, share := range []float64{1.08, 0.25} {
			keptUsual, s := searchedPlane(unbounded, func(isUsual bool, _ *engine.Call) float64 { return noise() * rivalsTake(share, isUsual) })
			if keptUsual != (share > 1) || keptUsual != (len(s.chosen) == 0) {
				t.Errorf("seed %d: rivals take %v of the time, and the choices are %v", seed, share, s.chosen)
			}
		}
	}
}

func TestARivalThatIsNoFasterSeldomWinsARace(t *testing.T) {
	const races = 10_000
	noise, wins := noisy(1), 0
	s := &search{effort: unbounded, stopwatch: startStopwatch()}
	s.secondsPerRun = func(*engine.Transform, *trial) (float64, error) { return noise(), nil }
	for range races {
		if must(s.race(nil, nil, nil, 1)) {
			wins++
		}
	}
	if wins > races/50 {
		t.Errorf("it won %d of %d", wins, races)
	}
}

func TestAWinnerThatLosesOnOtherMemoryIsDropped(t *testing.T) {
	var first *engine.Call
	keptUsual, s := searchedPlane(unbounded, func(isUsual bool, call *engine.Call) float64 {
		if first == nil {
			first = call
		}
		if call.Src == first.Src {
			return rivalsTake(0.8, isUsual)
		}
		return rivalsTake(1.1, isUsual)
	})
	if !keptUsual || len(s.chosen) > 0 || !s.complete {
		t.Errorf("the choices are %v, and complete is %v", s.chosen, s.complete)
	}
}

func TestMeasuringStopsInTimeToConfirmItsWinner(t *testing.T) {
	const round = 2 * time.Millisecond
	for rounds := range time.Duration(4 * winningScore) {
		keptUsual, s := searchedPlane(Effort{Budget: rounds * round}, func(isUsual bool, _ *engine.Call) float64 { return rivalsTake(0.97, isUsual) })
		tooShort := rounds < 2*winningScore-1
		if s.elapsed() > (rounds+1)*round || s.complete || keptUsual != tooShort {
			t.Errorf("with time for %d rounds it took %v and chose %v; complete is %v", rounds, s.elapsed(), s.chosen, s.complete)
		}
	}
}

func TestAnInterruptionEndsMeasuringAfterItsRoundAndRecordsNothing(t *testing.T) {
	effort, runs := Effort{Budget: time.Hour, Workers: 1, Limit: noLimit, Stop: NextInterruption()}, 0
	searchedPlane(effort, func(bool, *engine.Call) float64 {
		runs++
		InterruptMeasuring()
		return 1
	})
	if runs != 2 || NextInterruption().Err() != nil {
		t.Errorf("it made %d runs, and a later call finds %v", runs, NextInterruption().Err())
	}
	if _, entry, err := Measure(smallPlane, simd.Best(), effort); entry != nil || err != nil {
		t.Errorf("it gives the entry %+v and the error %v", entry, err)
	}
}

func TestRunnersUpAndArithmeticAreTriedFirst(t *testing.T) {
	decisions := []plan.Decision{{Name: "tile", Options: []string{"a", "b", "c"}}, {Name: "a method", Options: []string{"x", "y", "z"}}}
	order, tried := "", map[change]bool{}
	for next, found := likeliest(decisions, tried); found; next, found = likeliest(decisions, tried) {
		order, tried[next] = order+next.option, true
	}
	if order != "ybzc" {
		t.Errorf("the order is %s", order)
	}
}

// Whatever mixture of options wins, it stays within the trial's memory, and comes back from a file.
func TestRandomSearchesStayInBoundsAndAreRepeatable(t *testing.T) {
	problems := sampleChains()
	for _, e := range must(measurements.ReadText(releasedFile)) {
		if p := problemOf(e.Problem); volume(p) < 5000 {
			problems = append(problems, p)
		}
	}
	cases := 3 * len(problems)
	if testing.Short() {
		cases = 10
	}
	for seed := range uint64(cases) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			p := problems[seed%uint64(len(problems))]
			c := cputest.All[seed%uint64(len(cputest.All))].Runnable()
			// Most recipes are faster than those before them, so that changes pile up.
			costs := map[*engine.Transform]float64{}
			best, s := searched(p, c, Effort{Budget: 120 * time.Millisecond}, func(t *engine.Transform, _ *engine.Call) float64 {
				if costs[t] == 0 {
					costs[t] = math.Pow(0.95, float64(len(costs))) * (1 + 0.1*random.Float64())
				}
				return costs[t]
			})
			runGuarded(t, p, best)
			saved := measurements.Format([]*measurements.Entry{{CPU: hostAt(c.Level), Problem: describe(p), Choices: s.chosen}})
			e := must(measurements.Parse(saved))[0]
			if again, _ := planOffered(p, c.Description, e.Choices); again.String() != best.String() || e.Key() != keyOf(p, c.Level) {
				t.Errorf("%s\ngives\n%v\nand not\n%v", saved, again, best)
			}
		})
	}
}

// runGuarded runs a transform on arrays of just the trial's sizes, which faults if they are too small.
func runGuarded(t *testing.T, p *plan.Problem, transform *engine.Transform) {
	trial := must(newTrial(p, trialItems(p, transform.Recipe), Effort{Workers: 1, Limit: noLimit}, pages.Allocate))
	defer trial.free()
	if err := trial.admit(transform); err != nil {
		t.Fatal(err)
	}
	for _, side := range []guard.Side{guard.Start, guard.End} {
		starts := map[*array]unsafe.Pointer{}
		for _, a := range trial.owned {
			bytes := int(a.bytes())
			if transform.ArrangedBytes() > 0 && a == trial.operands[0] {
				bytes += 64 // a block has a spare line, which a load from an arranged operand may touch
			}
			starts[a] = unsafe.Pointer(&guard.Slice[byte](t, bytes, side)[int(a.before)])
		}
		operands := make([]unsafe.Pointer, max(len(trial.operands), 1))
		for i, a := range trial.operands {
			operands[i] = starts[a]
		}
		call := trial.Call
		call.Src, call.Dst, call.Operand = starts[trial.src], starts[trial.dst], operands[0]
		if err := transform.Run(&call, operands[1:]...); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEveryRunOfATrialHasOrdinaryNumbers(t *testing.T) {
	growing := chained(plan.Real, []int{50}, mapped(plan.Real, "1e10 * x / r"))
	growing.InPlace = true
	for _, p := range append(sampleChains(), growing) {
		s := &search{problem: p, effort: Effort{Budget: time.Hour, Workers: 1, Limit: noLimit}, stopwatch: startStopwatch()}
		trial := must(newTrial(p, 1, s.effort, pages.Allocate))
		transform := built(p)
		if err := errors.Join(trial.admit(transform), s.chooseAmplitude(trial, transform)); err != nil {
			t.Fatal(err)
		}
		for range 5 {
			must(secondsPerRun(transform, trial))
		}
		isAllZeros := !slices.ContainsFunc(numbersOf[float32](trial.dst), func(x float32) bool { return x != 0 })
		if !trial.hasOrdinaryResult() || isAllZeros != runsOnZeros(p) {
			t.Errorf("the result starts with %v, for\n%v", numbersOf[float32](trial.dst)[:8], describe(p))
		}
		trial.free()
	}
}

func TestTrialsRunInPlaceWhereTheStridesAllow(t *testing.T) {
	for _, c := range []struct {
		chain           *plan.Chain
		src, dst, bank  int
		overwrite, want bool
	}{
		{plan.ComplexChain, 8, 8, 0, false, true}, {plan.ComplexChain, 8, 9, 0, false, false},
		{plan.RealFilterChain, 8, 8, 0, false, true}, {plan.FilterChain, 8, 8, 2, false, false},
		{plan.RealForwardChain, 10, 5, 0, false, true}, {plan.RealForwardChain, 8, 5, 0, false, false},
		{plan.RealInverseChain, 5, 10, 0, true, true}, {plan.RealInverseChain, 5, 10, 0, false, false},
	} {
		p := &plan.Problem{Chain: c.chain, Item: []plan.Axis{{Len: 4, Src: c.src, Dst: c.dst}, {Len: 8, Src: 1, Dst: 1}}, Overwrite: c.overwrite}
		if c.bank > 1 {
			p.Chain, p.Batch = c.chain.Bank(2, c.bank), []plan.Axis{{Len: 1, Dst: 32}}
		}
		if runsInPlace(p) != c.want {
			t.Errorf("not so: %+v", c)
		}
	}
}
