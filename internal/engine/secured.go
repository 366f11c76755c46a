package engine

// Scratch that is secured in advance, for callers that cannot report a failure.

import (
	"math/bits"
	"runtime"
	"sync"
	"unsafe"
	"weak"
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
	transform *Transform
	reserve   *reserve
}

// Secure sets aside the scratch of t.
func Secure(t *Transform) (*Secured, error) {
	t.PrepareReversal()
	reserves.Lock()
	defer reserves.Unlock()
	newest := &reserves.bySize[bits.Len(uint(t.scratchBytes))]
	r := newest.Value()
	if r == nil || r.block.Bytes < t.scratchBytes {
		block, err := Allocate(t.scratchBytes, "scratch")
		if err != nil {
			return nil, err
		}
		r = &reserve{workspace: workspace{frame{scratch: block.Data}, block}}
		*newest = weak.Make(r)
	}
	return &Secured{t, r}, nil
}

// Run is [Transform.Run], but passes a panic on.
func (s *Secured) Run(c *Call, further ...unsafe.Pointer) {
	w := s.take()
	defer s.release(w)
	if s.transform.goesStraight(c) {
		s.transform.runStraight(c, w.scratch)
		return
	}
	w.takeFurther(further)
	w.walk(s.transform, c)
}

// take gives the reserve to the first of several callers. The others
// get ordinary scratch, or wait their turn if the system refuses that.
func (s *Secured) take() *workspace {
	if s.reserve.turn.TryLock() {
		return &s.reserve.workspace
	}
	if w, err := takeWorkspace(s.transform.scratchBytes); err == nil {
		return w
	}
	s.reserve.turn.Lock()
	return &s.reserve.workspace
}

func (s *Secured) release(w *workspace) {
	if w == &s.reserve.workspace {
		w.end()
		s.reserve.turn.Unlock()
	} else {
		w.release()
	}
	runtime.KeepAlive(s) // for its tables
}
