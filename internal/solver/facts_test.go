package solver

import (
	"reflect"
	"testing"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
)

// Each CPU comes after others with the same kernels, and each length after many others.
func TestRememberedFactsAreThoseOfAFreshSearch(t *testing.T) {
	answers := func(p *Solver, n int) []any {
		return []any{p.length(n), p.factorings(n, 4096, 64, Signs{}, maxOptions), p.thereAndBack(roundTrip{n, true}), p.bluesteinLength(n)}
	}
	for _, c := range cputest.All {
		for n := 4080; n <= 4100; n++ {
			fresh := New(c.Description, false)
			fresh.known = new(facts)
			if got, want := answers(New(c.Description, false), n), answers(fresh, n); !reflect.DeepEqual(got, want) {
				t.Fatalf("%d for %v: remembered %v, and found %v", n, c, got, want)
			}
		}
	}
}

func TestCPUsThatDifferOnlyInTheirFirstCacheShareNoFacts(t *testing.T) {
	moreWays, larger := cputest.Zen3.Description, cputest.Zen3.Description
	moreWays.L1.Ways *= 2
	larger.L1.Bytes *= 2
	usual := New(cputest.Zen3.Description, false).facts()
	if New(moreWays, false).facts() == usual {
		t.Error("the ways make no difference")
	}
	if New(larger, false).facts() == usual {
		t.Error("the size makes no difference")
	}
}

func TestFactsAreRememberedWithinABound(t *testing.T) {
	solver := func() *Solver { return New(cputest.Zen3.Description, false) }
	const ofOneLength, lengths = 200, 2 * mostFacts
	remembered := 0
	for n := 2; n < lengths; n++ {
		first := solver()
		first.length(n)
		if count := first.facts().count.Load(); count > mostFacts+ofOneLength {
			t.Fatalf("%d facts are held after length %d", count, n)
		}
		if _, isKnown := solver().facts().lengths.values[n]; isKnown {
			remembered++
		}
	}
	if remembered < lengths*99/100 {
		t.Errorf("the next solver knew %d of %d lengths", remembered, lengths)
	}
}
