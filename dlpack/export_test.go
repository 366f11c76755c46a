//go:build cgo && unix

package dlpack_test

import (
	"reflect"
	"runtime"
	"slices"
	"testing"
	"unsafe"
	"weak"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/cproducer"
)

func export(t *testing.T, tensor *dlpack.Tensor, legacy bool) cproducer.Managed {
	t.Helper()
	handle, err := cproducer.Export(tensor, legacy)
	if err != nil {
		t.Fatal(err)
	}
	return handle
}

// soleExport returns an export that is the only holder of h.
func soleExport(t *testing.T, h *cproducer.Handle, legacy bool) cproducer.Managed {
	t.Helper()
	tensor := h.MustImport(t)
	defer mustClose(t, tensor)
	return export(t, tensor, legacy)
}

// exportedSpec returns what a consumer sees.
func exportedSpec(t *testing.T, tensor *dlpack.Tensor, legacy bool) spec {
	t.Helper()
	handle := export(t, tensor, legacy)
	defer handle.Delete()
	return handle.Spec()
}

func addressOf(h *cproducer.Handle, offset int) uintptr {
	return uintptr(unsafe.Pointer(&cproducer.Memory[byte](h, offset)[0]))
}

func TestExportHasADeleterStridesAndNoByteOffset(t *testing.T) {
	for name, test := range map[string]struct{ shape, strides, want []int64 }{
		"NULL strides": {[]int64{3, 4}, nil, []int64{4, 1}},
		"reversed":     {[]int64{3, 4}, []int64{-4, 1}, []int64{-4, 1}},
		"scalar":       {[]int64{}, nil, []int64{}},
	} {
		given := spec{Shape: test.shape, Strides: test.strides, ByteOffset: 72, Bytes: page, NullDeleter: true}
		forBothKinds(t, name, given, func(t *testing.T, h *cproducer.Handle) {
			tensor := h.MustImport(t)
			for _, want := range []spec{{Major: 1, Minor: 3}, {Legacy: true}} {
				want.Shape, want.Strides, want.Address = test.shape, test.want, addressOf(h, 72)
				want.DType, want.Device = dlpack.DTypeOf[complex64](), dlpack.Device{Type: dlpack.CPU}
				if got := exportedSpec(t, tensor, want.Legacy); !reflect.DeepEqual(got, want) {
					t.Errorf("got %+v, want %+v", got, want)
				}
			}
		})
	}
}

func TestDeleterRunsAfterTheLastHolderInAnyOrder(t *testing.T) {
	const holders = 4
	for order := range 4 * 3 * 2 {
		h := cproducer.New(t, spec{Shape: []int64{4}, Bytes: page})
		tensor := h.MustImport(t)
		view := must(tensor.Slice(0, 1, 3, 1))(t)
		releases := []func(){
			func() { mustClose(t, tensor) }, func() { mustClose(t, view) },
			export(t, view, false).Delete, export(t, tensor, true).Delete,
		}
		for left := holders; left > 0; left, order = left-1, order/left {
			wantDeletes(t, h, 0)
			releases[order%left]()
			releases[order%left] = releases[left-1]
		}
		wantDeletes(t, h, 1)
	}
}

// A deleter for each round, each calling the one before, would overflow the C stack.
func TestRoundTripsDoNotNest(t *testing.T) {
	for _, legacy := range []bool{false, true} {
		h := cproducer.New(t, spec{Bytes: page})
		handle := soleExport(t, h, legacy)
		for range 30000 {
			tensor, err := handle.Import()
			if err != nil {
				t.Fatal(err)
			}
			handle = export(t, tensor, legacy)
			mustClose(t, tensor)
		}
		wantDeletes(t, h, 0)
		handle.Delete()
		wantDeletes(t, h, 1)
	}
}

func TestGoMemoryOutlivesAnExportThatCameBack(t *testing.T) {
	data := []int64{1, 2, 3, 4}
	alive := weak.Make(&data[0])
	original, err := dlpack.FromSlice(data)
	if err != nil {
		t.Fatal(err)
	}
	tensor := must(export(t, original, false).Import())(t)
	runtime.GC()
	if alive.Value() == nil {
		t.Fatal("the memory was collected under its tensor")
	}
	wantValues[int64](t, tensor, []int{4}, 1, 2, 3, 4)
}

func TestExportIsReleasedFromAThreadOutsideGo(t *testing.T) {
	for _, legacy := range []bool{false, true} {
		h := cproducer.New(t, spec{Bytes: page})
		if !soleExport(t, h, legacy).DeleteOnNewThread() {
			t.Fatal("cannot start a thread")
		}
		wantDeletes(t, h, 1)
	}
}

func TestExportedDeleterDoesNothingInAForkedChild(t *testing.T) {
	for _, legacy := range []bool{false, true} {
		h := cproducer.New(t, spec{Bytes: page})
		handle := soleExport(t, h, legacy)
		if !handle.DeleteInChild(h) {
			t.Error("the child crashed, hung or released the memory")
		}
		handle.Delete()
		wantDeletes(t, h, 1)
	}
}

func TestExportedDeleterSurvivesAPanickingRelease(t *testing.T) {
	releases := 0
	tensor := must(dlpack.Wrap(make([]byte, 1), dlpack.DTypeOf[uint8](), 0, nil, nil, func() { releases++; panic("in release") }))(t)
	handle := export(t, tensor, false)
	mustClose(t, tensor)
	handle.Delete()
	if releases != 1 {
		t.Errorf("%d releases", releases)
	}
}

func TestGoMemoryLivesExactlyAsLongAsItsExport(t *testing.T) {
	data := make([]float64, 64)
	alive := weak.Make(&data[0])
	tensor, err := dlpack.FromSlice(data)
	if err != nil {
		t.Fatal(err)
	}
	handle := export(t, tensor, false)
	runtime.GC()
	runtime.GC()
	if alive.Value() == nil {
		t.Fatal("the memory was collected under its export")
	}
	handle.Delete()
	runtime.GC()
	runtime.GC()
	if alive.Value() != nil {
		t.Error("the memory outlives its export")
	}
}

func TestLegacyExportRefusesWhatItCannotSay(t *testing.T) {
	for flag, want := range map[uint64]error{cproducer.ReadOnly: dlpack.ErrReadOnly, cproducer.Padded: dlpack.ErrDType} {
		h := cproducer.New(t, spec{DType: float4, Flags: flag, Bytes: page})
		tensor := h.MustImport(t)
		_, err := tensor.ExportLegacy()
		wantError(t, err, want, "legacy")
		if got := exportedSpec(t, tensor, false).Flags; got != flag {
			t.Errorf("flags %#x are exported as %#x", flag, got)
		}
		mustClose(t, tensor)
		wantDeletes(t, h, 1)
	}
}

func TestEmptyExportHasNullData(t *testing.T) {
	for _, device := range []dlpack.DeviceType{dlpack.CPU, dlpack.CUDA} {
		h := cproducer.New(t, spec{Shape: []int64{4}, Device: dlpack.Device{Type: device}, ByteOffset: 8, Bytes: page})
		if got := exportedSpec(t, must(h.MustImport(t).Slice(0, 2, 2, 1))(t), false); got.Address != 0 || got.ByteOffset != 0 {
			t.Errorf("got %+v", got)
		}
	}
}

func TestOnlyExportCopyCopiesAndSaysSo(t *testing.T) {
	h := cproducer.New(t, spec{Shape: []int64{3}, Strides: []int64{-1}, ByteOffset: 17, Flags: cproducer.Copied | cproducer.ReadOnly, Bytes: page})
	tensor := h.MustImport(t)
	if got := exportedSpec(t, tensor, false); !tensor.Copied() || got.Address != addressOf(h, 17) || got.Flags != cproducer.ReadOnly {
		t.Errorf("the misaligned %v is exported as %+v", tensor, got)
	}
	p, err := tensor.ExportCopy()
	if err != nil {
		t.Fatal(err)
	}
	handle := cproducer.Managed{Pointer: p}
	defer handle.Delete()
	mustClose(t, tensor)
	wantDeletes(t, h, 1)
	if got := handle.Spec(); got.Flags != cproducer.Copied || got.Address%64 != 0 || got.Strides[0] != 1 {
		t.Errorf("the copy is exported as %+v", got)
	}
}

func TestEveryDeviceAndSubByteTypePassesThrough(t *testing.T) {
	for device := range dlpack.DeviceType(20) {
		for _, flags := range []uint64{0, cproducer.Padded} {
			want := spec{
				Shape: []int64{3, 5}, Strides: []int64{1, 3}, DType: float4, Flags: flags,
				Device: dlpack.Device{Type: device, ID: 2}, Address: 1, ByteOffset: 1<<63 + 5, Major: 1, Minor: 3,
			}
			if want.Device.IsHost() || slices.Contains([]dlpack.DeviceType{dlpack.CUDA, dlpack.CUDAManaged, dlpack.ROCm}, device) {
				want.Address, want.ByteOffset = 1<<20, 0
			}
			if got := exportedSpec(t, cproducer.New(t, want).MustImport(t), false); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
	}
}

func TestDeviceAddressThatWrapsIsMalformed(t *testing.T) {
	h := cproducer.New(t, spec{Device: dlpack.Device{Type: dlpack.CUDA}, Address: ^uintptr(7), ByteOffset: 8})
	wantError(t, failure(h.Import()), dlpack.ErrMalformed, "byte offset")
	wantDeletes(t, h, 1)
}

func TestDeviceViewMovesAnAddressButNotAToken(t *testing.T) {
	for device, want := range map[dlpack.DeviceType][2]uint64{dlpack.CUDA: {256 + 8 + 24, 0}, dlpack.OpenCL: {256, 8 + 24}} {
		tensor := cproducer.New(t, spec{Shape: []int64{5}, Device: dlpack.Device{Type: device}, Address: 256, ByteOffset: 8}).MustImport(t)
		got := exportedSpec(t, must(tensor.Slice(0, 3, 5, 1))(t), false)
		if [2]uint64{uint64(got.Address), got.ByteOffset} != want {
			t.Errorf("%v: data %d with offset %d, want %v", device, got.Address, got.ByteOffset, want)
		}
		_, err := tensor.ExportCopy()
		wantError(t, err, dlpack.ErrDevice, device.String())
		wantError(t, dlpack.Read[complex64](tensor, nil), dlpack.ErrDevice, device.String())
	}
}
