package tuning

// How measuring tells a faster recipe from a lucky one.
//
// Two recipes run in turn, round after round. The rival's score goes up by 1 for a round that it wins, and
// down by 3 for one that it loses. So only a rival that wins well over three rounds in four is likely to
// reach the winning score, however large the noise is: one that wins half of them does so once in 70 races.

import (
	"cmp"
	"time"

	"github.com/dlfft/dlfft/internal/engine"
)

const (
	roundTime = 300 * time.Microsecond // long enough for the clock, short enough to share its noise

	lostRound    = -3
	winningScore = 7
	losingScore  = -5 // two lost rounds end the race of a plain loser
	mostRounds   = 40
)

// A stopwatch is all that measuring knows of time.
type stopwatch struct {
	elapsed       func() time.Duration
	secondsPerRun func(*engine.Transform, *trial) (float64, error)
}

func startStopwatch() stopwatch {
	start := time.Now()
	return stopwatch{func() time.Duration { return time.Since(start) }, secondsPerRun}
}

func secondsPerRun(t *engine.Transform, trial *trial) (float64, error) {
	var restoring time.Duration
	runs := 0
	start := time.Now()
	for runs == 0 || time.Since(start) < roundTime {
		restoring += trial.restore()
		if err := trial.run(t); err != nil {
			return 0, err
		}
		runs++
	}
	return (time.Since(start) - restoring).Seconds() / float64(runs), nil
}

// race reports whether the rival surely takes less than that share of the holder's time.
// If time runs out first, the rival has lost.
func (s *search) race(rival, holder *engine.Transform, trial *trial, share float64) (bool, error) {
	score := 0
	for round := 0; round < mostRounds && losingScore < score && score < winningScore; round++ {
		if s.expired() {
			return false, nil
		}
		// Each goes first in turn, since a run leaves the caches as it likes them.
		runners := [2]*engine.Transform{rival, holder}
		var seconds [2]float64
		var errs [2]error
		for _, i := range [2]int{1 - round%2, round % 2} {
			seconds[i], errs[i] = s.secondsPerRun(runners[i], trial)
		}
		if err := cmp.Or(errs[:]...); err != nil {
			return false, err
		}
		if seconds[0] < share*seconds[1] {
			score++
		} else {
			score += lostRound
		}
	}
	return score >= winningScore, nil
}
