package dlpack_test

import (
	"testing"

	"github.com/dlfft/dlfft/dlpack"
)

func TestAccessChecksTypeAndAlignment(t *testing.T) {
	wantError(t, dlpack.Read[int32](counting(t, 2), nil), dlpack.ErrDType, "float32, not int32")
	misaligned := must(dlpack.Wrap(make([]byte, 16), dlpack.DTypeOf[float32](), 1, []int{2}, nil, nil))(t)
	wantError(t, dlpack.Read[float32](misaligned, nil), dlpack.ErrAlignment, "multiple of 4")
	wantValues[float32](t, must(misaligned.Copy())(t), []int{2}, 0, 0)
}

func TestElementsStayInsideTheTensorAndTheCall(t *testing.T) {
	var kept *dlpack.Elements[float32]
	err := dlpack.Read(must(counting(t, 2, 3).Permute(1, 0))(t), func(e *dlpack.Elements[float32]) error {
		kept = e
		for _, index := range [][]int{{}, {0}, {3, 0}, {0, -1}, {0, 0, 0}} {
			if e.At(index...) != nil {
				t.Errorf("index %v has an element", index)
			}
		}
		for i, element := range e.All() {
			if i == 3 {
				if element != e.At(1, 1) || *element != 4 {
					t.Errorf("element 3 is %v", *element)
				}
				break
			}
		}
		return failure(e.Flat())
	})
	wantError(t, err, dlpack.ErrLayout, "not contiguous")
	if flat, _ := kept.Flat(); flat != nil || kept.At() != nil || kept.At(0, 0) != nil {
		t.Error("the elements can be reached after the call")
	}
}

func TestEmptyTensorWithLongAxesYieldsNothing(t *testing.T) {
	wantValues[float32](t, counting(t, 1<<28, 0), []int{1 << 28, 0})
}
