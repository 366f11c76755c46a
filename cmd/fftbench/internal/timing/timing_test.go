package timing

import (
	"slices"
	"testing"
	"time"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/peer"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

func outcomeOf(seconds ...float64) (o Outcome) {
	for _, s := range seconds {
		o.Rounds = append(o.Rounds, Round{1, s})
	}
	return o
}

func TestRatioIsTheMedianOverSharedRounds(t *testing.T) {
	base := outcomeOf(1, 10, 4, 100)
	for want, other := range map[float64]Outcome{2: outcomeOf(2, 20, 400), 3: outcomeOf(3), 2.5: outcomeOf(1, 20, 12, 400)} {
		if got := other.Ratio(base); got != want {
			t.Errorf("%v: got %g, want %g", other.Rounds, got, want)
		}
	}
}

// compare runs libraries on length 1, where doing nothing is the right transform.
func compare(t *testing.T, settings Settings, libraries ...peer.Library) (outcomes []Outcome, turns []string) {
	t.Helper()
	var entrants []Entrant
	for _, library := range libraries {
		library.Plan = func(*workload.Buffer) (peer.Transform, error) {
			run := func() error {
				turns = slices.Compact(append(turns, library.Name))
				return nil
			}
			return peer.Transform{Step: peer.Step{Run: run}, Close: func() {}}, nil
		}
		entrants = append(entrants, Entrant{Library: library, SingleTolerance: 1e-6})
	}
	buffer, err := workload.NewBuffer(workload.Case{Batch: 1, Sides: []int{1}, Layout: workload.Dense})
	if err != nil {
		t.Fatal(err)
	}
	outcomes, err = Compare(buffer, entrants, settings)
	if err != nil {
		t.Fatal(err)
	}
	return outcomes, turns
}

func TestEntrantsAlternateAndShareOutTheirCalls(t *testing.T) {
	for _, calls := range []int{1, 5, usualRounds, 100} {
		outcomes, turns := compare(t, Settings{Calls: calls}, peer.Library{Name: "a"}, peer.Library{Name: "b", OwnThread: true})
		for _, outcome := range outcomes {
			total := 0
			for _, round := range outcome.Rounds {
				total += round.Calls
			}
			if total != calls || len(turns) <= len(outcome.Rounds) {
				t.Errorf("%d calls: %s had rounds %v, in turns %v", calls, outcome.Name, outcome.Rounds, turns)
			}
		}
	}
}

func TestASlowLibraryStopsWhenItsTimeIsUp(t *testing.T) {
	outcomes, _ := compare(t, Settings{Time: time.Nanosecond}, peer.Library{Name: "a"}, peer.Library{Name: "b", Slow: true})
	if usual, slow := len(outcomes[0].Rounds), len(outcomes[1].Rounds); usual != fewestRounds || slow != 1 {
		t.Errorf("got %d and %d rounds, want %d and 1", usual, slow, fewestRounds)
	}
}
