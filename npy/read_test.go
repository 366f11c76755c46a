package npy_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/npy"
)

func TestEveryDTypeIsReadInEitherByteOrder(t *testing.T) {
	checkByteOrders(t, "b1", true, false)
	checkByteOrders[int8](t, "i1", -2, 3)
	checkByteOrders[int16](t, "i2", -2, 300)
	checkByteOrders[int32](t, "i4", -2, 0x01020304)
	checkByteOrders[int64](t, "i8", -2, 0x0102030405060708)
	checkByteOrders[uint8](t, "u1", 200, 3)
	checkByteOrders[uint16](t, "u2", 2, 60000)
	checkByteOrders[uint32](t, "u4", 2, 0xf1020304)
	checkByteOrders[uint64](t, "u8", 2, 0xf102030405060708)
	checkByteOrders[float32](t, "f4", 0.1, -3)
	checkByteOrders(t, "f8", 0.1, -3)
	checkByteOrders[complex64](t, "c8", 0.1+2i, -3i)
	checkByteOrders(t, "c16", 0.1+2i, -3i)

	half := opened(t)(npy.Read(bytes.NewReader(fileOf(1, dictionary(">f2", "False", "()"), 0x3c, 0))))
	if half.DType().String() != "float16" || !bytes.HasSuffix(written(t, half), binary.NativeEndian.AppendUint16(nil, 0x3c00)) {
		t.Errorf("a float16 of 1 became %v, written as %q", half, written(t, half))
	}
}

func checkByteOrders[T dlpack.Element](t *testing.T, kind string, values ...T) {
	for mark, order := range map[string]binary.ByteOrder{"<": binary.LittleEndian, ">": binary.BigEndian, "=": binary.NativeEndian} {
		data, err := binary.Append(nil, order, values)
		must(t, err)
		tensor := opened(t)(npy.Load(onDisk(t, fileOf(1, dictionary(mark+kind, "False", "(2,)"), data...))))
		checkTensor(t, tensor, []int{2}, values)
		checkTensor(t, opened(t)(npy.Read(bytes.NewReader(written(t, tensor)))), []int{2}, values)
	}
}

func TestShapesAndOrders(t *testing.T) {
	data := []byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
	for _, test := range []struct {
		fortran, tuple string
		shape          []int
		want           []byte
	}{
		{"False", "()", nil, data[:1]},
		{"True", "()", nil, data[:1]},
		{"False", "(0,)", []int{0}, nil},
		{"True", "(2, 0, 3)", []int{2, 0, 3}, nil},
		{"False", "(2, 3)", []int{2, 3}, data[:6]},
		{"True", "(2, 3)", []int{2, 3}, []byte{0, 2, 4, 1, 3, 5}},
		{"True", "(2, 3, 2)", []int{2, 3, 2}, []byte{0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}},
		{"True", "(" + strings.Repeat("1, ", 64) + ")", slices.Repeat([]int{1}, 64), data[:1]},
	} {
		inEveryWay(t, fileOf(1, dictionary("|u1", test.fortran, test.tuple), data[:len(test.want)]...), func(t *testing.T, tensor *dlpack.Tensor, err error) {
			must(t, err)
			checkTensor(t, tensor, test.shape, test.want)
		})
	}
}

func TestOnlyAnotherArrayMayFollowAFilesFirst(t *testing.T) {
	first := fileOf(1, dictionary("|u1", "False", "(2,)"), 1, 2)
	inEveryWay(t, slices.Concat(first, ofShape("(0,)")), func(t *testing.T, tensor *dlpack.Tensor, err error) {
		must(t, err)
		checkTensor(t, tensor, []int{2}, []uint8{1, 2})
	})
	for _, excess := range []string{"\n", "\x93NUMP", "more elements"} {
		path := onDisk(t, slices.Concat(first, []byte(excess)))
		for _, open := range []func(string) (*dlpack.Tensor, error){npy.Load, npy.Map, npy.MapWritable} {
			_, err := open(path)
			checkError(t, err, npy.ErrFormat, fmt.Sprint(2+len(excess), " bytes of data, but uint8[2] takes 2"))
		}
	}
}

func TestAnyByteButZeroIsReadAsTrue(t *testing.T) {
	bools := opened(t)(npy.Read(bytes.NewReader(fileOf(1, dictionary("|b1", "False", "(4,)"), 0, 1, 2, 255))))
	if file := written(t, bools); !bytes.HasSuffix(file, []byte{0, 1, 1, 1}) {
		t.Errorf("got %q", file)
	}
}

func TestAStreamGivesItsArraysInTurn(t *testing.T) {
	var stream bytes.Buffer
	lengths := []int{3, 0, 2<<20 + 13, 1} // the long one's memory grows twice
	for _, n := range lengths {
		must(t, npy.Write(&stream, opened(t)(dlpack.FromSlice(counting(n)))))
	}
	r := iotest.HalfReader(&stream)
	for _, n := range lengths {
		checkTensor(t, opened(t)(npy.Read(r)), []int{n}, counting(n))
	}
	if _, err := npy.Read(r); err != io.EOF {
		t.Errorf("after the last array: %v", err)
	}
}

// zeros is a stream that never ends.
type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestATruncatedStreamCostsWhatItDeliversAndKeepsNothing(t *testing.T) {
	const delivered = 5_000_000
	held, _ := pages.Mapped()
	before := allocated()
	_, err := npy.Read(io.MultiReader(bytes.NewReader(ofShape("(40000000,)")), io.LimitReader(zeros{}, delivered)))
	checkError(t, err, npy.ErrFormat, fmt.Sprint(delivered, " of the 320000000 bytes"))
	// In wasm, the system's memory is Go's heap, and so counts twice.
	if spent := allocated() - before; spent > 20*delivered {
		t.Errorf("allocated %d bytes", spent)
	}
	if now, _ := pages.Mapped(); now > held {
		t.Errorf("%d bytes were not given back", now-held)
	}
}

func TestAStreamPastTheLimitIsRefusedUnread(t *testing.T) {
	_, err := npy.Read(io.MultiReader(bytes.NewReader(ofShape("(137438953473,)")), iotest.ErrReader(errors.New("read on"))))
	checkError(t, err, dlpack.ErrTooLarge, map[int]string{32: "cannot be addressed", 64: "1 TiB"}[strconv.IntSize])
}

func TestAReadersErrorIsPassedOn(t *testing.T) {
	whole, broken := fileOf(1, dictionary("|u1", "False", "(2,)"), 1, 2), errors.New("broken")
	for length := range whole {
		if _, err := npy.Read(io.MultiReader(bytes.NewReader(whole[:length]), iotest.ErrReader(broken))); err != broken {
			t.Errorf("after %d bytes: got %v", length, err)
		}
	}
	if _, err := npy.Read(nil); err == nil {
		t.Error("a nil reader was accepted")
	}
}

func TestOnlyRegularFilesOpen(t *testing.T) {
	folder := t.TempDir()
	for _, open := range []func(string) (*dlpack.Tensor, error){npy.Load, npy.Map, npy.MapWritable} {
		_, err := open(filepath.Join(folder, "absent.npy"))
		checkError(t, err, fs.ErrNotExist, "absent.npy")
		if _, err := open(folder); err == nil || !strings.Contains(err.Error(), "not a regular file") {
			t.Errorf("a folder gives %v", err)
		}
	}
}
