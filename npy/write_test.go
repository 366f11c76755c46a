package npy_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/npy"
)

// writerFunc is an io.Writer that takes all of each write, or none.
type writerFunc func([]byte) error

func (f writerFunc) Write(p []byte) (int, error) {
	if err := f(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

func TestHeadersAreNumPys(t *testing.T) {
	for _, test := range []struct {
		shape, strides       []int
		fortran, tuple, data string
	}{
		{nil, nil, "False", "()", "a"},
		{[]int{3}, []int{2}, "False", "(3,)", "ace"},
		{[]int{0, 2}, []int{1, 0}, "False", "(0, 2)", ""},
		{[]int{1, 3}, []int{1, 1}, "False", "(1, 3)", "abc"},
		{[]int{2, 3}, nil, "False", "(2, 3)", "abcdef"},
		{[]int{2, 3}, []int{1, 2}, "True", "(2, 3)", "abcdef"},
		{[]int{2, 2}, []int{1, 3}, "False", "(2, 2)", "adbe"},
	} {
		text := dictionary("|u1", test.fortran, test.tuple)
		want := "\x93NUMPY\x01\x00\x76\x00" + text + strings.Repeat(" ", 117-len(text)) + "\n" + test.data
		if got := written(t, opened(t)(dlpack.FromStrided([]byte("abcdef"), 0, test.shape, test.strides))); string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRandomViewsSurviveWriting(t *testing.T) {
	random, values := newRandom(t), counting(1000)
	for range 300 {
		rank := random.IntN(5)
		shape, strides := make([]int, rank), make([]int, rank)
		for axis := range rank {
			shape[axis], strides[axis] = random.IntN(6), random.IntN(41)-20
		}
		view := opened(t)(dlpack.FromStrided(values, 500, shape, strides))
		if random.IntN(3) == 0 { // which gives C and Fortran order, among others
			view = opened(t)(opened(t)(view.Copy()).Permute(random.Perm(rank)...))
		}
		checkTensor(t, opened(t)(npy.Read(bytes.NewReader(written(t, view)))), view.Shape(), elements[int32](t, view))
	}
}

func TestALargeViewIsWrittenInPiecesEvenIfClosedMeanwhile(t *testing.T) {
	const rows, columns = 3, 100_001
	memory, err := binary.Append(nil, binary.NativeEndian, counting(2*rows*columns))
	must(t, err)
	shape, released := []int{1, rows, columns}, false
	view := opened(t)(dlpack.Wrap(memory, dlpack.DTypeOf[int32](), 4*(rows-1), shape, []int{0, -1, 2 * rows}, func() { released = true }))
	want := elements[int32](t, view)

	var file []byte
	must(t, npy.Write(writerFunc(func(p []byte) error {
		if must(t, view.Close()); released || len(p) > 256<<10 {
			t.Errorf("a write of %d bytes, with released = %v", len(p), released)
		}
		file = append(file, p...)
		return nil
	}), view))
	if !released {
		t.Error("Write kept a reference")
	}
	checkTensor(t, opened(t)(npy.Read(bytes.NewReader(file))), shape, want)
}

func TestAWritersErrorEndsTheWriting(t *testing.T) {
	view, full := opened(t)(dlpack.FromStrided([]int32{7}, 0, []int{1 << 18}, []int{0})), errors.New("full")
	for failing := 1; failing <= 5; failing++ {
		calls := 0
		err := npy.Write(writerFunc(func([]byte) error {
			if calls++; calls == failing {
				return full
			}
			return nil
		}), view)
		if err != full || calls != failing {
			t.Errorf("write %d failed, and Write gave %v after %d", failing, err, calls)
		}
	}
	if err := npy.Write(nil, view); err == nil {
		t.Error("a nil writer was accepted")
	}
}

func TestARefusedTensorWritesNothing(t *testing.T) {
	closed := opened(t)(dlpack.FromSlice([]int32{1}))
	must(t, closed.Close())
	of := func(code dlpack.TypeCode, bits uint8, lanes uint16) *dlpack.Tensor {
		return opened(t)(dlpack.New(dlpack.DType{Code: code, Bits: bits, Lanes: lanes}, 2))
	}
	for _, test := range []struct {
		tensor  *dlpack.Tensor
		want    error
		mention string
	}{
		{nil, dlpack.ErrClosed, "nil"},
		{closed, dlpack.ErrClosed, "closed"},
		{of(dlpack.BFloat, 16, 1), dlpack.ErrDType, "bfloat16"},
		{of(dlpack.Complex, 32, 1), dlpack.ErrDType, "complex32"},
		{of(dlpack.Float, 32, 4), dlpack.ErrDType, "float32x4"},
		{of(dlpack.Int, 4, 1), dlpack.ErrDType, "int4"},
	} {
		checkError(t, npy.Write(writerFunc(func([]byte) error { return errors.New("written") }), test.tensor), test.want, test.mention)

		path := onDisk(t, []byte("old"))
		checkError(t, npy.Save(path, test.tensor), test.want, "array.npy")
		content, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(filepath.Dir(path)); string(content) != "old" || len(files) != 1 {
			t.Errorf("%s: Save left %v, with %q", test.mention, files, content)
		}
	}
}

func TestSaveMakesOrReplacesAFile(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "array")
	for _, n := range []int{5, 2} {
		must(t, npy.Save(path, opened(t)(dlpack.FromSlice(counting(n)))))
		checkTensor(t, opened(t)(npy.Load(path)), []int{n}, counting(n))
	}
	checkError(t, npy.Save(filepath.Join(folder, "absent", "array"), opened(t)(npy.Load(path))), fs.ErrNotExist, "absent")
	if files, _ := os.ReadDir(folder); len(files) != 1 {
		t.Errorf("the folder has %v", files)
	}
}
