package pages

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"unsafe"
)

// leastGrowth keeps a program with a few large blocks and a small heap from collecting at all.
const leastGrowth = 256 << 20

// mapped counts memory from the system, which the collector does not see.
var mapped struct {
	sync.Mutex
	held, total int64
	lowest      int64 // of held, since Map last collected
}

// Map takes zeroed memory from the system, until free is called. It collects
// when such memory has about doubled. Otherwise a loop that drops its owners
// would exhaust memory before it made enough garbage.
func Map(size int) (data unsafe.Pointer, free func(), err error) {
	if collectionIsDue() {
		runtime.GC()
	}
	data, unmap, err := fromSystem(size)
	if err != nil {
		return nil, nil, err
	}
	count(int64(size))
	return data, func() {
		unmap()
		count(-int64(size))
	}, nil
}

// Mapped gives the bytes that Map has handed out and not got back, and all that it ever has.
func Mapped() (held, total int64) {
	mapped.Lock()
	defer mapped.Unlock()
	return mapped.held, mapped.total
}

func count(bytes int64) {
	mapped.Lock()
	defer mapped.Unlock()
	mapped.held, mapped.total = mapped.held+bytes, mapped.total+max(bytes, 0)
	mapped.lowest = min(mapped.lowest, mapped.held)
}

// collectionIsDue waits for at least a heap's worth of growth, so that a large
// heap is collected no more often than if the memory were in it.
func collectionIsDue() bool {
	mapped.Lock()
	defer mapped.Unlock()
	if growth := mapped.held - mapped.lowest; growth <= max(mapped.lowest, leastGrowth) || uint64(growth) <= heapGoal() {
		return false
	}
	mapped.lowest = mapped.held
	return true
}

func heapGoal() uint64 {
	goal := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}}
	metrics.Read(goal)
	return goal[0].Value.Uint64()
}
