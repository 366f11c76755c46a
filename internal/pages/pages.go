// Package pages takes large blocks of memory from the system. Unlike Go's heap,
// the system can refuse, takes memory back at once, and can use huge pages.
package pages

import (
	"runtime"
	"runtime/debug"
	"sync"
	"unsafe"
	"weak"
)

const (
	// lineBytes is a cache line. A block starts on one, and has a spare one after it, which a kernel's load may touch.
	lineBytes = 64
	// maxHeapBytes is the largest block on Go's heap, which is quicker to take from than the system.
	maxHeapBytes = 256 << 10
)

// A Block is zeroed memory that holds no pointers. It lasts until it is freed or
// unreachable, so whoever uses Data must keep the Block alive.
type Block struct {
	Data  unsafe.Pointer
	Bytes int
	self  weak.Pointer[Block]
}

// owned holds the way to free each block that is the system's.
var owned = struct {
	sync.Mutex
	free map[weak.Pointer[Block]]func()
}{free: map[weak.Pointer[Block]]func(){}}

// FromHeap takes zeroed memory from Go's heap, aligned as a block is.
func FromHeap(size int) unsafe.Pointer {
	start := unsafe.Pointer(unsafe.SliceData(make([]byte, size+2*lineBytes)))
	return unsafe.Add(start, -uintptr(start)%lineBytes)
}

// Allocate returns a block, on huge pages if it is large and they can be had, or the system's refusal.
func Allocate(size int) (*Block, error) {
	b, err := AllocateOrdinary(size)
	if err == nil && size > maxHeapBytes {
		askForHugePages(b.Data, size)
	}
	return b, err
}

// AllocateOrdinary is [Allocate] with the pages that the system gives unasked.
func AllocateOrdinary(size int) (*Block, error) {
	if size <= maxHeapBytes {
		return &Block{Data: FromHeap(size), Bytes: size}, nil
	}
	data, free, err := Map(size + lineBytes)
	if err != nil {
		Reclaim()
		if data, free, err = Map(size + lineBytes); err != nil {
			return nil, err
		}
	}
	b := &Block{Data: data, Bytes: size}
	b.self = weak.Make(b)
	runtime.AddCleanup(b, release, b.self)
	owned.Lock()
	defer owned.Unlock()
	owned.free[b.self] = free
	return b, nil
}

// Free gives a block back without waiting for the collector.
func (b *Block) Free() { release(b.self) }

func release(b weak.Pointer[Block]) {
	owned.Lock()
	defer owned.Unlock()
	if free := owned.free[b]; free != nil {
		free()
		delete(owned.free, b)
	}
}

// Reclaim runs the collector, and returns once the system has every block that was unreachable.
func Reclaim() {
	debug.FreeOSMemory()
	owned.Lock()
	defer owned.Unlock()
	for b, free := range owned.free {
		if b.Value() == nil {
			free()
			delete(owned.free, b)
		}
	}
}
