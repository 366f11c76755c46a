package dlpack_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
)

func TestFromSliceSharesMemory(t *testing.T) {
	data := make([]complex128, 24)
	for _, test := range []struct{ given, shape, strides []int }{
		{nil, []int{24}, []int{1}},
		{[]int{2, 3, 4}, []int{2, 3, 4}, []int{12, 4, 1}},
	} {
		tensor, err := dlpack.FromSlice(data, test.given...)
		if err != nil {
			t.Fatal(err)
		}
		clear(test.given)
		borrow(t, tensor, func(v dlpack.View) {
			wantGeometry(t, v, test.shape, test.strides)
			if v.Data() != unsafe.Pointer(&data[0]) || v.ReadOnly() ||
				v.DType().String() != "complex128" || v.Device().String() != "cpu:0" {
				t.Errorf("view %+v is not the writable slice at %p", v, data)
			}
		})
	}
}

func TestEmptySliceHasNoData(t *testing.T) {
	for _, shape := range [][]int{nil, {0, 4, 4}, {4, 0, 4}} {
		tensor, err := dlpack.FromSlice([]complex64(nil), shape...)
		if err != nil {
			t.Fatal(err)
		}
		borrow(t, tensor, func(v dlpack.View) {
			if v.Data() != nil {
				t.Errorf("shape %v has data at %p", shape, v.Data())
			}
		})
	}
}

func TestFromSliceRejectsShapesThatDoNotFit(t *testing.T) {
	for mention, shape := range map[string][]int{
		"has 9 elements, but the slice has 12":  {3, 3},
		"has 16 elements, but the slice has 12": {4, 4},
		"axis 1 has negative length -4":         {-3, -4},
		"larger than the address space":         {math.MaxInt/2 + 4, 4}, // wraps to 12
		"rank 65":                               append(slices.Repeat([]int{1}, 64), 12),
	} {
		_, err := dlpack.FromSlice(make([]float32, 12), shape...)
		wantError(t, err, dlpack.ErrMalformed, mention)
	}
}

func TestFromStridedRejectsViewsThatDoNotFit(t *testing.T) {
	for _, test := range []struct {
		offset         int
		shape, strides []int
		mention        string
	}{
		{1, []int{3, 4}, nil, "indices 1 to 12"},
		{7, []int{3, 4}, []int{-4, 1}, "indices -1 to 10"},
		{12, nil, nil, "indices 12 to 12"},
		{-1, []int{0}, nil, "offset -1"},
		{math.MaxInt, []int{2}, nil, "offset"},
		{0, []int{3, 4}, []int{1}, "1 strides for 2 axes"},
		{0, []int{3}, []int{math.MinInt}, "axis 0"},
		{0, []int{2, 3}, []int{1, math.MaxInt}, "axis 1"},
	} {
		_, err := dlpack.FromStrided(make([]float32, 12), test.offset, test.shape, test.strides)
		wantError(t, err, dlpack.ErrMalformed, test.mention)
	}
}

func TestFromStridedAcceptsExactlyTheViewsInsideTheSlice(t *testing.T) {
	const seed = 1
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	data := make([]uint8, 40)
	for range 5000 {
		offset := random.IntN(len(data) + 1)
		var shape, strides []int
		for range random.IntN(4) {
			shape, strides = append(shape, random.IntN(5)), append(strides, random.IntN(21)-10)
		}
		want := indices(offset, shape, strides)
		inside := !slices.ContainsFunc(want, func(i int) bool { return i < 0 || i >= len(data) })
		tensor, err := dlpack.FromStrided(data, offset, shape, strides)
		if inside != (err == nil) {
			t.Fatalf("offset %d, shape %v, strides %v: inside is %v, but the error is %v", offset, shape, strides, inside, err)
		}
		if !inside {
			continue
		}
		borrow(t, tensor, func(v dlpack.View) {
			for axis := range strides {
				strides[axis] = v.Stride(axis)
			}
			for i, step := range indices(0, shape, strides) {
				if unsafe.Add(v.Data(), step) != unsafe.Pointer(&data[want[i]]) {
					t.Fatalf("offset %d, view %+v: element %d is not data[%d]", offset, v, i, want[i])
				}
			}
		})
	}
}

// indices lists where each element lies, in row-major order.
func indices(offset int, shape, strides []int) []int {
	if len(shape) == 0 {
		return []int{offset}
	}
	var all []int
	for i := range shape[0] {
		all = append(all, indices(offset+i*strides[0], shape[1:], strides[1:])...)
	}
	return all
}

func TestBorrowReturnsTheErrorAndAllocatesNothing(t *testing.T) {
	tensor, err := dlpack.FromSlice(make([]complex64, 6), 2, 3)
	if err != nil {
		t.Fatal(err)
	}
	want, rank := errors.New("from the borrower"), 0
	allocations := testing.AllocsPerRun(100, func() {
		err = tensor.Borrow(func(v dlpack.View) error { rank = v.Rank(); return want })
	})
	if err != want || rank != 2 || allocations != 0 {
		t.Errorf("got error %v, rank %d and %v allocations, want %q, 2 and 0", err, rank, allocations, want)
	}
}

func TestClosedNilAndZeroTensorsCannotBeBorrowed(t *testing.T) {
	closed, err := dlpack.FromSlice([]float64{1})
	if err != nil {
		t.Fatal(err)
	}
	for _, tensor := range []*dlpack.Tensor{closed, nil, {}} {
		mustClose(t, tensor)
		err := tensor.Borrow(func(dlpack.View) error { return errors.New("lent") })
		wantError(t, err, dlpack.ErrClosed, "closed")
	}
}

func TestNullHandleIsAnError(t *testing.T) {
	_, err := dlpack.Import(nil)
	wantError(t, err, dlpack.ErrMalformed, "NULL")
	_, err = dlpack.ImportLegacy(nil)
	wantError(t, err, dlpack.ErrMalformed, "NULL")
}

func TestWrapReleasesOnceAfterTheLastUser(t *testing.T) {
	releases := 0
	tensor := must(dlpack.Wrap([]byte{0, 1, 2, 3}, dlpack.DTypeOf[uint8](), 3, []int{2}, []int{-2}, func() { releases++ }))(t)
	shared := must(tensor.Share())(t)
	mustClose(t, tensor)
	wantValues[uint8](t, shared, []int{2}, 3, 1)
	during := -1
	err := dlpack.Read(shared, func(*dlpack.Elements[uint8]) error {
		mustClose(t, shared)
		during = releases
		return nil
	})
	if err != nil || during != 0 || releases != 1 {
		t.Errorf("error %v, with %d releases during the last access and %d after it", err, during, releases)
	}
}

func TestWrapReleasesWhatDoesNotFit(t *testing.T) {
	int16s := dlpack.DTypeOf[int16]()
	for mention, test := range map[string]struct {
		dtype                  dlpack.DType
		offset, length, stride int
	}{
		"bytes 1 to 8":   {int16s, 1, 4, 1},
		"bytes -1 to 2":  {int16s, 1, 2, -1},
		"bytes 0 to 8":   {float4, 0, 17, 1},
		"byte offset 9":  {int16s, 9, 0, 1},
		"byte offset -1": {int16s, -1, 1, 1},
		"negative":       {int16s, 0, -1, 1},
	} {
		releases := 0
		_, err := dlpack.Wrap(make([]byte, 8), test.dtype, test.offset, []int{test.length}, []int{test.stride}, func() { releases++ })
		wantError(t, err, dlpack.ErrMalformed, mention)
		if releases != 1 {
			t.Errorf("%s: %d releases", mention, releases)
		}
	}
	must(dlpack.Wrap(make([]byte, 8), float4, 0, []int{16}, nil, nil))(t)
}
