package tuning

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// clearWin is the share of the best time so far that a rival has to beat. A smaller gain is not worth other bits.
const clearWin = 0.98

// Effort is what measuring may take.
type Effort struct {
	Budget  time.Duration // measurements.Complete for no bound
	Workers int
	Limit   int64           // of tables, scratch and the trial's own data
	Stop    context.Context // if not nil, measuring gives up when this is done
}

// interruption is done at the next call of [InterruptMeasuring].
var interruption struct {
	sync.Mutex
	next   context.Context
	cancel context.CancelFunc
}

// NextInterruption is the [Effort.Stop] of a call that starts now.
func NextInterruption() context.Context {
	interruption.Lock()
	defer interruption.Unlock()
	if interruption.next == nil {
		interruption.next, interruption.cancel = context.WithCancel(context.Background())
	}
	return interruption.next
}

// InterruptMeasuring stops the calls that are measuring now, each after the round that it is in.
func InterruptMeasuring() {
	interruption.Lock()
	defer interruption.Unlock()
	if interruption.next != nil {
		interruption.cancel()
		interruption.next = nil
	}
}

func (e Effort) stopped() bool { return e.Stop != nil && e.Stop.Err() != nil }

// Measure times rivals of a problem's usual recipe, and gives the fastest with its entry. It records nothing.
// The entry is nil if measuring was stopped.
func Measure(p *plan.Problem, level simd.Level, effort Effort) (best *engine.Transform, entry *measurements.Entry, err error) {
	defer engine.Recover(&err)
	host, err := hostFor(p, level, effort.Limit)
	if err != nil {
		return nil, nil, err
	}
	s := &search{problem: p, effort: effort, stopwatch: startStopwatch()}
	best, err = s.run(host)
	if err != nil || effort.stopped() {
		return best, nil, err
	}
	entry = &measurements.Entry{CPU: hostAt(level), Problem: describe(p), Budget: effort.Budget, Choices: s.chosen}
	if s.complete {
		entry.Budget = measurements.Complete
	}
	return best, entry, nil
}

// A search changes one decision at a time, and keeps each change that wins a race. The outcome must then win
// again, against the usual recipe and on other memory. The first races are on ordinary pages, as Go, malloc and
// PyTorch give, and the last on huge pages, as NumPy's are: a recipe can gain on one kind and lose on the other.
type search struct {
	problem *plan.Problem
	effort  Effort
	stopwatch

	items     int     // that each trial brings
	amplitude float64 // of its source

	reserved time.Duration // of the budget, for the last race
	chosen   plan.Choices
	complete bool
}

// A change is one option of one decision.
type change struct{ name, option string }

func (s *search) expired() bool {
	return s.effort.stopped() || s.elapsed() >= s.effort.Budget-s.reserved
}

func (s *search) run(host cpu.Description) (*engine.Transform, error) {
	r, _ := plan.New(s.problem, host, nil)
	s.items = trialItems(s.problem, r)
	trial, err := newTrial(s.problem, s.items, s.effort, pages.AllocateOrdinary)
	if err != nil {
		return nil, err
	}
	defer trial.free()
	usual, err := engine.Compile(r, host, trial.Limit)
	if err != nil {
		return nil, err
	}
	if err := trial.admit(usual); err != nil {
		return nil, err
	}
	if err := s.chooseAmplitude(trial, usual); err != nil {
		return nil, err
	}
	best, err := s.improve(usual, host, trial)
	if err != nil || best == usual {
		return best, err
	}
	trial.free()
	confirmed, err := s.confirm(best, usual)
	if confirmed {
		usual.Free()
		return best, nil
	}
	best.Free()
	s.chosen = plan.Choices{}
	s.complete = s.complete && !s.expired()
	return usual, err
}

// chooseAmplitude fills the trial with the first of its amplitudes that gives an ordinary result, or else with the last.
func (s *search) chooseAmplitude(trial *trial, usual *engine.Transform) error {
	for _, amplitude := range trial.amplitudes() {
		if s.expired() {
			return nil
		}
		s.amplitude = amplitude
		trial.fill(amplitude)
		if err := trial.run(usual); err != nil {
			return err
		}
		if trial.hasOrdinaryResult() {
			return nil
		}
	}
	return nil
}

// improve gives the last rival that won, or the usual transform. It frees the others.
func (s *search) improve(usual *engine.Transform, host cpu.Description, trial *trial) (*engine.Transform, error) {
	setUpTime := s.elapsed()
	best := usual
	s.chosen = plan.Choices{}
	_, decisions := plan.New(s.problem, host, s.chosen)
	tried := map[change]bool{}
	seen := map[string]bool{usual.String(): true}
	for !s.expired() {
		next, found := likeliest(decisions, tried)
		if !found {
			s.complete = true
			break
		}
		tried[next] = true
		choices := maps.Clone(s.chosen)
		choices[next.name] = next.option
		r, met := planOffered(s.problem, host, choices)
		text := r.String()
		if seen[text] {
			continue
		}
		seen[text] = true
		room := trial.Limit - usual.HeldBytes()
		if best != usual {
			room -= best.HeldBytes()
		}
		rival, err := engine.Compile(r, host, room)
		if err != nil {
			continue // it has no room
		}
		start := s.elapsed()
		won := false
		if trial.admit(rival) == nil {
			won, err = s.race(rival, best, trial, clearWin)
		}
		if err != nil {
			return nil, err
		}
		if !won {
			rival.Free()
			continue
		}
		if best != usual {
			best.Free()
		}
		best = rival
		s.chosen = choices
		decisions = met
		s.reserved = max(s.reserved, setUpTime+2*(s.elapsed()-start))
	}
	return best, nil
}

// confirm runs the last race, in the time that was kept for it.
func (s *search) confirm(best, usual *engine.Transform) (bool, error) {
	s.reserved = 0
	if s.expired() {
		return false, nil
	}
	trial, err := newTrial(s.problem, s.items, s.effort, pages.Allocate)
	if err != nil {
		return false, err
	}
	defer trial.free()
	if err := cmp.Or(trial.admit(usual), trial.admit(best)); err != nil {
		return false, err
	}
	trial.fill(s.amplitude)
	return s.race(best, usual, trial, 1)
}

// planOffered plans with choices, from which it deletes any that the others have made void.
func planOffered(p *plan.Problem, c cpu.Description, choices plan.Choices) (*recipe.Recipe, []plan.Decision) {
	for {
		r, decisions := plan.New(p, c, choices)
		before := len(choices)
		maps.DeleteFunc(choices, func(name, option string) bool {
			return !slices.ContainsFunc(decisions, func(d plan.Decision) bool { return d.Name == name && slices.Contains(d.Options, option) })
		})
		if len(choices) == before {
			return r, decisions
		}
	}
}

// weighty marks the decisions that set a pass's arithmetic, on which its other decisions then depend.
var weighty = []string{"method", "radices", "matrix", "rader", "fold", "square", "batch in lanes"}

// likeliest picks the untried change that promises most. The planner lists options
// best first, so every decision's runner-up comes before any third option.
func likeliest(decisions []plan.Decision, tried map[change]bool) (best change, found bool) {
	bestPlace := math.MaxInt
	for _, d := range decisions {
		lateness := 1
		if slices.ContainsFunc(weighty, func(word string) bool { return strings.Contains(d.Name, word) }) {
			lateness = 0
		}
		for rank, option := range d.Options {
			candidate := change{d.Name, option}
			place := 2*rank + lateness
			if rank > 0 && !tried[candidate] && place < bestPlace {
				best, bestPlace = candidate, place
			}
		}
	}
	return best, bestPlace < math.MaxInt
}
