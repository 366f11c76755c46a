package dlpack_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
)

func TestNewIsZeroedAlignedAndWritable(t *testing.T) {
	for _, n := range []int{1, 3, 65, 4097, 32<<20 + 1} {
		tensor := must(dlpack.New(dlpack.DTypeOf[uint8](), n))(t)
		borrow(t, tensor, func(v dlpack.View) {
			if uintptr(v.Data())%64 != 0 {
				t.Errorf("%d bytes are at %p", n, v.Data())
			}
		})
		err := dlpack.Write(tensor, func(e *dlpack.Elements[uint8]) error {
			data, err := e.Flat()
			if err == nil && (len(data) != n || slices.Max(data) != 0) {
				t.Errorf("got %d bytes for %d, or they are not zero", len(data), n)
			}
			clear(data)
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func TestAbsurdSizesAreRefused(t *testing.T) {
	dtype := dlpack.DTypeOf[float32]()
	wantError(t, failure(dlpack.New(dtype, math.MaxInt, 2)), dlpack.ErrMalformed, "larger than")
	wantError(t, failure(dlpack.New(dtype, -1)), dlpack.ErrMalformed, "negative")
	wantError(t, failure(dlpack.New(dlpack.DType{Code: dlpack.Float, Bits: 32}, 1)), dlpack.ErrDType, "no size")
	if strconv.IntSize == 64 {
		huge := []int{1 << 20, 1 << 20}
		wantError(t, failure(dlpack.New(dtype, huge...)), dlpack.ErrTooLarge, "1 TiB")
		broadcast := must(dlpack.FromStrided([]float32{1}, 0, huge, []int{0, 0}))(t)
		wantError(t, failure(broadcast.Copy()), dlpack.ErrTooLarge, "1 TiB")
	}
}

func TestCopyIsCompactAndIndependent(t *testing.T) {
	data := []int16{0, 1, 2, 3, 4, 5}
	duplicate := must(must(dlpack.FromStrided(data, 4, []int{2, 3}, []int{1, -2}))(t).Copy())(t)
	clear(data)
	wantValues[int16](t, duplicate, []int{2, 3}, 4, 2, 0, 5, 3, 1)
	if !duplicate.Contiguous() {
		t.Errorf("%v is not contiguous", duplicate)
	}
}
