package engine

// Scratch that is secured in advance, for callers that cannot report a failure.

import (
	"math/bits"
	"runtime"
	"sync"
	"unsafe"
	"weak"

	"github.com/dlfft/dlfft/internal/kernel"
)

// A reserve is a workspace that lasts as long as any Secured that counts on it.
type reserve struct {
	turn sync.Mutex
	workspace
}

// reserves has the newest of each size, within a factor of two. Sharing them keeps
// many plans from holding much memory, and their scratch in the same cache lines.
var reserves struct {
	sync.Mutex
	bySize [bits.UintSize]weak.Pointer[reserve]
}

// Secured is a transform whose calls cannot be refused memory.
type Secured struct {
	transform           *Transform
	reserve             *reserve
	scratchBytes, bytes int
}

// Secure sets aside the scratch of t, which may be nil, and a buffer for the caller's own use.
func Secure(t *Transform, bufferBytes int) (*Secured, error) {
	s := &Secured{transform: t}
	if t != nil {
		s.scratchBytes = (t.scratchBytes + kernel.LineBytes - 1) &^ (kernel.LineBytes - 1)
	}
	s.bytes = s.scratchBytes + bufferBytes
	reserves.Lock()
	defer reserves.Unlock()
	newest := &reserves.bySize[bits.Len(uint(s.bytes))]
	if s.reserve = newest.Value(); s.reserve == nil || s.reserve.block.Bytes < s.bytes {
		block, err := Allocate(s.bytes, "scratch")
		if err != nil {
			return nil, err
		}
		s.reserve = &reserve{workspace: workspace{frame{scratch: block.Data}, block}}
		*newest = weak.Make(s.reserve)
	}
	return s, nil
}

// A Lease is one caller's use of a [Secured], until Release.
type Lease struct {
	secured *Secured
	held    *workspace
}

// Take gives the reserve to the first of several callers. The others
// get ordinary scratch, or wait their turn if the system refuses that.
func (s *Secured) Take() Lease {
	if !s.reserve.turn.TryLock() {
		if w, err := takeWorkspace(s.bytes); err == nil {
			return Lease{s, w}
		}
		s.reserve.turn.Lock()
	}
	return Lease{s, &s.reserve.workspace}
}

// Release ends a lease.
func (l Lease) Release() {
	if r := l.secured.reserve; l.held == &r.workspace {
		r.end()
		r.turn.Unlock()
	} else {
		l.held.release()
	}
	runtime.KeepAlive(l.secured) // for its tables
}

// Buffer starts on a cache line, and may have any contents.
func (l Lease) Buffer() unsafe.Pointer { return unsafe.Add(l.held.scratch, l.secured.scratchBytes) }

// Run is [Transform.Run], but passes a panic on.
func (l Lease) Run(c *Call) { l.held.walk(l.secured.transform, c) }
