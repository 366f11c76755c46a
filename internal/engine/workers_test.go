package engine

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/plan"
)

func builtFor(c cputest.CPU, p *plan.Problem) *Transform {
	c = c.Runnable()
	return must(newCompiler(planned(p, c), c.Description).compile(noLimit))
}

// lendGoroutines stands for a host that runs each worker on a thread of its own, until the test ends.
func lendGoroutines(t *testing.T) {
	before := RunOnLentThreads
	t.Cleanup(func() { RunOnLentThreads = before })
	RunOnLentThreads = func(team *Team, workers int) bool {
		var threads sync.WaitGroup
		for worker := range workers {
			threads.Go(func() { team.Work(worker) })
		}
		threads.Wait()
		if len(team.helpers) > 0 {
			t.Error("helpers were recruited beside the lent threads")
		}
		return true
	}
}

func TestAPanicOnAnyWorkerBecomesAnError(t *testing.T) {
	t.Run("helpers", checkPanicsOfWorkers)
	t.Run("lent threads", func(t *testing.T) {
		lendGoroutines(t)
		checkPanicsOfWorkers(t)
	})
}

func checkPanicsOfWorkers(t *testing.T) {
	d := dense{[]int{32, 64, 64}, []int{1, 2}}
	healthy := builtFor(cputest.Zen3, d.problem(plan.ComplexChain, false))
	broken := must(seeingStatements(newCompiler(healthy.Recipe, cputest.Zen3.Runnable().Description), func(s *statement) {
		s.kernel = &kernel.Kernel{Run: func(_, _, _, _ unsafe.Pointer, _ *kernel.Nest, _ float64, _ *kernel.Stream) { panic("broken kernel") }}
	}).compile(noLimit))
	at := pages.FromHeap(8 * solver.Product(d.shape))
	for workers := 1; workers <= 3; workers++ {
		call := &Call{Dst: at, Src: at, Items: 1, Scale: 1, Workers: workers, Limit: noLimit}
		if err := broken.Run(call); !errors.Is(err, ErrInternal) || !strings.Contains(err.Error(), "broken kernel") {
			t.Errorf("%d workers: %v", workers, err)
		}
		if err := healthy.Run(call); err != nil {
			t.Errorf("%d workers, after a fault: %v", workers, err)
		}
	}
}

func TestTheMemoryLimitLowersTheNumberOfWorkersAndChangesNoBits(t *testing.T) {
	if testing.Short() {
		t.Skip("needs long lines")
	}
	const n, items, workers = 1 << 18, 4, 4
	transform := builtFor(cputest.Zen3, &plan.Problem{Chain: plan.ComplexChain, Item: []plan.Axis{{Len: n, Src: 1, Dst: 1}}, Repeat: plan.Axis{Src: n, Dst: n}})
	src := make([]complex64, n*items)
	for i := range src {
		src[i] = complex(float32(i%7), float32(i%11))
	}
	run := func(workers int, limit int64) (dst []complex64, scratch int64) {
		DropIdleScratch()
		dst = make([]complex64, len(src))
		if err := transform.Run(&Call{Dst: unsafe.Pointer(&dst[0]), Src: unsafe.Pointer(&src[0]), Items: items, Scale: 1, Workers: workers, Limit: limit}); err != nil {
			t.Fatal(err)
		}
		return dst, int64(IdleScratchBytes())
	}
	want, each := run(1, noLimit)
	if _, scratch := run(workers, noLimit); scratch != workers*each {
		t.Errorf("with no limit, %d workers took %d bytes, and one takes %d", workers, scratch, each)
	}
	for extra := int64(0); extra < workers*each; extra = 2*extra + each/50 {
		if got, scratch := run(workers, transform.peakBytes+extra); !slices.Equal(got, want) || scratch > each+extra {
			t.Errorf("with room for %d bytes more, workers took %d more, or changed the result", extra, scratch-each)
		}
	}
}

func TestAHelperSleepsAfter200Microseconds(t *testing.T) {
	const tick = 10 * time.Microsecond
	h, done := &helper{wake: make(chan struct{}, 1)}, make(chan time.Duration)
	go func() {
		var clock time.Duration
		h.await(func() time.Duration {
			clock += tick
			return clock
		})
		done <- clock
	}()
	for !h.asleep.Load() {
		runtime.Gosched()
	}
	h.wake <- struct{}{}
	if spun := <-done; spun > 200*time.Microsecond+tick {
		t.Errorf("it spun for %v", spun)
	}
}

func TestWorkersVariable(t *testing.T) {
	const refused = -1
	for text, want := range map[string]int{
		"": 0, " ": 0, "3": 3, " 12\n": 12, "0": refused, "-1": refused, "two": refused, "2.5": refused, "99999999999999999999": refused,
	} {
		n, err := parseWorkers(text)
		if want == refused && (!errors.Is(err, ErrOption) || !strings.Contains(err.Error(), "DLFFT_WORKERS")) || want != refused && (n != want || err != nil) {
			t.Errorf("%q: got %d workers and error %v", text, n, err)
		}
	}
}
