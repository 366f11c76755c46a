package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// spinTime is how long a helper looks for more work before it sleeps. It
// bridges passes and back-to-back calls, as waking takes about as long.
const spinTime = 200 * time.Microsecond

// A team is a caller and its helpers, on one set of tasks. Each starts on a
// range of its own, which keeps neighbouring tasks on one core, and then helps
// with the others' ranges.
type team struct {
	job     job
	helpers []*helper
	ranges  []taskRange
	busy    atomic.Int32
	fault   atomic.Pointer[any]
}

type taskRange struct {
	next atomic.Int64
	end  int64
	_    [2*kernel.LineBytes - 16]byte
}

type helper struct {
	offer  atomic.Pointer[team]
	worker int // its number in that team
	asleep atomic.Bool
	wake   chan struct{}
}

// crew holds what is idle. Unlike a sync.Pool it never drops any, so warm calls allocate nothing.
var crew struct {
	sync.Mutex
	teams   []*team
	helpers []*helper
	started int
}

// share runs a job's tasks on the caller and up to workers−1 helpers, and passes on any panic.
func share(j *job, tasks, workers int) {
	t := recruit(workers - 1)
	t.job = *j
	workers = len(t.helpers) + 1
	if cap(t.ranges) < workers {
		t.ranges = make([]taskRange, workers)
	}
	t.ranges = t.ranges[:workers]
	for i := range t.ranges {
		t.ranges[i].next.Store(int64(tasks) * int64(i) / int64(workers))
		t.ranges[i].end = int64(tasks) * int64(i+1) / int64(workers)
	}
	t.busy.Store(int32(len(t.helpers)))
	for i, h := range t.helpers {
		h.worker = i + 1
		h.offer.Store(t)
		if h.asleep.CompareAndSwap(true, false) {
			h.wake <- struct{}{}
		}
	}
	t.work(0)
	for _, h := range t.helpers {
		if h.offer.CompareAndSwap(t, nil) { // it never got there
			t.busy.Add(-1)
		}
	}
	for spins := 1; t.busy.Load() > 0; spins++ {
		pause(spins)
	}
	fault := t.fault.Swap(nil)
	t.dismiss()
	if fault != nil {
		panic(*fault)
	}
}

// pause lets other goroutines run now and then during a spin, and reports whether it did.
func pause(spins int) bool {
	const spinsPerYield = 4096
	if spins%spinsPerYield != 0 {
		return false
	}
	runtime.Gosched()
	return true
}

func recruit(helpers int) *team {
	crew.Lock()
	defer crew.Unlock()
	if len(crew.teams) == 0 {
		crew.teams = append(crew.teams, new(team))
	}
	t := crew.teams[len(crew.teams)-1]
	crew.teams = crew.teams[:len(crew.teams)-1]
	for len(crew.helpers) < helpers && crew.started < recipe.MaxWorkers {
		h := &helper{wake: make(chan struct{}, 1)}
		crew.helpers, crew.started = append(crew.helpers, h), crew.started+1
		go h.serve()
	}
	left := max(0, len(crew.helpers)-helpers)
	t.helpers, crew.helpers = append(t.helpers[:0], crew.helpers[left:]...), crew.helpers[:left]
	return t
}

func (t *team) dismiss() {
	t.job = job{} // lets go of the caller's memory
	crew.Lock()
	defer crew.Unlock()
	crew.helpers, crew.teams = append(crew.helpers, t.helpers...), append(crew.teams, t)
}

func (t *team) work(worker int) {
	defer func() {
		if cause := recover(); cause != nil {
			t.fault.Store(new(cause))
		}
	}()
	var f frame
	t.job.setUp(&f, worker)
	for i := range t.ranges {
		r := &t.ranges[(worker+i)%len(t.ranges)]
		for task := r.next.Add(1) - 1; task < r.end; task = r.next.Add(1) - 1 {
			t.job.do(&f, int(task), worker)
		}
	}
}

func (h *helper) serve() {
	for {
		h.await()
		if t := h.offer.Swap(nil); t != nil {
			t.work(h.worker)
			t.busy.Add(-1)
		}
	}
}

// await returns once there has been an offer, which may since have been withdrawn.
func (h *helper) await() {
	start := time.Now()
	for spins := 1; h.offer.Load() == nil; spins++ {
		if pause(spins) && time.Since(start) > spinTime {
			h.asleep.Store(true)
			// An offer made just now may have found it still awake.
			if h.offer.Load() == nil || !h.asleep.CompareAndSwap(true, false) {
				<-h.wake
			}
			return
		}
	}
}
