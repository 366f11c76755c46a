//go:build cgo && unix

package cproducer

// #include "producer.h"
import "C"

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
)

// Managed is any DLManagedTensorVersioned* or DLManagedTensor*.
type Managed struct {
	Pointer unsafe.Pointer
	Legacy  bool
}

// Malloc makes a handle in one block of the C heap, which its deleter frees.
// It returns the spec's Bytes too, aligned to 8.
func Malloc(spec Spec) (Managed, []byte) {
	rank, axes := len(spec.Shape), len(spec.Shape)+len(spec.Strides)
	m := Managed{C.managed_malloc(spec.options(), C.size_t(8*axes+max(spec.Bytes, 1))), spec.Legacy}
	extra := unsafe.Add(m.Pointer, C.sizeof_abi_versioned)
	room := unsafe.Slice((*int64)(extra), axes)
	var data unsafe.Pointer
	if spec.Bytes > 0 {
		data = unsafe.Add(extra, 8*axes)
	}
	*m.tensor() = spec.tensor(data, copyInto(room, spec.Shape), copyInto(room[rank:], spec.Strides))
	return m, unsafe.Slice((*byte)(data), spec.Bytes)
}

func copyInto(room, values []int64) []int64 {
	if len(values) == 0 {
		return nil
	}
	return room[:copy(room, values)]
}

// Counts returns how many handles Malloc has made, and how many calls their deleters have had.
func Counts() (made, deleted int) { return int(C.managed_made()), int(C.managed_deleted()) }

// HeapInUse returns the bytes allocated from the C heap, or 0 if the C library does not tell.
func HeapInUse() int { return int(C.heap_in_use()) }

// Export exports a handle of either kind.
func Export(t *dlpack.Tensor, legacy bool) (Managed, error) {
	export := t.Export
	if legacy {
		export = t.ExportLegacy
	}
	p, err := export()
	return Managed{p, legacy}, err
}

// Import passes the handle to the import function for its kind.
func (m Managed) Import() (*dlpack.Tensor, error) {
	if m.Legacy {
		return dlpack.ImportLegacy(m.Pointer)
	}
	return dlpack.Import(m.Pointer)
}

// Borrow passes the handle to the borrowing function for its kind.
func (m Managed) Borrow(use func(*dlpack.Tensor) error) error {
	if m.Legacy {
		return dlpack.BorrowBare(m.Pointer, use)
	}
	return dlpack.BorrowVersioned(m.Pointer, use)
}

func (m Managed) tensor() *C.abi_tensor {
	if m.Legacy {
		return &(*C.abi_legacy)(m.Pointer).tensor
	}
	return &(*C.abi_versioned)(m.Pointer).tensor
}

// Spec reads the handle's fields. A NULL shape or strides gives nil, and no other does.
func (m Managed) Spec() Spec {
	t := m.tensor()
	spec := Spec{
		Shape:      slices.Clone(unsafe.Slice((*int64)(t.shape), t.ndim)),
		Strides:    slices.Clone(unsafe.Slice((*int64)(t.strides), t.ndim)),
		DType:      dlpack.DType{Code: dlpack.TypeCode(t.code), Bits: uint8(t.bits), Lanes: uint16(t.lanes)},
		Device:     dlpack.Device{Type: dlpack.DeviceType(t.device_type), ID: int32(t.device_id)},
		Address:    uintptr(t.data),
		ByteOffset: uint64(t.byte_offset),
		Legacy:     m.Legacy,
	}
	if m.Legacy {
		spec.NullDeleter = (*C.abi_legacy)(m.Pointer).deleter == nil
		return spec
	}
	h := (*C.abi_versioned)(m.Pointer)
	spec.Major, spec.Minor, spec.Flags, spec.NullDeleter = uint32(h.major), uint32(h.minor), uint64(h.flags), h.deleter == nil
	return spec
}

// Delete calls the deleter.
func (m Managed) Delete() { C.managed_delete(m.Pointer, C._Bool(m.Legacy)) }

// DeleteOnNewThread calls the deleter on a thread that Go has never seen, and reports whether it could.
func (m Managed) DeleteOnNewThread() bool {
	return bool(C.managed_delete_on_new_thread(m.Pointer, C._Bool(m.Legacy)))
}

// DeleteInChild calls the deleter in a forked child, and reports whether it
// returned there without running the deleter of source.
func (m Managed) DeleteInChild(source *Handle) bool {
	return bool(C.managed_delete_in_child(m.Pointer, C._Bool(m.Legacy), source.producer))
}

func (spec Spec) options() C.producer_options {
	return C.producer_options{
		data_bytes:   C.size_t(spec.Bytes),
		major:        C.uint32_t(cmp.Or(spec.Major, C.ABI_MAJOR)),
		minor:        C.uint32_t(spec.Minor),
		flags:        C.uint64_t(spec.Flags),
		legacy:       C._Bool(spec.Legacy),
		null_deleter: C._Bool(spec.NullDeleter),
	}
}
