//go:build cgo && unix

package main

// From a call's key to that call on other arrays.

// #include "replay.h"
import "C"

import (
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/fitted"
	"github.com/dlfft/dlfft/internal/rawplan"
)

func isOnTensors(key *C.call_key) bool { return key.function >= C.REPLAY_FILTER_APPLY_TENSOR }

// repeatableOf gives nil if the handle is gone, or if the call is not one to replay.
func repeatableOf(key *C.call_key) *repeatable {
	if isOnTensors(key) {
		return repeatableOnTensors(key)
	}
	if key.function == C.REPLAY_FILTER_APPLY {
		f, err := filters.find(uint64(key.handle))
		if err != nil {
			return nil
		}
		return f.apply.repeatable(key.items)
	}
	p, err := plans.find(uint64(key.handle))
	switch {
	case err != nil:
		return nil
	case key.function == C.REPLAY_PLAN_FORWARD:
		return p.forward.repeatable(key.items)
	case key.function == C.REPLAY_PLAN_INVERSE:
		return p.inverse.repeatable(key.items)
	}
	return p.strided
}

// tooFar is a reach that makes a call long. Every sum of reaches stops there, so none overflows.
const tooFar = 2 * C.SHORT_CALL_BYTES

func (m arrayMethod) repeatable(items C.int64_t) *repeatable {
	reach := func(itemBytes int) C.array_reach {
		return C.array_reach{end: C.intptr_t(min(product(itemBytes, int(min(items, tooFar))), tooFar))}
	}
	run := func(dst, src unsafe.Pointer) error { return m.run(dst, src, items) }
	return &repeatable{dst: reach(m.dstBytes), src: reach(m.srcBytes), run: run}
}

// extend adds an axis to the reach of an array.
func extend(r *C.array_reach, length, stride int64, elementBytes int) {
	steps := int(min(max(length-1, 0), tooFar))
	stride = min(max(stride, -tooFar), tooFar)
	bytes := C.intptr_t(min(product(steps, int(max(stride, -stride)), elementBytes), tooFar))
	if stride < 0 {
		r.begin = max(r.begin-bytes, -tooFar)
	} else {
		r.end = min(r.end+bytes, tooFar)
	}
}

func repeatableStrided(p rawplan.Plan, l rawplan.Layout) *repeatable {
	if l.Split {
		return nil
	}
	dstBytes, srcBytes := int(l.Dst.Bits/8), int(l.Src.Bits/8)
	r := &repeatable{dst: C.array_reach{end: C.intptr_t(dstBytes)}, src: C.array_reach{end: C.intptr_t(srcBytes)}}
	for i, a := range append(l.Item[:len(l.Item):len(l.Item)], l.Batch...) {
		dstLen, srcLen := a.Len, a.Len
		if isLast := i == len(l.Item)-1; isLast && dstBytes > srcBytes {
			dstLen = a.Len/2 + 1
		} else if isLast && dstBytes < srcBytes {
			srcLen = a.Len/2 + 1
		}
		extend(&r.dst, int64(dstLen), int64(a.Dst), dstBytes)
		extend(&r.src, int64(srcLen), int64(a.Src), srcBytes)
	}
	r.run = func(dst, src unsafe.Pointer) error { return p.Run(rawplan.Array{Real: dst}, rawplan.Array{Real: src}) }
	return r
}

func repeatableOnTensors(key *C.call_key) *repeatable {
	if fft.InspectCache().Plans == 0 { // a script must not keep what the cache may not
		return nil
	}
	r := &repeatable{dst: tensorReach(&key.dst), src: tensorReach(&key.src)}
	onOperands := transformOf(key, r.addSweep)
	if key.function == C.REPLAY_FILTER_APPLY_TENSOR {
		f, err := filters.find(uint64(key.handle))
		if err != nil {
			return nil
		}
		onOperands = func(dst, src C.dlfft_operand) error { return borrowPair(dst, src, f.applyTensor) }
	}
	r.run = func(dst, src unsafe.Pointer) error {
		C.add_unseen_hits(-1)
		return onOperands(operandAt(dst, &key.dst), operandAt(src, &key.src))
	}
	return r
}

func (r *repeatable) addSweep(call engine.KernelCall) { r.sweeps = append(r.sweeps, call) }

func transformOf(key *C.call_key, onSweep func(engine.KernelCall)) func(dst, src C.dlfft_operand) error {
	return func(dst, src C.dlfft_operand) error {
		options := C.dlfft_options{size: C.sizeof_dlfft_options, memory_limit: key.memory_limit, norm: key.norm,
			workers: key.workers, flags: C.uint32_t(key.flags)}
		var axes *C.int
		if key.lists_axes != 0 {
			axes = (*C.int)(&key.axes[0])
		}
		naxes, kinds, nkinds := C.int(key.naxes), (*C.int)(&key.kinds[0]), C.int(key.nkinds)
		if key.function >= C.REPLAY_FITTED {
			t := fitted.Transform{Operation: fitted.Operation(key.function - C.REPLAY_FITTED), OnSweep: onSweep}
			return runFitted(t, dst, src, key.items, axes, naxes, kinds, nkinds, &options)
		}
		return transformCall(key.function-C.REPLAY_FORWARD).onOperands(dst, src, axes, naxes, kinds, nkinds, &options)
	}
}

func tensorReach(t *C.tensor_key) C.array_reach {
	elementBytes := int(t.bits / 8)
	reach := C.array_reach{end: C.intptr_t(elementBytes), alignment: C.intptr_t(elementBytes)}
	if dlpack.TypeCode(t.code) == dlpack.Complex {
		reach.alignment /= 2
	}
	for axis := range t.rank {
		extend(&reach, int64(t.shape[axis]), int64(t.strides[axis]), elementBytes)
	}
	return reach
}

func operandAt(data unsafe.Pointer, t *C.tensor_key) C.dlfft_operand {
	return C.dlfft_operand{bare: unsafe.Pointer(&C.abi_tensor{
		data: C.uintptr_t(uintptr(data)), device_type: t.device_type, ndim: t.rank,
		code: t.code, bits: t.bits, lanes: t.lanes, shape: &t.shape[0], strides: &t.strides[0],
	})}
}
