package engine

import (
	"sync/atomic"
	"time"
)

// Usage tells how long a transform has been idle. A nil one records nothing.
type Usage struct {
	made     time.Time
	running  atomic.Int32
	lastUsed atomic.Int64 // a Duration since made
}

// WatchUsage starts to time the idleness of a transform that no call has yet.
func (t *Transform) WatchUsage() *Usage {
	t.usage = &Usage{made: time.Now()}
	return t.usage
}

func (u *Usage) begin() {
	if u != nil {
		u.running.Add(1)
	}
}

func (u *Usage) end() {
	if u != nil {
		u.Touch()
		u.running.Add(-1)
	}
}

// Touch counts as a use.
func (u *Usage) Touch() { u.lastUsed.Store(int64(time.Since(u.made))) }

// IdleTime is the time since the last use ended.
func (u *Usage) IdleTime() time.Duration {
	if u.running.Load() > 0 {
		return 0
	}
	return time.Since(u.made) - time.Duration(u.lastUsed.Load())
}
