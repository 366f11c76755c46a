//go:build cgo && unix

package main

// Writing scripts; see replay.h. A call is run again on random arrays of our own, while the engine records it.
// The script is kept only if it then gives the same bits, which it cannot if Go did any of the work itself.

// #include "replay.h"
import "C"

import (
	"bytes"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/kernel"
)

// A call with more kernel calls than this is long enough to pay for entering Go.
const mostSteps = 256

// A repeatable is a call that can be made on other arrays.
type repeatable struct {
	dst, src C.array_reach
	run      func(dst, src unsafe.Pointer) error // it keeps a filter's response alive, too
	sweeps   []engine.KernelCall                 // that run has made after the engine's
}

// A keptScript has a script in C's memory, and what that points to in Go's.
type keptScript struct {
	script      *C.script
	call        *repeatable
	kernelCalls []engine.KernelCall
	transform   *engine.Transform
}

var scripts struct {
	sync.Mutex
	slots   [C.SCRIPT_SLOTS]keptScript
	retired []keptScript // until no thread is replaying them
}

// goWriteScript follows a call that has succeeded, so it has no failure to report.
//
//export goWriteScript
func goWriteScript(call *C.short_call) C.dlfft_status {
	defer func() { _ = recover() }()
	scripts.Lock() // first, so that a handle that is released meanwhile loses its script
	defer scripts.Unlock()
	kept := keptScript{script: (*C.script)(C.calloc(1, C.sizeof_script))}
	if kept.script == nil {
		return C.DLFFT_OK
	}
	kept.script.key = call.key
	kept.call = repeatableOf(&kept.script.key)
	if kept.call == nil || !kept.write() {
		kept.script.step_count = 0
		kept = keptScript{script: kept.script}
	}
	replaceScript(int(call.slot), kept)
	return C.DLFFT_OK
}

func replaceScript(slot int, with keptScript) {
	C.publish_script(C.unsigned(slot), with.script)
	if old := scripts.slots[slot]; old.script != nil {
		scripts.retired = append(scripts.retired, old)
	}
	scripts.slots[slot] = with
	scripts.retired = slices.DeleteFunc(scripts.retired, keptScript.freeIfIdle)
}

func (k keptScript) freeIfIdle() bool {
	if C.is_being_replayed(k.script) {
		return false
	}
	C.free(unsafe.Pointer(k.script.steps))
	C.free(unsafe.Pointer(k.script))
	return true
}

func dropScriptsOf(handle C.uint64_t) {
	dropScripts(func(key *C.call_key) bool { return key.handle == handle })
}

// dropScriptsOfCache is for those whose transforms came from the cache.
func dropScriptsOfCache() { dropScripts(isOnTensors) }

func dropScripts(goes func(*C.call_key) bool) {
	scripts.Lock()
	defer scripts.Unlock()
	for slot := range scripts.slots {
		if s := scripts.slots[slot].script; s != nil && goes(&s.key) {
			replaceScript(slot, keptScript{})
		}
	}
}

// write is false if the call cannot be replayed.
func (k *keptScript) write() bool {
	canCall, call := kernel.EntriesForC()
	k.script.can_call, k.script.call = C.uintptr_t(canCall), C.uintptr_t(call)
	k.script.dst, k.script.src = k.call.dst, k.call.src
	arrays, isShort := layOut(k.script.dst, k.script.src, k.script.key.is_in_place != 0)
	if call == 0 || !isShort {
		return false
	}
	byGo := noise(arrays.bytes)
	byScript := slices.Clone(byGo)
	var err error
	recording := engine.Record(byGo, mostSteps, func() {
		err = k.call.run(unsafe.Pointer(&byGo[arrays.dst]), unsafe.Pointer(&byGo[arrays.src]))
	})
	if err != nil || recording == nil || recording.ScratchBytes > C.SHORT_CALL_BYTES {
		return false
	}
	recording.Calls, k.call.sweeps = append(recording.Calls, k.call.sweeps...), nil
	if len(recording.Calls) > mostSteps || !k.writeSteps(recording, byGo, arrays) {
		return false
	}

	scratch := noise(recording.ScratchBytes + 2*kernel.LineBytes)
	alignedScratch := (addressOf(scratch) + kernel.LineBytes - 1) &^ (kernel.LineBytes - 1)
	start := addressOf(byScript)
	hasRun := C.run_script(k.script, start+C.uintptr_t(arrays.dst), start+C.uintptr_t(arrays.src), alignedScratch)
	runtime.KeepAlive(scratch)
	return bool(hasRun) && bytes.Equal(byGo, byScript)
}

// A probe is the places of two arrays in one piece of memory. All before dstEnd counts as the destination.
type probe struct{ dst, src, dstEnd, bytes int }

func layOut(dst, src C.array_reach, inPlace bool) (p probe, isShort bool) {
	const gap = kernel.LineBytes // also rounds each place up, so that the arrays are aligned
	place := func(after int, begin C.intptr_t) int { return (after - int(begin) + gap) &^ (gap - 1) }
	if inPlace {
		p.dst = place(0, min(dst.begin, src.begin))
		p.src = p.dst
		p.dstEnd = p.dst + int(max(dst.end, src.end)) + gap
	} else {
		p.dst = place(0, dst.begin)
		p.dstEnd = p.dst + int(dst.end) + gap
		p.src = place(p.dstEnd, src.begin)
	}
	p.bytes = max(p.dstEnd, p.src+int(src.end)+gap)
	return p, p.bytes <= C.SHORT_CALL_BYTES+4*gap
}

// noise has numbers near 1 or −1, whether it is read as float32 or as float64. It is on the heap, where it cannot move.
//
//go:noinline
func noise(bytes int) []byte {
	const exponents, signsAndFractions = 0x3ff00000_3ff00000, 0x800fffff_800fffff
	words := make([]uint64, bytes/8+1)
	for i := range words {
		words[i] = exponents | rand.Uint64()&signsAndFractions
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))
}

func addressOf(memory []byte) C.uintptr_t { return C.uintptr_t(uintptr(unsafe.Pointer(&memory[0]))) }

// writeSteps turns the recording's addresses into offsets. Any other address is of a table, or of a filter's response.
func (k *keptScript) writeSteps(r *engine.Recording, memory []byte, arrays probe) bool {
	k.kernelCalls, k.transform = r.Calls, r.Transform
	locate := func(p unsafe.Pointer) (base C.uint8_t, offset uintptr) {
		inProbe, inScratch := uintptr(p)-uintptr(addressOf(memory)), uintptr(p)-uintptr(r.Scratch)
		switch {
		case inProbe < uintptr(arrays.dstEnd):
			return C.BASE_DST, inProbe - uintptr(arrays.dst)
		case inProbe < uintptr(arrays.bytes):
			return C.BASE_SRC, inProbe - uintptr(arrays.src)
		case inScratch < uintptr(r.ScratchBytes):
			return C.BASE_SCRATCH, inScratch
		}
		return C.BASE_ZERO, uintptr(p)
	}
	k.script.steps = (*C.script_step)(C.calloc(C.size_t(len(r.Calls)), C.sizeof_script_step))
	if k.script.steps == nil {
		return false
	}
	steps := unsafe.Slice(k.script.steps, len(r.Calls))
	for i := range r.Calls {
		call, step := &r.Calls[i], &steps[i]
		for j, p := range [...]unsafe.Pointer{call.Dst, call.Src, call.Table, call.Constants} {
			base, offset := locate(p)
			step.bases[j], step.offsets[j] = base, C.uintptr_t(offset)
		}
		if step.bases[0] == C.BASE_ZERO {
			return false
		}
		step.nest = C.uintptr_t(uintptr(unsafe.Pointer(&call.Nest)))
		step.scale_bits = C.uint64_t(math.Float64bits(call.Scale))
		argument, entry := call.Kernel.LastWordsForC()
		step.argument, step.entry = C.uintptr_t(argument), C.uintptr_t(entry)
		call.Dst, call.Src, call.Table, call.Constants = nil, nil, nil, nil // lets go of the probe
	}
	k.script.step_count = C.int(len(steps))
	return true
}
