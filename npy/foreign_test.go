//go:build cgo && unix

package npy_test

import (
	"bytes"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/cproducer"
	"github.com/dlfft/dlfft/npy"
)

func TestDeviceMemoryIsNotWritten(t *testing.T) {
	handle := cproducer.New(t, cproducer.Spec{Shape: []int64{4}, Device: dlpack.Device{Type: dlpack.CUDA}, Address: 0x1000})
	var file bytes.Buffer
	checkError(t, npy.Write(&file, opened(t)(dlpack.Import(handle.Pointer()))), dlpack.ErrDevice, "cuda:0")
	if file.Len() > 0 {
		t.Errorf("wrote %q", &file)
	}
}
