package dlpack

// #include "export.h"
import "C"

import (
	"fmt"
	"runtime"
	"runtime/cgo"
	"unsafe"
)

// exported is what a handle holds until its deleter runs.
type exported struct {
	owner *owner
	pin   runtime.Pinner
}

func newVersioned(d *description, o *owner) (unsafe.Pointer, error) {
	handle := C.dlpack_go_new_versioned(C.int32_t(len(d.shape)))
	if handle == nil {
		return nil, fmt.Errorf("%w a handle", ErrTooLarge)
	}
	handle.major, handle.minor, handle.flags = C.ABI_MAJOR, C.ABI_MINOR, C.uint64_t(d.flags)
	handle.context = hold(d, o)
	writeTensor(&handle.tensor, d)
	return unsafe.Pointer(handle), nil
}

func newLegacy(d *description, o *owner) (unsafe.Pointer, error) {
	handle := C.dlpack_go_new_legacy(C.int32_t(len(d.shape)))
	if handle == nil {
		return nil, fmt.Errorf("%w a legacy handle", ErrTooLarge)
	}
	handle.context = hold(d, o)
	writeTensor(&handle.tensor, d)
	return unsafe.Pointer(handle), nil
}

// hold adds to a reference that the caller has, and returns a handle's context.
func hold(d *description, o *owner) C.uintptr_t {
	o.users.Add(1)
	e := &exported{owner: o}
	if d.data != nil {
		e.pin.Pin(d.data) // does nothing to foreign memory
	}
	return C.uintptr_t(cgo.NewHandle(e))
}

func versionedOwner(p unsafe.Pointer) *owner {
	return ownerBehind(C.dlpack_go_versioned_context((*C.abi_versioned)(p)))
}

func legacyOwner(p unsafe.Pointer) *owner {
	return ownerBehind(C.dlpack_go_legacy_context((*C.abi_legacy)(p)))
}

// ownerBehind returns what one of this package's exports holds, or nil for no context.
func ownerBehind(context C.uintptr_t) *owner {
	if context == 0 {
		return nil
	}
	return cgo.Handle(context).Value().(*exported).owner
}

func writeTensor(t *C.abi_tensor, d *description) {
	t.data = C.uintptr_t(uintptr(d.data))
	if !d.device.IsHost() {
		t.data, t.byte_offset = C.uintptr_t(d.remote.base), C.uint64_t(d.remote.offset)
	}
	t.device_type, t.device_id = C.int32_t(d.device.Type), C.int32_t(d.device.ID)
	t.code, t.bits, t.lanes = C.uint8_t(d.dtype.Code), C.uint8_t(d.dtype.Bits), C.uint16_t(d.dtype.Lanes)
	shape, strides := unsafe.Slice(t.shape, t.ndim), unsafe.Slice(t.strides, t.ndim)
	for axis := range shape {
		shape[axis], strides[axis] = C.int64_t(d.shape[axis]), C.int64_t(d.strides[axis])
	}
}

//export dlpack_go_release
func dlpack_go_release(context C.uintptr_t) {
	// A release function's panic would end the host, and a deleter cannot report it.
	defer func() { _ = recover() }()
	handle := cgo.Handle(context)
	e := handle.Value().(*exported)
	handle.Delete()
	e.pin.Unpin()
	e.owner.release()
}
