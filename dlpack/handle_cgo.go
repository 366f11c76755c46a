package dlpack

/*
#include "abi.h"

static void delete_versioned(abi_versioned *handle) {
	if (handle->deleter) handle->deleter(handle);
}

static void delete_legacy(abi_legacy *handle) {
	if (handle->deleter) handle->deleter(handle);
}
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

func readVersioned(p unsafe.Pointer, d *description, room []int) error {
	handle := (*C.abi_versioned)(p)
	if handle.major != C.ABI_MAJOR {
		return fmt.Errorf("%w: the handle has major version %d, not %d", ErrVersion, handle.major, C.ABI_MAJOR)
	}
	d.flags = flags(handle.flags) & (readOnly | copied | padded)
	return readBare(unsafe.Pointer(&handle.tensor), d, room)
}

// readBare reads a DLTensor, or the DLManagedTensor that starts with one.
func readBare(p unsafe.Pointer, d *description, room []int) (err error) {
	t := (*C.abi_tensor)(p)
	d.dtype = DType{Code: TypeCode(t.code), Bits: uint8(t.bits), Lanes: uint16(t.lanes)}
	if err := d.dtype.checkBits(ErrMalformed); err != nil {
		return err
	}
	d.device = Device{Type: DeviceType(t.device_type), ID: int32(t.device_id)}
	d.geometry, err = readGeometry(t, d.dtype, room)
	switch {
	case err != nil || d.count == 0:
		return err
	case t.data == 0:
		return malformed("data is NULL, but shape %v is not empty", d.shape)
	case d.device.hasAddresses(): // some consumers ignore byte_offset
		address, err := addOffset(uint64(t.data), uint64(t.byte_offset))
		d.remote.base = uintptr(address)
		return err
	case !d.device.IsHost():
		d.remote = remote{uintptr(t.data), uint64(t.byte_offset)}
		return nil
	}
	address, err := firstElement(uint64(t.data), uint64(t.byte_offset), &d.geometry, d.dtype)
	d.data = pointerTo(uintptr(address))
	return err
}

// pointerTo is for memory that never moves: it is foreign, or pinned by an export.
//
//go:nocheckptr
func pointerTo(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

func readGeometry(t *C.abi_tensor, dtype DType, room []int) (geometry, error) {
	rank := int(t.ndim)
	if err := checkRank(rank); err != nil {
		return geometry{}, err
	}
	if rank == 0 { // Rust's empty vectors are below nullPage
		return newGeometry[int](nil, nil, dtype, room)
	}
	if t.shape == nil {
		return geometry{}, malformed("shape is NULL, but the rank is %d", rank)
	}
	var strides []C.int64_t
	if t.strides != nil {
		strides = unsafe.Slice(t.strides, rank)
	}
	return newGeometry(unsafe.Slice(t.shape, rank), strides, dtype, room)
}

func addOffset(data, offset uint64) (uint64, error) {
	if offset > uint64(maxBytes) || offset > math.MaxUint-data {
		return 0, malformed("byte offset %d is outside the address space", offset)
	}
	return data + offset, nil
}

// firstElement adds offset to data, and checks that every element has an address.
func firstElement(data, offset uint64, g *geometry, dtype DType) (uint64, error) {
	address, err := addOffset(data, offset)
	if err != nil {
		return 0, err
	}
	size := uint64(dtype.size())
	if address < nullPage+uint64(g.below)*size || uint64(g.above+1)*size > math.MaxUint-address {
		return 0, malformed("shape %v with strides %v at address %#x leaves the address space", g.shape, g.strides, address)
	}
	return address, nil
}
