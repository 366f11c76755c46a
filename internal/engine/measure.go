package engine

import (
	"maps"
	"slices"
	"time"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

const (
	trialTime   = 300 * time.Microsecond // long enough for the clock, short enough to share its noise
	trialRounds = 5
	clearWin    = 0.98 // a rival has to beat the noise, too
	clearLoss   = 1.15 // not worth another round
)

// measure tries the other options of each of the planner's decisions in turn,
// and keeps those that are faster. It runs them on zeros of its own, which
// never overflow and take as long as any other numbers.
func measure(best *Transform, problem plan.Problem, replan recipe.Replan, level simd.Level, limit int64) (*Transform, error) {
	before, after := 0, 1
	for _, a := range slices.Concat(problem.Transform, problem.Batch, []plan.Axis{problem.Bank}) {
		before += max(a.Len-1, 0) * max(0, -a.Src, -a.Dst, -a.Response)
		after += max(a.Len-1, 0) * max(0, a.Src, a.Dst, a.Response)
	}
	size := best.recipe.Kernels.ElemBytes
	if int64(before+after) > (limit-best.peakBytes)/int64(size) {
		return best, nil
	}
	data := unsafe.Add(kernel.Aligned((before+after)*size), before*size)
	call := Call{Dst: data, Src: data, Response: data, Items: 1, Scale: 1, Workers: 1}

	chosen := map[recipe.Decision]int{}
	host, _ := cpu.Host(level)
	_, forks := replan(host, chosen)
	for i := 0; i < len(forks); i++ {
		fork := forks[i]
		for option := 1; option < fork.Options; option++ {
			forced := maps.Clone(chosen)
			forced[fork.Decision] = option
			r, newForks := replan(host, forced)
			if r.String() == best.String() {
				continue
			}
			rival, err := compile(r, level, limit)
			if err != nil {
				continue
			}
			ratio, err := timeRatio(rival, best, call)
			if err != nil {
				return nil, err
			}
			if ratio < clearWin {
				best, chosen, forks = rival, forced, newForks
			}
		}
	}
	return best, nil
}

// timeRatio is the median of a's time over b's, in alternating rounds.
func timeRatio(a, b *Transform, call Call) (float64, error) {
	var ratios []float64
	for len(ratios) < trialRounds && (len(ratios) < 2 || slices.Min(ratios) < clearLoss) {
		var seconds [2]float64
		for i, t := range []*Transform{a, b} {
			runs, start := 0.0, time.Now()
			for ; runs == 0 || time.Since(start) < trialTime; runs++ {
				if err := t.Run(call); err != nil {
					return 0, err
				}
			}
			seconds[i] = time.Since(start).Seconds() / runs
		}
		ratios = append(ratios, seconds[0]/seconds[1])
	}
	slices.Sort(ratios)
	return ratios[len(ratios)/2], nil
}
