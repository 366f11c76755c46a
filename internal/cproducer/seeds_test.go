//go:build cgo && unix

package cproducer_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/cproducer"
)

// addSeeds adds every layout under every kind of handle, with every script.
func addSeeds(f *testing.F) {
	layouts := []struct{ shape, strides []int8 }{
		{[]int8{3, 4, 6}, nil},
		{[]int8{3, 4, 6}, []int8{64, 8, 1}},
		{[]int8{3, 4, 6}, []int8{1, 3, 12}},
		{[]int8{3, 4, 6}, []int8{-24, -6, -1}},
		{[]int8{3, 4, 6}, []int8{0, 1, 1}},
		{[]int8{1, 17, 14}, []int8{126, 15, 1}},
		{[]int8{0, 4, 6}, []int8{0, 0, 0}},
		{[]int8{4, 4}, []int8{125, 1}},
		{[]int8{121, 121}, nil},
		{[]int8{4, -4}, nil},
		{slices.Repeat([]int8{1}, 65), nil},
		{nil, nil},
	}
	float4 := dlpack.DType{Code: dlpack.Float4E2M1FN, Bits: 4, Lanes: 1}
	handles := []struct {
		spec
		placement uint8
	}{
		{spec{ByteOffset: 16}, 0},
		{spec{DType: dlpack.DTypeOf[complex128]()}, atEnd | legacy},
		{spec{DType: dlpack.DTypeOf[float32](), Flags: cproducer.Copied}, atEnd | 4},
		{spec{Flags: cproducer.ReadOnly}, 1},
		{spec{DType: dlpack.DType{Code: dlpack.Float6E2M3FN, Bits: 6, Lanes: 1}}, atEnd},
		{spec{DType: float4, Flags: cproducer.Padded}, 0},
		{spec{DType: dlpack.DType{Code: dlpack.Uint, Bits: 8, Lanes: 3}}, atEnd},
		{spec{DType: float4, Device: dlpack.Device{Type: dlpack.OpenCL}, ByteOffset: 2}, 0},
		{spec{Device: dlpack.Device{Type: dlpack.CUDA}, ByteOffset: 256}, 0},
		{spec{DType: dlpack.DType{Code: dlpack.Float4E2M1FN, Bits: 8, Lanes: 1}, Flags: cproducer.Padded}, 0},
		{spec{DType: dlpack.DType{Code: dlpack.Float6E3M2FN, Bits: 4, Lanes: 1}}, legacy},
		{spec{Major: 2}, 0},
		{spec{}, nullData},
	}
	scripts := [][]int8{
		{stepAsComplex, stepTransform, 1, 2, -2, -1, stepAsReal, stepReshape, 2, -1, 2, stepReimport, 1},
		{stepSlice, 1, 3, -1, -2, stepSlice, -1, 1, 5, 1, stepPermute, 3, 2, 0, 1, stepTransform, 1, 1, 0, stepAsReadOnly, stepTransform, 0, 2, 1, 2},
	}
	for _, layout := range layouts {
		for _, h := range handles {
			for _, script := range scripts {
				f.Add(encode(layout.shape), encode(layout.strides), h.ByteOffset, uint8(h.DType.Code), h.DType.Bits, h.DType.Lanes,
					h.Flags, h.Major, int8(cmp.Or(h.Device.Type, dlpack.CPU)), h.placement, encode(script))
			}
		}
	}
}

func encode(values []int8) []byte {
	encoded := make([]byte, len(values))
	for i, value := range values {
		encoded[i] = byte(value)
	}
	return encoded
}
