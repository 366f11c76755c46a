//go:build cgo && unix

package fft_test

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
)

func TestShiftAndConvolveRefuseUnusableForeignTensors(t *testing.T) {
	const cuda = 2
	src, kernel := dense(t, make([]complex64, 16), 4, 4), dense(t, make([]complex64, 2))
	for _, test := range []struct {
		edit    func(*handle)
		want    error
		mention string
	}{
		{func(h *handle) { h.device, h.data = dlpack.Device{Type: cuda}, 8 }, fft.ErrDevice, "cuda:0"},
		{func(h *handle) { h.dtype = dlpack.DType{Code: dlpack.Int, Bits: 4, Lanes: 1} }, fft.ErrDType, "int4"},
		{func(h *handle) { h.flags = readOnlyFlag }, fft.ErrReadOnly, "writing"},
	} {
		tensor, _ := foreignPlane(t, test.edit)
		checkError(t, "Shift", fft.Shift(tensor, nil), test.want, test.mention)
		checkError(t, "Convolve", fft.Convolve(tensor, src, kernel, fft.ModeSame), test.want, test.mention)
	}
}

func TestShiftMovesMisalignedElementsOfThreeLanesWhole(t *testing.T) {
	tensor, data := foreignPlane(t, func(h *handle) {
		h.dtype, h.data, h.lengths = dlpack.DType{Code: dlpack.Uint, Bits: 16, Lanes: 3}, h.data+1, [2]int64{1, 3}
	})
	raw := unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), 20)
	copy(raw, "<firstAsecondthirdC>")
	if must(t, fft.Shift(tensor, nil)); !slices.Equal(raw, []byte("<thirdCfirstAsecond>")) {
		t.Errorf("got %q", raw)
	}
}
