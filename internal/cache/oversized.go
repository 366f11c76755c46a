package cache

// Until the user sets a limit, the cache also keeps the last transform that was too large for it, so that
// a loop plans once. That one goes when it has been idle for a while.

import (
	"time"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/pages"
)

// oversizedIdleTime is longer than most loops spend between two calls, and than such a transform takes to build.
const oversizedIdleTime = 5 * time.Second

// keepOversized takes a transform that no call has yet. The cache must be locked.
func keepOversized(e *entry) {
	usage := e.transform.WatchUsage()
	e.usage = usage
	cache.oversized = e
	time.AfterFunc(oversizedIdleTime, func() { dropIfIdle(usage) })
}

// dropIfIdle gives the system back the oversized transform's tables and scratch, or looks again when that could be due.
func dropIfIdle(usage *engine.Usage) {
	cache.Lock()
	isKept := cache.oversized != nil && cache.oversized.usage == usage
	left := oversizedIdleTime - usage.IdleTime()
	if isKept && left <= 0 {
		cache.oversized = nil
	}
	cache.Unlock()
	switch {
	case !isKept:
	case left > 0:
		time.AfterFunc(left, func() { dropIfIdle(usage) })
	default:
		engine.DropIdleScratch()
		pages.Reclaim()
	}
}
