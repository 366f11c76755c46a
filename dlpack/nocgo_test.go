//go:build !cgo

package dlpack_test

import (
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
)

func TestImportWithoutCgoSaysSo(t *testing.T) {
	var handle [10]uint64
	_, err := dlpack.Import(unsafe.Pointer(&handle))
	wantError(t, err, dlpack.ErrNoCgo, "CGO_ENABLED=1")
	_, err = dlpack.ImportLegacy(unsafe.Pointer(&handle))
	wantError(t, err, dlpack.ErrNoCgo, "CGO_ENABLED=1")
}

func TestExportAndBorrowWithoutCgoSaySo(t *testing.T) {
	tensor := counting(t, 2)
	for _, export := range []func() (unsafe.Pointer, error){tensor.Export, tensor.ExportLegacy, tensor.ExportCopy} {
		_, err := export()
		wantError(t, err, dlpack.ErrNoCgo, "CGO_ENABLED=1")
	}
	wantError(t, dlpack.BorrowBare(unsafe.Pointer(new([10]uint64)), nil), dlpack.ErrNoCgo, "CGO_ENABLED=1")
}
