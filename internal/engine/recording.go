package engine

// Recording a run's kernel calls, which the C library can then make again without Go.

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
)

// A KernelCall is a freestanding kernel with its arguments. It prefetches no stream.
type KernelCall struct {
	Kernel                     *kernel.Kernel
	Dst, Src, Table, Constants unsafe.Pointer
	Nest                       kernel.Nest
	Scale                      float64
}

// A Recording is the kernel calls of one run. Whatever else the run did is not in it.
type Recording struct {
	Calls        []KernelCall
	Transform    *Transform // whose tables they read
	Scratch      unsafe.Pointer
	ScratchBytes int

	memory    []byte
	mostCalls int
	isSpoilt  bool
}

var (
	recordingTurn sync.Mutex
	recording     atomic.Pointer[Recording]
)

// Record calls work, and gives the one run that it makes with both arrays in memory. It gives nil if there
// was not exactly one, or if that was shared among workers, made too many calls or one that is not freestanding.
func Record(memory []byte, mostCalls int, work func()) *Recording {
	r := &Recording{memory: memory, mostCalls: mostCalls}
	recordingTurn.Lock()
	defer recordingTurn.Unlock()
	recording.Store(r)
	defer recording.Store(nil)
	work()
	if r.isSpoilt || len(r.Calls) == 0 {
		return nil
	}
	return r
}

// begin gives the recording if the run is the one to record, and otherwise nil.
func (r *Recording) begin(t *Transform, c *Call, scratch unsafe.Pointer) *Recording {
	holds := func(p unsafe.Pointer) bool {
		return uintptr(p)-uintptr(unsafe.Pointer(unsafe.SliceData(r.memory))) < uintptr(len(r.memory))
	}
	if !holds(c.Dst) || !holds(c.Src) {
		return nil
	}
	r.isSpoilt = r.isSpoilt || r.Transform != nil
	r.Transform = t
	r.Scratch = scratch
	r.ScratchBytes = t.scratchBytes
	return r
}

func (r *Recording) add(c KernelCall) {
	if !c.Kernel.Freestanding || len(r.Calls) == r.mostCalls {
		r.isSpoilt = true
		return
	}
	c.Nest.StreamShare = 0
	r.Calls = append(r.Calls, c)
}

// stopRecording is for work that cannot be recorded.
func (f *frame) stopRecording() {
	if f.recording != nil {
		f.recording.isSpoilt = true
		f.recording = nil
	}
}
