// Package engine runs recipes. It turns each leaf into a program of kernel calls
// with its tables, and walks the tree: on scratch that it keeps, over workers
// that it starts. It decides nothing.
//
// It trusts its callers to have checked that a problem's memory is there.
package engine

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/plan"
)

var (
	// ErrTooLarge is wrapped when a transform needs more memory than its limit, or than the system grants.
	ErrTooLarge = plan.ErrTooLarge
	// ErrInternal is wrapped when a panic was recovered. The destination may be partly written.
	ErrInternal = errors.New("internal fault")

	errOneWay = fmt.Errorf("%w: a recipe that goes one way was called in reverse", ErrInternal)
)

const noLimit = math.MaxInt64

// Transform is a built recipe. Any number of calls may share it.
type Transform struct {
	Recipe   *recipe.Recipe
	root     node
	alone    node            // what root comes to for one item
	straight straightProgram // if that is a few kernel calls, with no loop
	tables   tableSet
	reversal sync.Once // completes them
	usage    *Usage    // nil unless it is watched

	scratchBytes int
	heldBytes    int64 // tables and programs
	peakBytes    int64 // those, and the most that building or one worker adds
}

// Call is one use of a transform.
type Call struct {
	Dst, Src, Operand unsafe.Pointer

	Items   int     // copies of the problem, if it has a Repeat
	Inverse bool    // reverses every transform in a chain of complex ones; a one-way recipe refuses it
	Scale   float64 // for the transforms that have none of their own
	Workers int
	Limit   int64 // fewer workers are used rather than pass it
}

// Run takes Src through the chain to Dst. It has written nothing if it fails, unless with ErrInternal.
// Any further operands follow the call's own.
func (t *Transform) Run(c *Call, further ...unsafe.Pointer) (err error) {
	if c.Inverse {
		if t.Recipe.OneWay {
			return errOneWay
		}
		t.PrepareReversal()
	}
	goesStraight := t.goesStraight(c)
	if goesStraight && t.scratchBytes == 0 {
		return t.runWithoutScratch(c)
	}
	w, err := takeWorkspace(t.scratchBytes)
	if err != nil {
		return err
	}
	t.usage.begin()
	defer func() {
		t.usage.end()
		if cause := recover(); cause != nil {
			err = internalError(cause)
			clear(w.bases[:])
		}
		w.release()
		runtime.KeepAlive(t) // for its tables
	}()
	if goesStraight {
		t.runStraight(c, w.scratch)
		return nil
	}
	w.takeFurther(further)
	w.walk(t, c)
	return nil
}

// PrepareReversal fills the tables that only a call with Inverse reads, which the first such call would otherwise do.
func (t *Transform) PrepareReversal() { t.reversal.Do(func() { t.tables.complete() }) }

func (f *frame) walk(t *Transform, c *Call) {
	f.begin(t, c)
	if r := recording.Load(); r != nil {
		f.recording = r.begin(t, c, f.scratch)
	}
	if c.Items == 1 {
		t.alone.run(f, c.Workers)
	} else {
		t.root.run(f, c.Workers)
	}
}

func internalError(cause any) error {
	return fmt.Errorf("%w: %v", ErrInternal, cause)
}

// Recover is for deferring. It turns a panic into an [ErrInternal].
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = internalError(cause)
	}
}

// Compile builds a recipe that was planned for a CPU. If that would pass limit bytes, it gives
// an error beside a transform that has no tables, and can only tell its sizes.
func Compile(r *recipe.Recipe, c cpu.Description, limit int64) (t *Transform, err error) {
	defer Recover(&err)
	return newCompiler(r, c).compile(limit)
}

// HeldBytes is the size of the tables and programs.
func (t *Transform) HeldBytes() int64 { return t.heldBytes }

// PeakBytes is the least memory limit under which the transform can be built and run.
func (t *Transform) PeakBytes() int64 { return t.peakBytes }

// Free gives back the tables of a transform that will not run again, without waiting for the collector.
func (t *Transform) Free() { t.tables.Free() }

// Spare gives what a limit leaves once the transform has its tables and one worker's scratch.
func (t *Transform) Spare(limit int64) int64 { return min(limit, math.MaxInt) - t.peakBytes }

// CheckLimit refuses a limit that leaves nothing to spare.
func (t *Transform) CheckLimit(limit int64) error {
	if t.Spare(limit) >= 0 {
		return nil
	}
	return fmt.Errorf("%w: tables and scratch need %d bytes, and the limit is %d", ErrTooLarge, t.peakBytes, min(limit, math.MaxInt))
}

// Allocate is [pages.Allocate], with the system's refusal as an ErrTooLarge.
func Allocate(bytes int, what string) (*pages.Block, error) {
	block, err := pages.Allocate(bytes)
	if err != nil {
		return nil, fmt.Errorf("%w: the system refuses %d bytes for %s: %w", ErrTooLarge, bytes, what, err)
	}
	return block, nil
}

// String gives the recipe.
func (t *Transform) String() string { return t.Recipe.String() }
