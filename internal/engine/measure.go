package engine

import (
	"maps"
	"slices"
	"time"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/planner"
)

const (
	trialTime   = 300 * time.Microsecond // long enough for the clock, short enough to share its noise
	trialRounds = 5
	clearWin    = 0.98 // a rival has to beat the noise, too
	clearLoss   = 1.15 // not worth another round
)

// A judge gives a's time over b's.
type judge func(a, b *Transform, call *Call) (float64, error)

var lookupJudge judge = timeRatio

// measure tries the other options of each of the planner's decisions in turn,
// and keeps those that are faster. It runs them on zeros of its own, which
// never overflow and take as long as any other numbers.
func measure(best *Transform, problem *planner.Problem, c cpu.Description, limit int64, ratio judge) (*Transform, error) {
	before, after := 0, 1
	for _, a := range slices.Concat(problem.Item, problem.Batch, []axis{problem.Bank}) {
		before += max(a.Len-1, 0) * max(0, -a.Src, -a.Dst, -a.Operand)
		after += max(a.Len-1, 0) * max(0, a.Src, a.Dst, a.Operand)
	}
	size := best.Recipe.Kernels.ElemBytes
	if problem.Prepared {
		after *= 2 // any arrangement of the operand takes less
	}
	if int64(before+after) > best.Spare(limit)/int64(size) {
		return best, nil
	}
	zeros, err := Allocate((before+after)*size, "trial runs")
	if err != nil {
		return nil, err
	}
	defer zeros.Free()
	data := unsafe.Add(zeros.Data, before*size)
	call := &Call{Dst: data, Src: data, Operand: data, Items: 1, Scale: 1, Workers: 1}

	chosen := planner.Choices{}
	_, decisions := planner.Plan(problem, c, chosen)
	for i := 0; i < len(decisions); i++ {
		decision := decisions[i]
		for _, option := range decision.Options[1:] {
			choices := maps.Clone(chosen)
			choices[decision.Name] = option
			r, next := planner.Plan(problem, c, choices)
			if r.String() == best.String() {
				continue
			}
			rival, err := newCompiler(r, c).compile(limit)
			if err != nil {
				continue
			}
			if slowness, err := ratio(rival, best, call); err != nil {
				return nil, err
			} else if slowness < clearWin {
				best, rival, chosen, decisions = rival, best, choices, next
			}
			rival.tables.Free()
		}
	}
	return best, nil
}

// timeRatio is the median of a's time over b's, in alternating rounds.
func timeRatio(a, b *Transform, call *Call) (float64, error) {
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
