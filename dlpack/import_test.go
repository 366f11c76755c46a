//go:build cgo && unix

package dlpack_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/cproducer"
)

type spec = cproducer.Spec

const page = 4096

// forBothKinds runs test on a versioned and on a legacy handle.
func forBothKinds(t *testing.T, name string, s spec, test func(*testing.T, *cproducer.Handle)) {
	t.Run(name+"/versioned", func(t *testing.T) { test(t, cproducer.New(t, s)) })
	s.Legacy = true
	t.Run(name+"/legacy", func(t *testing.T) { test(t, cproducer.New(t, s)) })
}

func wantDeletes(t *testing.T, h *cproducer.Handle, want int) {
	t.Helper()
	if got := h.Deletes(); got != want {
		t.Errorf("the deleter has run %d times, want %d", got, want)
	}
}

func TestImportDescribesTheProducersMemory(t *testing.T) {
	cube := []int64{3, 4, 4}
	for name, test := range map[string]struct {
		spec
		strides []int
	}{
		"NULL strides":           {spec{Shape: cube}, []int{16, 4, 1}},
		"NULL strides in 1.3":    {spec{Shape: cube, Minor: 3}, []int{16, 4, 1}},
		"future minor version":   {spec{Shape: cube, Minor: math.MaxUint32}, []int{16, 4, 1}},
		"scalar with NULL shape": {spec{}, nil},
		"rank 64":                {spec{Shape: slices.Repeat([]int64{1}, 64)}, slices.Repeat([]int{1}, 64)},
		"byte offset":            {spec{Shape: []int64{3, 4}, ByteOffset: 16}, []int{4, 1}},
		"misaligned":             {spec{Shape: []int64{3, 4}, ByteOffset: 1}, []int{4, 1}},
		"length 1, stride 999":   {spec{Shape: []int64{1, 4, 4}, Strides: []int64{999, 4, 1}}, []int{16, 4, 1}},
		"length 1, stride 0":     {spec{Shape: []int64{1, 4, 4}, Strides: []int64{0, 4, 1}}, []int{16, 4, 1}},
		"length 1, stride -2^63": {spec{Shape: []int64{1, 4, 4}, Strides: []int64{math.MinInt64, 4, 1}}, []int{16, 4, 1}},
		"every second plane":     {spec{Shape: cube, Strides: []int64{32, 4, 1}}, []int{32, 4, 1}},
		"padded rows":            {spec{Shape: cube, Strides: []int64{24, 6, 1}}, []int{24, 6, 1}},
		"Fortran order":          {spec{Shape: cube, Strides: []int64{1, 3, 12}}, []int{1, 3, 12}},
		"channels last":          {spec{Shape: cube, Strides: []int64{1, 12, 3}}, []int{1, 12, 3}},
		"reversed axes":          {spec{Shape: cube, Strides: []int64{-16, -4, -1}, ByteOffset: 47 * 8}, []int{-16, -4, -1}},
		"broadcast":              {spec{Shape: cube, Strides: []int64{0, 4, 1}}, []int{0, 4, 1}},
		"overlapping windows":    {spec{Shape: cube, Strides: []int64{1, 1, 1}}, []int{1, 1, 1}},
	} {
		test.Bytes = page
		var shape []int
		for _, length := range test.Shape {
			shape = append(shape, int(length))
		}
		forBothKinds(t, name, test.spec, func(t *testing.T, h *cproducer.Handle) {
			tensor := h.MustImport(t)
			clear(h.Shape) // the producer may reuse its arrays
			clear(h.Strides)
			borrow(t, tensor, func(v dlpack.View) {
				wantGeometry(t, v, shape, test.strides)
				if want := unsafe.Pointer(&cproducer.Memory[byte](h, 0)[test.ByteOffset]); v.Data() != want {
					t.Errorf("data is at %p, want %p", v.Data(), want)
				}
			})
			wantDeletes(t, h, 0)
			mustClose(t, tensor)
			wantDeletes(t, h, 1)
		})
	}
}

func TestImportConsumesMalformedHandles(t *testing.T) {
	square := []int64{4, 4}
	for name, test := range map[string]struct {
		spec
		mention string
	}{
		"negative rank":           {spec{Shape: square, Rank: -1, Bytes: page}, "rank -1"},
		"huge rank":               {spec{Shape: square, Rank: math.MaxInt32, Bytes: page}, "rank 2147483647"},
		"rank 65":                 {spec{Shape: slices.Repeat([]int64{1}, 65), Bytes: page}, "rank 65"},
		"NULL shape":              {spec{Rank: 2, Bytes: page}, "shape is NULL"},
		"NULL data":               {spec{Shape: square}, "data is NULL"},
		"NULL data and offset":    {spec{Shape: square, ByteOffset: 1 << 20}, "data is NULL"},
		"NULL scalar":             {spec{}, "data is NULL"},
		"negative length":         {spec{Shape: []int64{4, -4}, Bytes: page}, "axis 1"},
		"product wraps to 0":      {spec{Shape: []int64{1 << 32, 1 << 32}, Bytes: page}, "larger than"},
		"size in bytes overflows": {spec{Shape: []int64{1 << 61}, Bytes: page}, "larger than"},
		"empty but overflowing":   {spec{Shape: []int64{1 << 40, 1 << 40, 0}}, "larger than"},
		"stride 2^62":             {spec{Shape: square, Strides: []int64{1 << 62, 1}, Bytes: page}, "axis 0"},
		"stride -2^63":            {spec{Shape: square, Strides: []int64{4, math.MinInt64}, Bytes: page}, "axis 1"},
		"strides overflow in sum": {spec{Shape: []int64{2, 2}, Strides: []int64{1 << 52, -1 << 52}, Bytes: page}, "spans more"},
		"offset wraps":            {spec{Shape: square, ByteOffset: math.MaxUint64 - 7, Bytes: page}, "byte offset"},
		"in the null page":        {spec{Shape: square, Address: 8}, "address 0x8"},
		"reaches below zero":      {spec{Shape: square, Strides: []int64{-page, 1}, Address: 2 * page}, "leaves the address space"},
		"reaches past the top":    {spec{Shape: square, Address: math.MaxUint - 63}, "leaves the address space"},
	} {
		forBothKinds(t, name, test.spec, func(t *testing.T, h *cproducer.Handle) {
			tensor, err := h.Import()
			wantError(t, err, dlpack.ErrMalformed, test.mention)
			if tensor != nil {
				t.Error("got a tensor with the error")
			}
			wantDeletes(t, h, 1)
		})
	}
}

func TestOtherMajorVersionIsDeletedUnread(t *testing.T) {
	h := cproducer.New(t, spec{Major: 2, Bytes: page})
	_, err := h.Import()
	wantError(t, err, dlpack.ErrVersion, "major version 2")
	wantDeletes(t, h, 1)
}

func TestNullDeleterIsAllowed(t *testing.T) {
	forBothKinds(t, "sound", spec{NullDeleter: true, Bytes: page}, func(t *testing.T, h *cproducer.Handle) {
		mustClose(t, h.MustImport(t))
		wantDeletes(t, h, 0)
	})
	forBothKinds(t, "malformed", spec{NullDeleter: true}, func(t *testing.T, h *cproducer.Handle) {
		_, err := h.Import()
		wantError(t, err, dlpack.ErrMalformed, "data is NULL")
	})
}

func TestEmptyTensorNeedsNoData(t *testing.T) {
	empty := spec{Shape: []int64{0, 4, 4}, Strides: []int64{0, 0, 0}, ByteOffset: 16}
	forBothKinds(t, "0x4x4", empty, func(t *testing.T, h *cproducer.Handle) {
		borrow(t, h.MustImport(t), func(v dlpack.View) {
			wantGeometry(t, v, []int{0, 4, 4}, []int{16, 4, 1})
			if v.Data() != nil {
				t.Errorf("data is at %p", v.Data())
			}
		})
	})
}

func TestOnlyTheReadOnlyFlagForbidsWriting(t *testing.T) {
	for flags, want := range map[uint64]bool{0: false, 1: true, 2: false, 3: true, math.MaxUint64 - 1: false} {
		borrow(t, cproducer.New(t, spec{Flags: flags, Bytes: page}).MustImport(t), func(v dlpack.View) {
			if v.ReadOnly() != want {
				t.Errorf("flags %#x: read-only is %v", flags, v.ReadOnly())
			}
		})
	}
}

func TestOnlyHostMemoryIsReachable(t *testing.T) {
	for deviceType := range dlpack.DeviceType(20) {
		s := spec{Device: dlpack.Device{Type: deviceType, ID: 3}, Bytes: page}
		host := deviceType == 1 || deviceType == 3 || deviceType == 11
		if !host {
			s.Address = 1 // an opaque token
		}
		borrow(t, cproducer.New(t, s).MustImport(t), func(v dlpack.View) {
			if v.Device() != s.Device || v.Device().IsHost() != host || (v.Data() != nil) != host {
				t.Errorf("%v: got %v with data at %p", s.Device, v.Device(), v.Data())
			}
		})
	}
}

func TestHandleOfForbiddenWidthIsRefused(t *testing.T) {
	for mention, dtype := range forbiddenWidths {
		for name, s := range map[string]spec{
			"packed": {Shape: []int64{4}, Bytes: page},
			"padded": {Shape: []int64{4}, Bytes: page, Flags: cproducer.Padded},
			"scalar": {Bytes: page},
			"empty":  {Shape: []int64{0}},
			"device": {Shape: []int64{4}, Bytes: page, Device: dlpack.Device{Type: dlpack.CUDA}},
		} {
			s.DType = dtype
			for _, s.Legacy = range []bool{false, true} {
				t.Run(fmt.Sprintf("%s/%s/legacy=%v", mention, name, s.Legacy), func(t *testing.T) {
					h := cproducer.New(t, s)
					err := cproducer.Managed{Pointer: h.Pointer(), Legacy: s.Legacy}.Borrow(func(*dlpack.Tensor) error {
						t.Error("the tensor was lent")
						return nil
					})
					wantError(t, err, dlpack.ErrMalformed, mention)
					wantDeletes(t, h, 0)
					wantError(t, failure(h.Import()), dlpack.ErrMalformed, mention)
					wantDeletes(t, h, 1)
				})
			}
		}
	}
}

func TestAnyOtherTypeIsImportedAsGiven(t *testing.T) {
	for _, dtype := range []dlpack.DType{
		{Code: dlpack.Complex, Bits: 32, Lanes: 1},
		{Code: dlpack.Float, Bits: 32, Lanes: 4},
		{Code: 17, Bits: 4, Lanes: 1},
		{Code: dlpack.Float4E2M1FN, Bits: 4, Lanes: 2},
		{Code: dlpack.Float6E2M3FN, Bits: 6, Lanes: 1},
		{Code: dlpack.Float6E3M2FN, Bits: 6, Lanes: 4},
		{Code: dlpack.Float8E8M0FNU, Bits: 16, Lanes: 1},
		{Code: dlpack.Bool, Bits: 1, Lanes: 1},
		{Code: 255},
	} {
		borrow(t, cproducer.New(t, spec{Shape: []int64{4}, DType: dtype, Bytes: page}).MustImport(t), func(v dlpack.View) {
			if v.DType() != dtype {
				t.Errorf("got %v, want %v", v.DType(), dtype)
			}
		})
	}
}
