package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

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
	loop    *loop
	span    span
	start   frame          // the caller's, as it reached the loop
	scratch unsafe.Pointer // for all helpers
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
	frame  frame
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

// share runs a loop's first tasks on the caller and up to workers−1 helpers, and passes on any panic.
// Each helper has the caller's buffers, and scratch of its own for those within
// the loop. If that cannot be had, share runs nothing and returns false.
func share(f *frame, l *loop, s span, tasks, workers int) bool {
	w, err := takeWorkspace((workers - 1) * int(l.ScratchBytes))
	if err != nil {
		return false
	}
	defer w.release()
	t := recruit(workers - 1)
	t.loop, t.span, t.start, t.scratch = l, s, *f, w.scratch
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
	t.work(f, 0)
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
	return true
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
	t.loop, t.start, t.scratch = nil, frame{}, nil // lets go of the caller's memory
	crew.Lock()
	defer crew.Unlock()
	crew.helpers, crew.teams = append(crew.helpers, t.helpers...), append(crew.teams, t)
}

func (t *team) work(f *frame, worker int) {
	defer func() {
		if cause := recover(); cause != nil {
			t.fault.Store(new(cause))
		}
	}()
	for i := range t.ranges {
		r := &t.ranges[(worker+i)%len(t.ranges)]
		for task := r.next.Add(1) - 1; task < r.end; task = r.next.Add(1) - 1 {
			t.loop.runTask(f, &t.span, int(task), 1)
		}
	}
}

func (h *helper) serve() {
	for {
		start := time.Now()
		h.await(func() time.Duration { return time.Since(start) })
		if t := h.offer.Swap(nil); t != nil {
			h.frame = t.start
			h.frame.scratch, h.frame.used = unsafe.Add(t.scratch, (h.worker-1)*int(t.loop.ScratchBytes)), 0
			t.work(&h.frame, h.worker)
			h.frame = frame{}
			t.busy.Add(-1)
		}
	}
}

// await returns once there has been an offer, which may since have been withdrawn.
func (h *helper) await(waited func() time.Duration) {
	for spins := 1; h.offer.Load() == nil; spins++ {
		if pause(spins) && waited() > spinTime {
			h.asleep.Store(true)
			// An offer made just now may have found it still awake.
			if h.offer.Load() == nil || !h.asleep.CompareAndSwap(true, false) {
				<-h.wake
			}
			return
		}
	}
}
