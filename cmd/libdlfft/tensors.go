//go:build cgo && unix

package main

// #include "bridge.h"
import "C"

import (
	"runtime"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
)

// tensor is what a handle holds. C may keep the address of its elements, so
// they are pinned in case they lie in Go's heap.
type tensor struct {
	*dlpack.Tensor
	data   unsafe.Pointer
	pinner runtime.Pinner
}

// createTensor calls create even without an output, because an import always consumes.
func createTensor(output *C.dlfft_tensor, create func() (*dlpack.Tensor, error)) C.dlfft_status {
	return enter(func() error {
		created, err := create()
		if err != nil {
			return err
		}
		if output == nil {
			_ = created.Close()
			return isNull("the output pointer")
		}
		return created.Borrow(func(v dlpack.View) error {
			t := &tensor{Tensor: created, data: v.Data()}
			t.pinner.Pin(t.data)
			output.id = C.uint64_t(tensors.add(t))
			return nil
		})
	})
}

//export goTensorImport
func goTensorImport(output *C.dlfft_tensor, managed unsafe.Pointer) C.dlfft_status {
	return importTensor(output, managed, dlpack.Import)
}

//export goTensorImportLegacy
func goTensorImportLegacy(output *C.dlfft_tensor, managed unsafe.Pointer) C.dlfft_status {
	return importTensor(output, managed, dlpack.ImportLegacy)
}

func importTensor(output *C.dlfft_tensor, managed unsafe.Pointer, consume func(unsafe.Pointer) (*dlpack.Tensor, error)) C.dlfft_status {
	return createTensor(output, func() (*dlpack.Tensor, error) {
		if managed == nil {
			return nil, isNull("managed")
		}
		return consume(managed)
	})
}

//export goTensorAllocate
func goTensorAllocate(output *C.dlfft_tensor, dtype C.dlfft_dtype, shape C.length_list, rank C.int) C.dlfft_status {
	return createTensor(output, func() (*dlpack.Tensor, error) {
		lengths, err := readShape(shape, rank, "shape")
		if err != nil {
			return nil, err
		}
		return dlpack.New(unpackDType(dtype), lengths...)
	})
}

//export goTensorShare
func goTensorShare(output *C.dlfft_tensor, handle C.dlfft_tensor) C.dlfft_status {
	return createTensor(output, func() (*dlpack.Tensor, error) { return fromTensor(handle, (*tensor).Share) })
}

//export goTensorInspect
func goTensorInspect(info *C.dlfft_tensor_info, handle C.dlfft_tensor) C.dlfft_status {
	return report(info, func() (C.dlfft_tensor_info, error) { return fromTensor(handle, (*tensor).describe) })
}

//export goTensorExport
func goTensorExport(output *unsafe.Pointer, handle C.dlfft_tensor) C.dlfft_status {
	return produce(output, func() (unsafe.Pointer, error) { return fromTensor(handle, (*tensor).Export) })
}

//export goTensorExportLegacy
func goTensorExportLegacy(output *unsafe.Pointer, handle C.dlfft_tensor) C.dlfft_status {
	return produce(output, func() (unsafe.Pointer, error) { return fromTensor(handle, (*tensor).ExportLegacy) })
}

//export goTensorRelease
func goTensorRelease(handle C.dlfft_tensor) C.dlfft_status {
	return enter(func() error {
		t, err := tensors.remove(uint64(handle.id))
		if err != nil {
			return err
		}
		t.pinner.Unpin()
		return t.Close()
	})
}

func fromTensor[T any](handle C.dlfft_tensor, get func(*tensor) (T, error)) (none T, _ error) {
	t, err := tensors.find(uint64(handle.id))
	if err != nil {
		return none, err
	}
	return get(t)
}

func (t *tensor) describe() (C.dlfft_tensor_info, error) {
	shape, device := t.Shape(), t.Device()
	info := C.dlfft_tensor_info{
		data:        t.data,
		dtype:       packDType(t.DType()),
		device_type: C.int32_t(device.Type),
		device_id:   C.int32_t(device.ID),
		rank:        C.int64_t(len(shape)),
	}
	if t.ReadOnly() {
		info.read_only = 1
	}
	storeList(info.shape[:], shape)
	storeList(info.strides[:], t.Strides())
	return info, nil
}
