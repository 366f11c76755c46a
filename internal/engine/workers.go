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

// RunOnLentThreads lets a host that has a pool of threads do the helpers' work, since
// idle threads of that pool may be spinning on the cores that helpers would need.
// It reports false if the caller has lent no threads. Otherwise it calls [Team.Work] once
// for each of one or more workers, on any threads and in any order, and waits for those calls.
// It may be replaced only before the first transform.
var RunOnLentThreads = func(t *Team, workers int) bool { return false }

// A Team is the workers that share one set of tasks. Each starts on a range of
// its own, which keeps neighbouring tasks on one core, and then helps with the
// others' ranges.
type Team struct {
	job          job
	scratchBytes int // for each worker
	partition    partition
	caller       *frame         // worker 0 goes on in it
	start        frame          // the caller's, as it reached the loop
	scratch      unsafe.Pointer // for all workers but the first
	members      []member
	fault        atomic.Pointer[any]

	helpers []*helper
	busy    atomic.Int32 // how many of those have yet to finish
}

// A job is a set of tasks: the rounds of a recipe's loop, or the calls of a function.
type job interface {
	runTask(f *frame, cut *partition, task, workers int)
}

// A member is one worker's range of tasks, which others also take from, and its frame.
// The padding keeps each off the cache lines that other cores write.
type member struct {
	next  atomic.Int64
	end   int64
	_     [2*kernel.LineBytes - 16]byte
	frame frame
	_     [2 * kernel.LineBytes]byte
}

// A helper is a goroutine that works in one team after another.
type helper struct {
	offer  atomic.Pointer[Team]
	worker int // its number in that team
	asleep atomic.Bool
	wake   chan struct{}
}

// pool holds what no call is using. Unlike a sync.Pool it never drops any, so warm calls allocate nothing.
var pool struct {
	sync.Mutex
	teams   []*Team
	helpers []*helper
	started int
}

// share runs a job's first tasks on up to that many workers, and passes on any panic.
// Each worker has the caller's buffers, and scratch of its own for those within
// the job. If that cannot be had, share runs nothing and returns false.
func share(f *frame, j job, cut partition, tasks, workers, scratchBytes int) bool {
	f.stopRecording()
	w, err := takeWorkspace((workers - 1) * scratchBytes)
	if err != nil {
		return false
	}
	defer w.release()
	t := takeTeam()
	defer t.release()
	t.job = j
	t.scratchBytes = scratchBytes
	t.partition = cut
	t.caller = f
	t.start = *f
	t.scratch = w.scratch
	t.divide(tasks, workers)
	if !RunOnLentThreads(t, workers) {
		t.runWithHelpers()
	}
	if fault := t.fault.Swap(nil); fault != nil {
		panic(*fault)
	}
	return true
}

func takeTeam() *Team {
	pool.Lock()
	defer pool.Unlock()
	if len(pool.teams) == 0 {
		return new(Team)
	}
	t := pool.teams[len(pool.teams)-1]
	pool.teams = pool.teams[:len(pool.teams)-1]
	return t
}

func (t *Team) release() {
	// The pool must not keep the caller's memory, or the transform, alive.
	t.job = nil
	t.caller = nil
	t.start = frame{}
	t.scratch = nil

	pool.Lock()
	defer pool.Unlock()
	pool.helpers = append(pool.helpers, t.helpers...)
	t.helpers = t.helpers[:0]
	pool.teams = append(pool.teams, t)
}

// divide gives each worker an equal range of the tasks.
func (t *Team) divide(tasks, workers int) {
	if cap(t.members) < workers {
		t.members = make([]member, workers)
	}
	t.members = t.members[:workers]
	for i := range t.members {
		t.members[i].next.Store(int64(tasks) * int64(i) / int64(workers))
		t.members[i].end = int64(tasks) * int64(i+1) / int64(workers)
	}
}

// Work runs tasks as that worker until none is left to start. It keeps a panic for the caller.
func (t *Team) Work(worker int) {
	own := &t.members[worker].frame
	defer func() {
		*own = frame{}
		if cause := recover(); cause != nil {
			t.fault.Store(new(cause))
		}
	}()
	f := t.caller
	if worker > 0 {
		f = own
		*f = t.start
		f.scratch = unsafe.Add(t.scratch, (worker-1)*t.scratchBytes)
		f.used = 0
	}
	for i := range t.members {
		m := &t.members[(worker+i)%len(t.members)]
		for task := m.next.Add(1) - 1; task < m.end; task = m.next.Add(1) - 1 {
			t.job.runTask(f, &t.partition, int(task), 1)
		}
	}
}

// runWithHelpers makes the caller worker 0, and offers the other places to helpers.
func (t *Team) runWithHelpers() {
	t.recruit(len(t.members) - 1)
	t.busy.Store(int32(len(t.helpers)))
	for i, h := range t.helpers {
		h.worker = i + 1
		h.offer.Store(t)
		if h.asleep.CompareAndSwap(true, false) {
			h.wake <- struct{}{}
		}
	}
	t.Work(0)
	for _, h := range t.helpers {
		if h.offer.CompareAndSwap(t, nil) { // it never got there
			t.busy.Add(-1)
		}
	}
	for spins := 1; t.busy.Load() > 0; spins++ {
		pause(spins)
	}
}

// recruit takes that many helpers, or as many as the process may still have.
func (t *Team) recruit(helpers int) {
	pool.Lock()
	defer pool.Unlock()
	startedBefore := pool.started
	for len(pool.helpers) < helpers && pool.started < recipe.MaxWorkers {
		h := &helper{wake: make(chan struct{}, 1)}
		pool.helpers = append(pool.helpers, h)
		pool.started++
		go h.serve()
	}
	if pool.started > startedBefore {
		HelpersStarted(pool.started)
	}
	left := max(0, len(pool.helpers)-helpers)
	t.helpers = append(t.helpers, pool.helpers[left:]...)
	pool.helpers = pool.helpers[:left]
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

func (h *helper) serve() {
	for {
		start := time.Now()
		h.await(func() time.Duration { return time.Since(start) })
		if t := h.offer.Swap(nil); t != nil {
			t.Work(h.worker)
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
