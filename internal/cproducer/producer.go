//go:build cgo && unix

package cproducer

/*
#cgo CFLAGS: -I${SRCDIR}/../../dlpack
#include <stdlib.h>
#include "producer.h"
*/
import "C"

import (
	"cmp"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
)

// Spec describes a handle. Its zero fields give a writable complex64 CPU tensor of version 1.0.
type Spec struct {
	Shape, Strides []int64 // nil is NULL
	Rank           int32   // overrides len(Shape)
	DType          dlpack.DType
	Device         dlpack.Device
	Bytes          int     // page-aligned, zeroed memory to map; with none, data is NULL
	Address        uintptr // overrides data
	ByteOffset     uint64
	Major, Minor   uint32
	Flags          uint64
	Legacy         bool
	NullDeleter    bool
}

// DLPack's flags.
const (
	ReadOnly = C.ABI_READ_ONLY
	Copied   = C.ABI_COPIED
	Padded   = C.ABI_PADDED
)

// Handle is the producer's side of a DLPack handle.
type Handle struct {
	// Shape and Strides are the C arrays that the handle points to.
	Shape, Strides []int64

	producer *C.producer
	legacy   bool
}

// New makes a handle without checking spec.
func New(t testing.TB, spec Spec) *Handle {
	t.Helper()
	p := C.producer_new(spec.options())
	if p == nil {
		t.Fatalf("cannot map a tensor of %d bytes", spec.Bytes)
		return nil
	}
	h := &Handle{Shape: copyToC(t, spec.Shape), Strides: copyToC(t, spec.Strides), producer: p, legacy: spec.Legacy}
	if p.tensor != nil {
		*p.tensor = spec.tensor(p.data, h.Shape, h.Strides)
	}
	return h
}

// tensor describes data with shape and strides, which are C arrays.
func (spec Spec) tensor(data unsafe.Pointer, shape, strides []int64) C.abi_tensor {
	dtype := cmp.Or(spec.DType, dlpack.DTypeOf[complex64]())
	device := cmp.Or(spec.Device, dlpack.Device{Type: dlpack.CPU})
	return C.abi_tensor{
		data:        C.uintptr_t(cmp.Or(spec.Address, uintptr(data))),
		device_type: C.int32_t(device.Type),
		device_id:   C.int32_t(device.ID),
		ndim:        C.int32_t(cmp.Or(spec.Rank, int32(len(spec.Shape)))),
		code:        C.uint8_t(dtype.Code),
		bits:        C.uint8_t(dtype.Bits),
		lanes:       C.uint16_t(dtype.Lanes),
		shape:       (*C.int64_t)(unsafe.SliceData(shape)),
		strides:     (*C.int64_t)(unsafe.SliceData(strides)),
		byte_offset: C.uint64_t(spec.ByteOffset),
	}
}

func copyToC(t testing.TB, values []int64) []int64 {
	if values == nil {
		return nil
	}
	array := C.malloc(C.size_t(8 * len(values)))
	t.Cleanup(func() { C.free(array) })
	return append(unsafe.Slice((*int64)(array), len(values))[:0], values...)
}

// Pointer returns the DLManagedTensorVersioned* or DLManagedTensor*.
func (h *Handle) Pointer() unsafe.Pointer { return h.producer.handle }

// Import passes the handle to the import function for its kind.
func (h *Handle) Import() (*dlpack.Tensor, error) { return Managed{h.Pointer(), h.legacy}.Import() }

// MustImport is Import for a sound handle. The tensor stays open until it is closed or the test ends.
func (h *Handle) MustImport(t testing.TB) *dlpack.Tensor {
	t.Helper()
	tensor, err := h.Import()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tensor.Close() })
	return tensor
}

// Deletes returns how many times the deleter has run.
func (h *Handle) Deletes() int { return int(C.producer_deletes(h.producer)) }

// DeletedOnThisThread reports whether the deleter ran on the caller's thread, which must be locked.
func (h *Handle) DeletedOnThisThread() bool {
	return bool(C.producer_deleted_on_this_thread(h.producer))
}

// Memory returns the mapping from a byte offset on. It is valid until the deleter runs.
func Memory[T dlpack.Element](h *Handle, offset int) []T {
	var element T
	count := (int(h.producer.data_bytes) - offset) / int(unsafe.Sizeof(element))
	return unsafe.Slice((*T)(unsafe.Add(h.producer.data, offset)), count)
}
