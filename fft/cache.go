package fft

import (
	"fmt"
	"reflect"

	"github.com/dlfft/dlfft/internal/cache"
	"github.com/dlfft/dlfft/plan"
)

// CacheInfo describes the process's cache of plans. Every kind of call keeps its
// tables there, by operation, shape, strides, precision and level.
//
// Plans within the limit do not expire with time. The cap on idle scratch is fixed. A [Plan] or
// [Filter] holds its own tables, so the cache may be inspected, limited or cleared while transforms
// run.
type CacheInfo struct {
	Plans        int   // how many are cached
	Bytes        int64 // what they hold
	Limit        int64 // the most that they may hold
	ScratchBytes int64 // idle scratch, at most 256 MiB, or 64 MiB on 32-bit systems
	Hits, Misses int64 // look-ups since the process began, or since ClearCache
}

// InspectCache describes the cache as it is now.
func InspectCache() CacheInfo { return CacheInfo(cache.Inspect()) }

// SetCacheLimit caps the bytes of cached plans, and at once drops those used
// longest ago until the rest fit. With 0, every call plans afresh. The default is
// 256 MiB, or 64 MiB on 32-bit systems; until a limit is set, the last plan that was
// larger stays too, until it has been idle for five seconds. A negative limit is an [ErrOption].
func SetCacheLimit(bytes int64) error {
	if bytes < 0 {
		return fmt.Errorf("%w: the cache limit must not be negative, and is %d", ErrOption, bytes)
	}
	cache.SetLimit(bytes)
	return nil
}

// ClearCache drops every cached plan and all idle scratch, and restarts the counts
// of hits and misses. The limit stays, and plans and filters in use keep working.
// The system has the memory back when it returns, for which it may run the garbage collector.
func ClearCache() { cache.Clear() }

// WarmCache plans the transforms of row-major tensors of T with the given shape,
// batch axes included, so that their first call need not. A complex T warms
// [Forward] and [Inverse]. A real T warms [ForwardReal] and [InverseReal] out of
// place, and the shape is that of the real tensor.
//
// Axes and options are as for those calls, and give the same errors. Of the options,
// only the level and [WithCentered] need to match later. A plan that is larger
// than a limit set on the cache is not kept. It also takes [WithMeasuring].
//
// To warm the transforms of any other view, call [Explain] on it.
func WarmCache[T Float | Complex](shape, axes []int, opts ...Option) error {
	operations, elements := []operation{plan.ComplexChain}, plan.Complex
	if kind := reflect.TypeFor[T]().Kind(); kind == reflect.Float32 || kind == reflect.Float64 {
		operations, elements = realOperations, plan.Real
	}
	opts, budget, err := takeBudget(opts)
	if err != nil {
		return err
	}
	problems, s, err := describeEach(rowMajor{shape: shape, axes: axes, double: doubleAs[T](elements)}, operations, opts)
	if err != nil {
		return err
	}
	for _, problem := range problems {
		problem.Repeat = axis{} // a tensor is a single item
	}
	if err := measureEach(problems, s, budget); err != nil {
		return err
	}
	for _, problem := range problems {
		r, err := newRunner(problem, s, forward)
		if err != nil {
			return err
		}
		r.prepareReversal()
	}
	return nil
}
