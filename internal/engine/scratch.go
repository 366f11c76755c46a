package engine

import (
	"cmp"
	"slices"
	"sync"

	"github.com/dlfft/dlfft/internal/pages"
)

// The most scratch kept between calls, in bytes and in pieces. The bytes do not
// follow the cache's limit, because they also bound how many workers a call has.
const (
	idleScratchCap    = CacheCap
	idleWorkspacesCap = 256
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

func byBytes(w *workspace, bytes int) int { return cmp.Compare(w.block.Bytes, bytes) }

// takeWorkspace returns one with at least that much scratch.
func takeWorkspace(bytes int) (*workspace, error) {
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

func (w *workspace) release() {
	clear(w.bases[:]) // lets go of the caller's memory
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
	idle.workspaces, idle.bytes = slices.Insert(idle.workspaces, i, w), idle.bytes+w.block.Bytes
}

func removeIdle(i int) *workspace {
	w := idle.workspaces[i]
	idle.workspaces, idle.bytes = slices.Delete(idle.workspaces, i, i+1), idle.bytes-w.block.Bytes
	return w
}

func dropIdleScratch() {
	idle.Lock()
	defer idle.Unlock()
	for len(idle.workspaces) > 0 {
		removeIdle(0).block.Free()
	}
}
