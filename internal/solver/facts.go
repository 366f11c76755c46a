package solver

import (
	"sync"
	"sync/atomic"

	"github.com/dlfft/dlfft/internal/kernel"
)

// facts is what the searches over radices have found. It follows from the CPU alone, so recipes
// share it, and are the same whatever was planned before. Its slices must never be changed.
type facts struct {
	count atomic.Int64 // of all entries

	lengths          memo[int, length]
	factorings       memo[factoringQuery, []factoring]
	roundTrips       memo[roundTrip, factoring]
	longRows         memo[longRowQuery, []method]
	raders           memo[int, factoring]
	bluesteinLengths memo[multiples, int]
}

// mostFacts is about a megabyte of them. The next recipe after that starts afresh.
const mostFacts = 4096

// A machine is all that the facts depend on.
type machine struct {
	kernels    *kernel.Set
	l1, l1Ways int
}

var sharedFacts = struct {
	sync.Mutex
	of map[machine]*facts
}{of: map[machine]*facts{}}

// facts are the solver's own if it was given choices, since those change costs.
func (p *Solver) facts() *facts {
	switch {
	case p.known != nil:
	case p.choices != nil:
		p.known = new(facts)
	default:
		p.known = factsOf(machine{p.kernels, p.l1, p.l1Ways})
	}
	return p.known
}

func factsOf(m machine) *facts {
	sharedFacts.Lock()
	defer sharedFacts.Unlock()
	f := sharedFacts.of[m]
	if f == nil || f.count.Load() > mostFacts {
		f = new(facts)
		sharedFacts.of[m] = f
	}
	return f
}

// ForgetFacts gives back the memory of what the searches have found.
func ForgetFacts() {
	sharedFacts.Lock()
	defer sharedFacts.Unlock()
	clear(sharedFacts.of)
}

// A memo holds the values of one function.
type memo[K comparable, V any] struct {
	sync.Mutex
	values map[K]V
}

// recall gives the value for a key, and calls find if there is none yet. That may recall others.
func (m *memo[K, V]) recall(p *Solver, key K, find func(*Solver, K) V) V {
	m.Lock()
	value, isKnown := m.values[key]
	m.Unlock()
	if isKnown {
		return value
	}
	value = find(p, key)
	p.facts().count.Add(1)
	m.Lock()
	defer m.Unlock()
	if m.values == nil {
		m.values = map[K]V{}
	}
	m.values[key] = value
	return value
}
