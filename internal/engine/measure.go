package engine

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/internal/planner"
	"github.com/dlfft/dlfft/simd"
)

const (
	roundTime   = 300 * time.Microsecond // long enough for the clock, short enough to share its noise
	trialRounds = 5
	clearWin    = 0.98 // a rival has to beat the noise, too
	clearLoss   = 1.15 // not worth another round
)

// Effort is what measuring may take.
type Effort struct {
	Budget  time.Duration // measurements.Complete for no bound
	Workers int
	Limit   int64 // of tables, scratch and the trial's own data
}

// Measure times rivals of a problem's usual recipe, and gives the fastest with its entry. It records nothing.
// The entry is nil if a file has no name for the problem's chain.
func Measure(p *planner.Problem, level simd.Level, effort Effort) (*Transform, *measurements.Entry, error) {
	start := time.Now()
	s := &search{problem: p, expired: func() bool { return time.Since(start) >= effort.Budget }}
	s.ratio = s.timeRatio
	best, err := build(p, level, effort.Limit, func(c *compiler) (*Transform, error) { return s.run(c, effort) })
	described, named := describe(p)
	if err != nil || !named {
		return best, nil, err
	}
	entry := &measurements.Entry{CPU: hostAt(level), Problem: described, Budget: effort.Budget, Choices: s.chosen}
	if s.complete {
		entry.Budget = measurements.Complete
	}
	return best, entry, nil
}

// A search changes one decision at a time, and keeps each change that is faster.
type search struct {
	problem *planner.Problem
	expired func() bool
	ratio   func(a, b *Transform, call *Call) (float64, error) // a's time over b's

	chosen   planner.Choices
	complete bool
}

// A change is one option of one decision.
type change struct{ name, option string }

func (s *search) run(usual *compiler, effort Effort) (*Transform, error) {
	trial, err := newTrial(s.problem, trialItems(s.problem, usual.recipe), effort.Workers, effort.Limit)
	if err != nil {
		return nil, err
	}
	defer trial.free()
	best, err := usual.compile(trial.Limit)
	if err == nil {
		err = trial.admit(best)
	}
	if err != nil {
		return nil, err
	}
	s.chosen = planner.Choices{}
	_, decisions := planner.Plan(s.problem, usual.cpu, s.chosen)
	tried, seen := map[change]bool{}, map[string]bool{best.String(): true}
	for !s.expired() {
		next, found := likeliest(decisions, tried)
		if s.complete = !found; s.complete {
			break
		}
		tried[next] = true
		choices := maps.Clone(s.chosen)
		choices[next.name] = next.option
		c, met := planOffered(s.problem, usual.cpu, choices)
		text := c.recipe.String()
		if seen[text] {
			continue
		}
		seen[text] = true
		rival, err := c.compile(trial.Limit - best.heldBytes)
		if err != nil {
			continue // it has no room
		}
		if trial.admit(rival) == nil {
			if slowness, err := s.ratio(rival, best, &trial.Call); err != nil {
				return nil, err
			} else if slowness < clearWin {
				best, rival, s.chosen, decisions = rival, best, choices, met
			}
		}
		rival.tables.Free()
	}
	return best, nil
}

// planOffered plans with choices, from which it deletes any that the others have made void.
func planOffered(p *planner.Problem, c cpu.Description, choices planner.Choices) (*compiler, []planner.Decision) {
	for {
		r, decisions := planner.Plan(p, c, choices)
		before := len(choices)
		maps.DeleteFunc(choices, func(name, option string) bool {
			return !slices.ContainsFunc(decisions, func(d planner.Decision) bool { return d.Name == name && slices.Contains(d.Options, option) })
		})
		if len(choices) == before {
			return newCompiler(r, c), decisions
		}
	}
}

// weighty marks the decisions that set a pass's arithmetic, on which its other decisions then depend.
var weighty = []string{"method", "radices", "matrix", "rader", "fold", "square", "batch in lanes"}

// likeliest picks the untried change that promises most. The planner lists options
// best first, so every decision's runner-up comes before any third option.
func likeliest(decisions []planner.Decision, tried map[change]bool) (best change, found bool) {
	bestPlace := math.MaxInt
	for _, d := range decisions {
		lateness := 1
		if slices.ContainsFunc(weighty, func(word string) bool { return strings.Contains(d.Name, word) }) {
			lateness = 0
		}
		for rank, option := range d.Options {
			if c, place := (change{d.Name, option}), 2*rank+lateness; rank > 0 && !tried[c] && place < bestPlace {
				best, bestPlace, found = c, place, true
			}
		}
	}
	return best, found
}

// timeRatio is the median of a's time over b's, in alternating rounds. If time runs out first, a has lost.
func (s *search) timeRatio(a, b *Transform, call *Call) (float64, error) {
	var ratios []float64
	for len(ratios) < trialRounds && (len(ratios) < 2 || slices.Min(ratios) < clearLoss) {
		if s.expired() {
			return math.Inf(1), nil
		}
		first, firstErr := secondsPerRun(a, call)
		second, secondErr := secondsPerRun(b, call)
		if err := cmp.Or(firstErr, secondErr); err != nil {
			return 0, err
		}
		ratios = append(ratios, first/second)
	}
	slices.Sort(ratios)
	return ratios[len(ratios)/2], nil
}

func secondsPerRun(t *Transform, call *Call) (float64, error) {
	runs, start := 0.0, time.Now()
	for ; runs == 0 || time.Since(start) < roundTime; runs++ {
		if err := t.Run(call); err != nil {
			return 0, err
		}
	}
	return time.Since(start).Seconds() / runs, nil
}
