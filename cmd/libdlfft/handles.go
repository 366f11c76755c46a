//go:build cgo && unix

package main

import (
	"fmt"
	"sync"
	"sync/atomic"
)

// registry holds the live handles of one kind. C gets ids rather than
// pointers, so that a stale one can be told from a live one.
type registry[T any] struct {
	kind string
	live sync.Map // uint64 to *T
}

var (
	tensors = registry[tensor]{kind: "tensor"}
	plans   = registry[plan]{kind: "plan"}
	filters = registry[filter]{kind: "filter"}

	// lastID serves all kinds, so that no id is live in two of them.
	lastID atomic.Uint64
)

func (r *registry[T]) add(value *T) uint64 {
	id := lastID.Add(1)
	r.live.Store(id, value)
	return id
}

func (r *registry[T]) find(id uint64) (*T, error) {
	value, _ := r.live.Load(id)
	return r.check(id, value)
}

// remove succeeds once for an id, however many threads try.
func (r *registry[T]) remove(id uint64) (*T, error) {
	value, _ := r.live.LoadAndDelete(id)
	return r.check(id, value)
}

func (r *registry[T]) check(id uint64, value any) (*T, error) {
	switch {
	case value != nil:
		return value.(*T), nil
	case id == 0:
		return nil, fmt.Errorf("%w: the %s handle is zero", errHandle, r.kind)
	}
	return nil, fmt.Errorf("%w: id %d was released, or never was a %s", errHandle, id, r.kind)
}
