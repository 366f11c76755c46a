package dlpack

/*
#include "abi.h"

static void delete_versioned(abi_versioned *handle) {
	if (handle->deleter) handle->deleter(handle);
}

static void delete_legacy(abi_legacy *handle) {
	if (handle->deleter) handle->deleter(handle);
}

static void *pointer_to(uintptr_t address) { return (void *)address; }
*/
import "C"

import (
	"fmt"
	"math"
	"unsafe"
)

// nullPage is the lowest valid address: Go aborts on finding a smaller pointer on a stack.
const nullPage = 4096

func deleteVersioned(p unsafe.Pointer) { C.delete_versioned((*C.abi_versioned)(p)) }
func deleteLegacy(p unsafe.Pointer)    { C.delete_legacy((*C.abi_legacy)(p)) }

func readVersioned(p unsafe.Pointer) (description, error) {
	handle := (*C.abi_versioned)(p)
	if handle.major != C.ABI_MAJOR {
		return description{}, fmt.Errorf("%w: the handle has major version %d, not %d", ErrVersion, handle.major, C.ABI_MAJOR)
	}
	view, err := readTensor(&handle.tensor)
	view.readOnly = handle.flags&C.ABI_READ_ONLY != 0
	return view, err
}

func readLegacy(p unsafe.Pointer) (description, error) {
	return readTensor(&(*C.abi_legacy)(p).tensor)
}

func readTensor(t *C.abi_tensor) (description, error) {
	view := description{
		dtype:  DType{Code: TypeCode(t.code), Bits: uint8(t.bits), Lanes: uint16(t.lanes)},
		device: Device{Type: DeviceType(t.device_type), ID: int32(t.device_id)},
	}
	g, err := readGeometry(t, view.dtype)
	if err != nil {
		return description{}, err
	}
	view.shape, view.strides = g.shape, g.strides
	switch {
	case g.count == 0:
		return view, nil
	case t.data == 0:
		return description{}, malformed("data is NULL, but shape %v is not empty", g.shape)
	case !view.device.IsHost():
		return view, nil
	}
	address, err := firstElement(uint64(t.data), uint64(t.byte_offset), g, view.dtype)
	if err != nil {
		return description{}, err
	}
	view.data = C.pointer_to(C.uintptr_t(address))
	return view, nil
}

func readGeometry(t *C.abi_tensor, dtype DType) (geometry, error) {
	rank := int(t.ndim)
	if err := checkRank(rank); err != nil {
		return geometry{}, err
	}
	if t.shape == nil && rank > 0 {
		return geometry{}, malformed("shape is NULL, but the rank is %d", rank)
	}
	var strides []C.int64_t
	if t.strides != nil {
		strides = unsafe.Slice(t.strides, rank)
	}
	return newGeometry(unsafe.Slice(t.shape, rank), strides, dtype)
}

// firstElement adds offset to data, and checks that every element has an address.
func firstElement(data, offset uint64, g geometry, dtype DType) (uint64, error) {
	if offset > uint64(maxBytes) || offset > math.MaxUint-data {
		return 0, malformed("byte offset %d is outside the address space", offset)
	}
	address, size := data+offset, uint64(dtype.size())
	if address < nullPage+uint64(g.below)*size || uint64(g.above+1)*size > math.MaxUint-address {
		return 0, malformed("shape %v with strides %v at address %#x leaves the address space", g.shape, g.strides, address)
	}
	return address, nil
}
