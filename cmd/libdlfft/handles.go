//go:build cgo && unix

package main

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/dlfft/dlfft/fft"
)

// registry holds the live handles of one kind. C gets ids rather than
// pointers, so that a stale one can be told from a live one.
type registry[T any] struct {
	kind string
	live sync.Map // uint64 to *T

	// newest has the last entry added with each remainder of its id. It is much quicker than the map.
	newest [256]atomic.Pointer[entry[T]]
}

type entry[T any] struct {
	id    uint64
	value *T
}

func (r *registry[T]) slot(id uint64) *atomic.Pointer[entry[T]] {
	return &r.newest[id%uint64(len(r.newest))]
}

var (
	tensors = registry[tensor]{kind: "tensor"}
	plans   = registry[plan]{kind: "plan"}
	filters = registry[filter]{kind: "filter"}
	chains  = registry[fft.Chain]{kind: "chain"}
	nuffts  = registry[nufftPlan]{kind: "non-uniform FFT"}

	// lastID serves all kinds, so that no id is live in two of them.
	lastID atomic.Uint64
	// lastInheritedID is above every id of the processes from which this one was forked.
	lastInheritedID uint64
)

func numberHandlesFor(generation uint64) {
	const idBitsPerGeneration = 56
	lastInheritedID = generation << idBitsPerGeneration
	lastID.Store(lastInheritedID)
}

func (r *registry[T]) add(value *T) uint64 {
	id := lastID.Add(1)
	r.slot(id).Store(&entry[T]{id, value})
	r.live.Store(id, value)
	return id
}

func (r *registry[T]) find(id uint64) (*T, error) {
	if e := r.slot(id).Load(); e != nil && e.id == id {
		return e.value, nil
	}
	value, _ := r.live.Load(id)
	return r.check(id, value)
}

// remove succeeds once for an id, however many threads try.
func (r *registry[T]) remove(id uint64) (*T, error) {
	if e := r.slot(id).Load(); e != nil && e.id == id {
		r.slot(id).CompareAndSwap(e, nil)
	}
	value, _ := r.live.LoadAndDelete(id)
	return r.check(id, value)
}

func (r *registry[T]) check(id uint64, value any) (*T, error) {
	switch {
	case value != nil:
		return value.(*T), nil
	case id == 0:
		return nil, fmt.Errorf("%w: the %s handle is zero", errHandle, r.kind)
	case id <= lastInheritedID:
		return nil, fmt.Errorf("%w: the %s was made before this process was forked; make it again", errForked, r.kind)
	}
	return nil, fmt.Errorf("%w: id %d was released, or never was a %s", errHandle, id, r.kind)
}
