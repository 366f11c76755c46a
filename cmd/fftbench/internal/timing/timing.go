// Package timing checks FFT libraries against the reference, then times them
// in short alternating rounds, so that a noisy machine slows them all alike.
package timing

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/peer"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

const (
	// More rounds steady the median; longer ones hide the change of contender.
	usualRounds = 21
	// The fewest rounds whose median survives two disturbances.
	fewestRounds = 5
	// A round first spends this fraction of its calls warming caches and waking threads.
	warmUpShare = 8
)

// Entrant is a library, and the relative error above which its result is wrong.
type Entrant struct {
	peer.Library
	Threads                          int
	SingleTolerance, DoubleTolerance float64
}

// Settings say how long to measure.
type Settings struct {
	Time  time.Duration // for each entrant
	Calls int           // if positive, the exact number of timed calls, in place of Time
}

// Round is an entrant's turn on the clock.
type Round struct {
	Calls   int
	Seconds float64 // for each call
}

// Outcome is what was measured of one entrant.
type Outcome struct {
	Name     string
	Case     workload.Case // as it was run, which a library may have recast
	Recipe   string
	Planning time.Duration
	Error    float64
	Rounds   []Round
}

// Seconds is the median time of a call.
func (o Outcome) Seconds() float64 { return median(o.sortedSeconds()) }

// Spread is half of the distance between the rounds' quartiles, over their median.
// It is 0 if the rounds are too few to tell.
func (o Outcome) Spread() float64 {
	if len(o.Rounds) < fewestRounds {
		return 0
	}
	seconds := o.sortedSeconds()
	quarter := len(seconds) / 4
	return (seconds[len(seconds)-1-quarter] - seconds[quarter]) / 2 / median(seconds)
}

func (o Outcome) sortedSeconds() (seconds []float64) {
	for _, round := range o.Rounds {
		seconds = append(seconds, round.Seconds)
	}
	slices.Sort(seconds)
	return seconds
}

// Ratio is the median, over the rounds that both ran, of o's time over base's.
func (o Outcome) Ratio(base Outcome) float64 {
	var ratios []float64
	for i := range min(len(o.Rounds), len(base.Rounds)) {
		ratios = append(ratios, o.Rounds[i].Seconds/base.Rounds[i].Seconds)
	}
	return median(ratios)
}

// median sorts values, and returns their middle.
func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

type contender struct {
	Entrant
	transform peer.Transform
	buffer    *workload.Buffer
	outcome   Outcome
	pace      time.Duration // the latest time of a call
	spent     time.Duration
}

// Compare gives an outcome for each entrant, or an error if one fails or is wrong.
func Compare(buffer *workload.Buffer, entrants []Entrant, settings Settings) ([]Outcome, error) {
	buffers := []*workload.Buffer{buffer}
	defer func() {
		for _, recast := range buffers[1:] {
			recast.Free()
		}
	}()
	var contenders []*contender
	for _, entrant := range entrants {
		c := &contender{Entrant: entrant, buffer: buffer}
		if entrant.Recast != nil {
			var err error
			if c.buffer, err = bufferFor(entrant.Recast(buffer.Case), &buffers); err != nil {
				return nil, err
			}
		}
		if err := c.do(c.plan); err != nil {
			return nil, err
		}
		defer c.transform.Close()
		if err := c.do(c.check); err != nil {
			return nil, err
		}
		contenders = append(contenders, c)
	}
	runtime.GC() // or the set-up's garbage would be collected on the clock
	if err := alternate(contenders, settings); err != nil {
		return nil, err
	}
	var outcomes []Outcome
	for _, c := range contenders {
		outcomes = append(outcomes, c.outcome)
	}
	return outcomes, nil
}

// bufferFor finds the case's buffer among those so far, or adds one.
func bufferFor(c workload.Case, buffers *[]*workload.Buffer) (*workload.Buffer, error) {
	for _, b := range *buffers {
		if reflect.DeepEqual(b.Case, c) {
			return b, nil
		}
	}
	b, err := workload.NewBuffer(c)
	if err == nil {
		*buffers = append(*buffers, b)
	}
	return b, err
}

func (c *contender) plan() (err error) {
	start := time.Now()
	c.transform, err = c.Plan(c.buffer)
	c.outcome = Outcome{Name: c.Name, Case: c.buffer.Case, Recipe: c.transform.Recipe, Planning: time.Since(start)}
	return err
}

func (c *contender) check() error {
	c.buffer.Fill()
	c.buffer.Reserve(1)
	start := time.Now()
	if err := c.transform.Run(); err != nil {
		return err
	}
	c.pace = max(time.Since(start), 1)
	tolerance := c.SingleTolerance
	if c.buffer.Double {
		tolerance = c.DoubleTolerance
	}
	c.outcome.Error = c.buffer.RelativeError()
	if c.outcome.Error <= tolerance { // false for NaN too
		return nil
	}
	return fmt.Errorf("wrong result: the relative error is %.2g, above %.2g", c.outcome.Error, tolerance)
}

func alternate(contenders []*contender, settings Settings) error {
	rounds := roundCount(contenders, settings)
	// Spinning threads must fall asleep before another library's round.
	settle := len(contenders) > 1 && slices.ContainsFunc(contenders, func(c *contender) bool { return c.Threads > 1 })
	for round := range rounds {
		for turn := range contenders {
			c := contenders[(round+turn)%len(contenders)] // each goes first in turn
			if settings.Calls == 0 && c.Slow && c.retire(settings.Time) {
				continue
			}
			if settle {
				time.Sleep(peer.SpinTime * 3 / 2)
			}
			play := func() error { return c.playFor(settings.Time / time.Duration(rounds)) }
			if settings.Calls > 0 {
				play = func() error { return c.play((settings.Calls + round) / rounds) }
			}
			if err := c.do(play); err != nil {
				return err
			}
		}
	}
	return nil
}

func roundCount(contenders []*contender, settings Settings) int {
	if settings.Calls > 0 {
		return min(settings.Calls, usualRounds)
	}
	rounds := time.Duration(usualRounds)
	for _, c := range contenders {
		if !c.Slow {
			rounds = min(rounds, settings.Time/c.pace)
		}
	}
	return max(int(rounds), fewestRounds)
}

// retire reports whether a slow library has used up its time. If the checked
// call alone did, that call is its only round.
func (c *contender) retire(allowed time.Duration) bool {
	if len(c.outcome.Rounds) == 0 && c.pace >= allowed {
		c.record(1, c.pace)
	}
	return c.spent >= allowed
}

// playFor runs a round of about the given length.
func (c *contender) playFor(length time.Duration) error {
	if len(c.outcome.Rounds) == 0 && c.pace < length {
		// The checked call ran cold, so it says little about a short transform's pace.
		calls := int(length/c.pace)/warmUpShare + 1
		elapsed, err := c.run(calls)
		if err != nil {
			return err
		}
		c.pace = max(elapsed/time.Duration(calls), 1)
	}
	return c.play(max(int(length/c.pace), 1))
}

func (c *contender) play(calls int) error {
	if _, err := c.run((calls + warmUpShare - 2) / warmUpShare); err != nil {
		return err
	}
	elapsed, err := c.run(calls)
	c.record(calls, elapsed)
	return err
}

func (c *contender) record(calls int, elapsed time.Duration) {
	c.spent += elapsed
	c.pace = max(elapsed/time.Duration(calls), 1)
	overhead := time.Duration(calls) * c.transform.Overhead
	if c.transform.Slowdown != nil { // a shared machine's speed changes by more than a short transform takes
		overhead = time.Duration(float64(overhead) * c.transform.Slowdown())
	}
	net := max(elapsed-overhead, 1)
	c.outcome.Rounds = append(c.outcome.Rounds, Round{calls, net.Seconds() / float64(calls)})
}

// run times some calls, stopping the clock whenever the data is renewed.
func (c *contender) run(calls int) (elapsed time.Duration, err error) {
	for calls > 0 {
		burst := c.buffer.Reserve(calls)
		calls -= burst
		start := time.Now()
		for range burst {
			if err := c.transform.Run(); err != nil {
				return 0, err
			}
		}
		elapsed += time.Since(start)
	}
	return elapsed, nil
}

// do runs a step on the thread that the library needs, and names the library in its error.
func (c *contender) do(step func() error) (err error) {
	if c.OwnThread {
		done := make(chan error)
		fixedThread() <- func() { done <- step() }
		err = <-done
	} else {
		err = step()
	}
	if err != nil {
		return fmt.Errorf("%s on %v: %w", c.Name, c.buffer.Case, err)
	}
	return nil
}

// fixedThread is apart from the main goroutine, since locking that to a thread
// would slow dlfft's hand-over to its workers.
var fixedThread = sync.OnceValue(func() chan<- func() {
	steps := make(chan func())
	go func() {
		runtime.LockOSThread()
		for step := range steps {
			step()
		}
	}()
	return steps
})
