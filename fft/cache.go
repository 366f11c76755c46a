package fft

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/engine"
)

// CacheInfo describes the process's cache of plans. Every kind of call keeps its
// tables there, by operation, shape, strides, precision and level.
type CacheInfo struct {
	Plans        int   // how many are cached
	Bytes        int64 // what they hold
	Limit        int64 // the most that they may hold
	ScratchBytes int64 // idle scratch, which has a fixed cap of its own
	Hits, Misses int64 // look-ups since the process began, or since ClearCache
}

// InspectCache describes the cache as it is now.
func InspectCache() CacheInfo { return CacheInfo(engine.InspectCache()) }

// SetCacheLimit caps the bytes of cached plans, and at once drops those used
// longest ago until the rest fit. With 0, every call plans afresh. The default is
// 256 MiB, or 64 MiB on 32-bit systems. A negative limit is an [ErrOption].
func SetCacheLimit(bytes int64) error {
	if bytes < 0 {
		return fmt.Errorf("%w: the cache limit must not be negative, and is %d", ErrOption, bytes)
	}
	engine.SetCacheLimit(bytes)
	return nil
}

// ClearCache drops every cached plan and all idle scratch, and restarts the counts
// of hits and misses. The limit stays, and plans and filters in use keep working.
func ClearCache() { engine.EmptyCache() }
