package engine

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
)

// The most scratch kept between calls, in bytes and in pieces. The bytes do not
// follow the cache's limit, because they also bound how many workers a call has.
const (
	idleScratchCap = CacheCap
	idleAreasCap   = 256
)

type area struct {
	data  unsafe.Pointer
	bytes int
}

var idle struct {
	sync.Mutex
	areas []area // smallest first
	bytes int
}

func byBytes(a area, bytes int) int { return cmp.Compare(a.bytes, bytes) }

// WithScratch lends use n aligned elements with any contents, which must hold
// no pointers. It returns the error of use, or ErrInternal if that panics.
func WithScratch[T any](n int, use func([]T) error) (err error) {
	defer recoverInto(&err)
	var element T
	scratch := takeScratch(n * int(unsafe.Sizeof(element)))
	defer releaseScratch(scratch)
	return use(unsafe.Slice((*T)(scratch.data), n))
}

// takeScratch returns at least that many bytes, aligned, with any contents.
func takeScratch(bytes int) area {
	idle.Lock()
	var found area
	if len(idle.areas) > 0 {
		// If all are too small, the largest is dropped, so growing leaves no trail.
		i, _ := slices.BinarySearchFunc(idle.areas, bytes, byBytes)
		found = removeIdle(min(i, len(idle.areas)-1))
	}
	idle.Unlock()
	if found.data == nil || found.bytes < bytes {
		return area{kernel.Aligned(bytes), bytes}
	}
	return found
}

func releaseScratch(a area) {
	if a.bytes > idleScratchCap {
		return
	}
	idle.Lock()
	defer idle.Unlock()
	for idle.bytes+a.bytes > idleScratchCap || len(idle.areas) == idleAreasCap {
		removeIdle(0)
	}
	i, _ := slices.BinarySearchFunc(idle.areas, a.bytes, byBytes)
	idle.areas, idle.bytes = slices.Insert(idle.areas, i, a), idle.bytes+a.bytes
}

func removeIdle(i int) area {
	a := idle.areas[i]
	idle.areas, idle.bytes = slices.Delete(idle.areas, i, i+1), idle.bytes-a.bytes
	return a
}

func dropIdleScratch() {
	idle.Lock()
	defer idle.Unlock()
	idle.areas, idle.bytes = nil, 0
}

func idleScratchBytes() int {
	idle.Lock()
	defer idle.Unlock()
	return idle.bytes
}
