package dlpack

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"unsafe"
)

// leastGrowth keeps a program with a few large tensors and a small heap from collecting at all.
const leastGrowth = 256 << 20

// pacer counts memory from the system, which the collector does not see, and
// collects when that has about doubled. Otherwise a loop that drops large
// tensors unclosed would exhaust memory before it made enough garbage.
type pacer struct {
	mu     sync.Mutex
	held   int64
	lowest int64 // of held, since the pacer last collected
}

var outside pacer

func (p *pacer) allocate(size int) (unsafe.Pointer, func(), error) {
	if p.due() {
		runtime.GC()
	}
	data, free, err := fromSystem(size)
	if free == nil {
		return data, nil, err
	}
	p.add(int64(size))
	return data, func() {
		free()
		p.add(-int64(size))
	}, nil
}

func (p *pacer) add(bytes int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held += bytes
	p.lowest = min(p.lowest, p.held)
}

// due waits for at least a heap's worth of growth, so that a large heap is
// collected no more often than if the tensors were in it.
func (p *pacer) due() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if growth := p.held - p.lowest; growth <= max(p.lowest, leastGrowth) || uint64(growth) <= heapGoal() {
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
