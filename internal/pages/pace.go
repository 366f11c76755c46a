package pages

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"unsafe"
)

// leastGrowth keeps a program with a few large blocks and a small heap from collecting at all.
const leastGrowth = 256 << 20

// A pacer counts memory that the collector does not see, and collects when that has about doubled.
// Otherwise a loop that drops the memory's owners would exhaust it before it made enough garbage.
type pacer struct {
	sync.Mutex
	held, total int64
	lowest      int64 // of held, since the last collection
}

// Others' memory is counted apart, or one mapped file of a terabyte would let as much of ours pile up.
var mapped, adopted pacer

// Map takes zeroed memory from the system, until free is called. It may run the collector first.
func Map(size int) (data unsafe.Pointer, free func(), err error) {
	mapped.collectIfDue()
	data, unmap, err := fromSystem(size)
	if err != nil {
		return nil, nil, err
	}
	return data, mapped.hold(size, unmap), nil
}

// Adopt has someone else's memory pace the collector as Map's does, until free is called, which calls release.
func Adopt(size int, release func()) (free func()) {
	adopted.collectIfDue()
	return adopted.hold(size, release)
}

// Mapped gives the bytes that Map has handed out and not got back, and all that it ever has.
func Mapped() (held, total int64) {
	mapped.Lock()
	defer mapped.Unlock()
	return mapped.held, mapped.total
}

func (p *pacer) hold(size int, release func()) (free func()) {
	p.count(int64(size))
	return func() {
		defer p.count(-int64(size))
		release()
	}
}

func (p *pacer) count(bytes int64) {
	p.Lock()
	defer p.Unlock()
	p.held, p.total = p.held+bytes, p.total+max(bytes, 0)
	p.lowest = min(p.lowest, p.held)
}

func (p *pacer) collectIfDue() {
	if p.isDue() {
		runtime.GC()
	}
}

// isDue waits for at least a heap's worth of growth, so that a large
// heap is collected no more often than if the memory were in it.
func (p *pacer) isDue() bool {
	p.Lock()
	defer p.Unlock()
	growth := p.held - p.lowest
	if growth <= max(p.lowest, leastGrowth) || uint64(growth) <= heapGoal() {
		return false
	}
	p.lowest = p.held
	return true
}

func heapGoal() uint64 {
	goal := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}}
	metrics.Read(goal)
	return goal[0].Value.Uint64()
}
