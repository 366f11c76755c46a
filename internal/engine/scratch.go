package engine

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dlfft/dlfft/internal/pages"
)

// The most scratch kept between calls, in bytes and in pieces. The bytes do not
// follow the cache's limit, because they also bound how many workers a call has.
const (
	idleScratchCap    = 64<<20<<(bits.UintSize/64*2) - latestCap // 256 MiB in all, or 64 MiB on a 32-bit machine
	idleWorkspacesCap = 256
	latestCap         = 1 << 20
)

// A workspace is a frame with its scratch, which may have any contents.
type workspace struct {
	frame
	block *pages.Block
}

var idle struct {
	sync.Mutex
	workspaces []*workspace // smallest first
	bytes      int
}

// latest is the small workspace that was released last. Small calls take it without a lock.
var latest atomic.Pointer[workspace]

func byBytes(w *workspace, bytes int) int { return cmp.Compare(w.block.Bytes, bytes) }

// takeWorkspace returns one with at least that much scratch.
func takeWorkspace(bytes int) (*workspace, error) {
	last := latest.Load()
	lastFits := last != nil && last.block.Bytes >= bytes
	if lastFits && latest.CompareAndSwap(last, nil) {
		return last, nil
	}
	if w := latest.Swap(nil); w != nil {
		w.shelve()
	}
	idle.Lock()
	var w *workspace
	if len(idle.workspaces) > 0 {
		i, _ := slices.BinarySearchFunc(idle.workspaces, bytes, byBytes)
		w = removeIdle(min(i, len(idle.workspaces)-1))
	}
	idle.Unlock()
	if w != nil && w.block.Bytes >= bytes {
		return w, nil
	}
	if w != nil { // the largest was too small, and goes, so that growing leaves no trail
		w.block.Free()
	}
	block, err := Allocate(bytes, "scratch")
	if err != nil {
		return nil, err
	}
	return &workspace{frame{scratch: block.Data}, block}, nil
}

// takeIdleBetween returns nil if no idle workspace has such a size.
func takeIdleBetween(least, most int) *workspace {
	idle.Lock()
	defer idle.Unlock()
	i, _ := slices.BinarySearchFunc(idle.workspaces, least, byBytes)
	if i == len(idle.workspaces) || idle.workspaces[i].block.Bytes > most {
		return nil
	}
	return removeIdle(i)
}

func (w *workspace) release() {
	w.end()
	if w.block.Bytes <= latestCap {
		w = latest.Swap(w)
	}
	if w != nil {
		w.shelve()
	}
}

func (w *workspace) shelve() {
	if w.block.Bytes > idleScratchCap {
		w.block.Free()
		return
	}
	idle.Lock()
	defer idle.Unlock()
	for idle.bytes+w.block.Bytes > idleScratchCap || len(idle.workspaces) == idleWorkspacesCap {
		removeIdle(0).block.Free()
	}
	i, _ := slices.BinarySearchFunc(idle.workspaces, w.block.Bytes, byBytes)
	idle.workspaces = slices.Insert(idle.workspaces, i, w)
	idle.bytes += w.block.Bytes
}

func removeIdle(i int) *workspace {
	w := idle.workspaces[i]
	idle.workspaces = slices.Delete(idle.workspaces, i, i+1)
	idle.bytes -= w.block.Bytes
	return w
}

// IdleScratchBytes is how much scratch is kept for later calls.
func IdleScratchBytes() int {
	idle.Lock()
	defer idle.Unlock()
	if w := latest.Load(); w != nil {
		return idle.bytes + w.block.Bytes
	}
	return idle.bytes
}

// DropIdleScratch frees the scratch that no call is using.
func DropIdleScratch() {
	if w := latest.Swap(nil); w != nil {
		w.block.Free()
	}
	idle.Lock()
	defer idle.Unlock()
	for len(idle.workspaces) > 0 {
		removeIdle(0).block.Free()
	}
}
