package engine

// Until the user sets a limit, the cache also keeps the last transform that was too large for it, so that
// a loop plans once. That one goes when it has been idle for a while.

import (
	"sync/atomic"
	"time"

	"github.com/dlfft/dlfft/internal/pages"
)

// oversizedIdleTime is longer than most loops spend between two calls, and than such a transform takes to build.
const oversizedIdleTime = 5 * time.Second

// usage tells how long a transform has been idle. A nil one records nothing.
type usage struct {
	made     time.Time
	running  atomic.Int32
	lastUsed atomic.Int64 // a Duration since made
}

func (u *usage) begin() {
	if u != nil {
		u.running.Add(1)
	}
}

func (u *usage) end() {
	if u != nil {
		u.touch()
		u.running.Add(-1)
	}
}

func (u *usage) touch() { u.lastUsed.Store(int64(time.Since(u.made))) }

func (u *usage) idleTime() time.Duration {
	if u.running.Load() > 0 {
		return 0
	}
	return time.Since(u.made) - time.Duration(u.lastUsed.Load())
}

// keepOversized takes a transform that no call has yet. The cache must be locked.
func keepOversized(e *cacheEntry) {
	e.transform.usage = &usage{made: time.Now()}
	cache.oversized = e
	time.AfterFunc(oversizedIdleTime, e.transform.usage.dropIfIdle)
}

// dropIfIdle gives the system back the oversized transform's tables and scratch, or looks again when that could be due.
func (u *usage) dropIfIdle() {
	cache.Lock()
	isKept := cache.oversized != nil && cache.oversized.transform.usage == u
	left := oversizedIdleTime - u.idleTime()
	if isKept && left <= 0 {
		cache.oversized = nil
	}
	cache.Unlock()
	switch {
	case !isKept:
	case left > 0:
		time.AfterFunc(left, u.dropIfIdle)
	default:
		dropIdleScratch()
		pages.Reclaim()
	}
}
