//go:build !wasm

package npy_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/npy"
)

func setElement(tensor *dlpack.Tensor, value uint8, index ...int) error {
	return dlpack.Write(tensor, func(e *dlpack.Elements[uint8]) error {
		*e.At(index...) = value
		return nil
	})
}

func TestMappingsShareTheFilesMemory(t *testing.T) {
	text := dictionary("|u1", "True", "(2, 2)")
	path := onDisk(t, fileOf(1, text, 1, 2, 3, 4))
	reader, writer := opened(t)(npy.Map(path)), opened(t)(npy.MapWritable(path))
	checkError(t, setElement(reader, 8, 0, 1), dlpack.ErrReadOnly, "")
	must(t, setElement(writer, 9, 0, 1))
	checkTensor(t, reader, []int{2, 2}, []uint8{1, 9, 2, 4})
	must(t, writer.Close())
	if content, err := os.ReadFile(path); err != nil || !bytes.Equal(content, fileOf(1, text, 1, 2, 9, 4)) {
		t.Errorf("the file has %q (error %v)", content, err)
	}
}

func foreignOrder() (mark, name string) {
	if binary.NativeEndian.Uint16([]byte{1, 0}) == 1 {
		return ">", "big-endian"
	}
	return "<", "little-endian"
}

func TestTheOtherByteOrderIsNotMapped(t *testing.T) {
	mark, name := foreignOrder()
	path := onDisk(t, fileOf(1, dictionary(mark+"f4", "False", "()"), 0, 0, 0, 0))
	for _, open := range []func(string) (*dlpack.Tensor, error){npy.Map, npy.MapWritable} {
		_, err := open(path)
		checkError(t, err, dlpack.ErrDType, name+" float32")
	}
}

func TestMisalignedElementsAreMappedAsTheyLie(t *testing.T) {
	text := "{'descr':'=i4','fortran_order':False,'shape':(),}  \n" // the elements start at byte 62
	content := binary.NativeEndian.AppendUint32(append([]byte("\x93NUMPY\x01\x00\x34\x00"), text...), 7)
	mapped := opened(t)(npy.Map(onDisk(t, content)))
	checkError(t, dlpack.Read[int32](mapped, nil), dlpack.ErrAlignment, "")
	checkTensor(t, opened(t)(mapped.Copy()), nil, []int32{7})
}
