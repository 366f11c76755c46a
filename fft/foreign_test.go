//go:build cgo && unix

package fft_test

import (
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/guard"
)

// handle is a DLManagedTensorVersioned without a deleter, followed by its shape.
// It describes tensors that dlpack cannot make from a slice.
type handle struct {
	major, minor     uint32
	context, deleter uintptr
	flags            uint64
	data             uintptr
	device           dlpack.Device
	rank             int32
	dtype            dlpack.DType
	shape, strides   uintptr
	byteOffset       [2]uint64 // zero, wherever the platform aligns it
	lengths          [2]int64
}

const readOnlyFlag = 1

// foreignPlane imports a 4×4 plane of complex64 ones, outside Go's heap, after edit has changed its handle.
func foreignPlane(t *testing.T, edit func(*handle)) (*dlpack.Tensor, []complex64) {
	t.Helper()
	data := guard.Slice[complex64](t, 40, guard.Start)
	copy(data, filled[complex64](16, 1))
	h := &guard.Slice[handle](t, 1, guard.Start)[0]
	*h = handle{
		major: 1, data: uintptr(unsafe.Pointer(&data[0])), device: dlpack.Device{Type: dlpack.CPU},
		rank: 2, dtype: dlpack.DTypeOf[complex64](), shape: uintptr(unsafe.Pointer(&h.lengths)), lengths: [2]int64{4, 4},
	}
	edit(h)
	tensor, err := dlpack.Import(unsafe.Pointer(h))
	must(t, err)
	t.Cleanup(func() { must(t, tensor.Close()) })
	return tensor, data
}

func TestUnusableForeignTensorsAreRefusedByName(t *testing.T) {
	const cuda = 2
	for _, c := range []struct {
		name    string
		edit    func(*handle)
		want    error
		mention string
	}{
		{"CUDA pointer", func(h *handle) { h.device, h.data = dlpack.Device{Type: cuda, ID: 1}, 8 }, fft.ErrDevice, "cuda:1"},
		{"unknown device", func(h *handle) { h.device.Type = 77 }, fft.ErrDevice, "77"},
		{"complex32", func(h *handle) { h.dtype.Bits = 32 }, fft.ErrDType, "complex32"},
		{"two lanes", func(h *handle) { h.dtype.Lanes = 2 }, fft.ErrDType, "complex64x2"},
		{"unknown code", func(h *handle) { h.dtype.Code = 200 }, fft.ErrDType, "200"},
		{"complex64 at 2 mod 4", func(h *handle) { h.data += 2 }, fft.ErrAlignment, "multiple of 4"},
	} {
		bad, data := foreignPlane(t, c.edit)
		good := dense(t, make([]complex64, 16), 4, 4)
		checkError(t, c.name, fft.Forward2D(bad), c.want, c.mention)
		checkError(t, c.name+" as source", fft.Forward(good, bad, nil), c.want, "source")
		checkError(t, c.name+" as destination", fft.Forward(bad, good, nil), c.want, "destination")
		if !sameBits(data[:16], filled[complex64](16, 1)) {
			t.Errorf("%s: the data changed", c.name)
		}
	}
	double, _ := foreignPlane(t, func(h *handle) { h.dtype.Bits, h.data = 128, h.data+4 })
	checkError(t, "complex128 at 4 mod 8", fft.Forward2D(double), fft.ErrAlignment, "multiple of 8")
}

func TestReadOnlyTensorIsASourceOnly(t *testing.T) {
	readOnly, data := foreignPlane(t, func(h *handle) { h.flags = readOnlyFlag })
	checkError(t, "in place", fft.Forward2D(readOnly), fft.ErrReadOnly, "writing")
	got := make([]complex64, 16)
	must(t, fft.Forward(dense(t, got, 4, 4), readOnly, nil))
	if got[0] != 16 || data[0] != 1 {
		t.Errorf("element 0 is %v in the destination and %v in the source", got[0], data[0])
	}
}

func TestPinnedHostMemoryIsTransformedAndStaysOpen(t *testing.T) {
	pinned, data := foreignPlane(t, func(h *handle) { h.device.Type = dlpack.CUDAHost })
	must(t, fft.Forward2D(pinned))
	if data[0] != 16 {
		t.Errorf("element 0 is %v, want 16", data[0])
	}
	must(t, fft.Inverse2D(pinned))
}

func TestUnusableForeignOperandsOfRealCallsAndFiltersAreRefused(t *testing.T) {
	const cuda = 2
	plane, half := dense(t, make([]complex64, 16), 4, 4), dense(t, make([]complex64, 12), 4, 3)
	for _, c := range []struct {
		name string
		edit func(*handle)
		want error
	}{
		{"CUDA pointer", func(h *handle) { h.device.Type, h.data = cuda, 8 }, fft.ErrDevice},
		{"half precision", func(h *handle) { h.dtype.Bits /= 2 }, fft.ErrDType},
		{"two lanes", func(h *handle) { h.dtype.Lanes = 2 }, fft.ErrDType},
		{"at 2 mod 4", func(h *handle) { h.data += 2 }, fft.ErrAlignment},
	} {
		response, _ := foreignPlane(t, c.edit)
		checkError(t, c.name, fft.ApplyResponseTensor(plane, plane, response), c.want, "response")
		reals, _ := foreignPlane(t, func(h *handle) {
			h.dtype = dlpack.DTypeOf[float32]()
			c.edit(h)
		})
		checkError(t, c.name, fft.ForwardReal(half, reals, nil), c.want, "source")
		checkError(t, c.name, fft.InverseReal(reals, half, nil), c.want, "destination")
	}
	readOnly, _ := foreignPlane(t, func(h *handle) { h.flags = readOnlyFlag })
	checkError(t, "filtered in place", fft.ApplyResponseTensor(readOnly, readOnly, plane), fft.ErrReadOnly, "writing")
	must(t, fft.ApplyResponseTensor(plane, plane, readOnly))
}
