//go:build cgo && unix

package dlpack_test

import (
	"errors"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/cproducer"
)

func lend(t *testing.T, h *cproducer.Handle, use func(*dlpack.Tensor)) {
	t.Helper()
	if err := dlpack.BorrowVersioned(h.Pointer(), func(tensor *dlpack.Tensor) error { use(tensor); return nil }); err != nil {
		t.Fatal(err)
	}
}

func TestLentTensorWritesInPlaceAndIsNeverDeleted(t *testing.T) {
	for _, legacy := range []bool{false, true} {
		h := cproducer.New(t, spec{Shape: []int64{1, 1, 1, 2, 3}, Bytes: page, Legacy: legacy})
		want := errors.New("from the borrower")
		err := cproducer.Managed{Pointer: h.Pointer(), Legacy: legacy}.Borrow(func(tensor *dlpack.Tensor) error {
			defer mustClose(t, tensor)
			return dlpack.Write(tensor, func(e *dlpack.Elements[complex64]) error { *e.At(0, 0, 0, 1, 2) = 7; return want })
		})
		if got := cproducer.Memory[complex64](h, 0)[5]; err != want || got != 7 {
			t.Errorf("got error %v and element %v", err, got)
		}
		collect(t)
		wantDeletes(t, h, 0)
	}
}

func TestLentHandleIsCheckedButNotConsumed(t *testing.T) {
	wantError(t, dlpack.BorrowBare(nil, nil), dlpack.ErrMalformed, "NULL")
	for want, s := range map[error]spec{
		dlpack.ErrVersion:   {Major: 2},
		dlpack.ErrMalformed: {Shape: []int64{-1}},
		dlpack.ErrReadOnly:  {Flags: cproducer.ReadOnly, Bytes: page},
	} {
		h := cproducer.New(t, s)
		err := dlpack.BorrowVersioned(h.Pointer(), func(tensor *dlpack.Tensor) error { return dlpack.Write[complex64](tensor, nil) })
		wantError(t, err, want, "")
		wantDeletes(t, h, 0)
	}
}

func TestNothingButACopyOutlivesALoan(t *testing.T) {
	var kept []*dlpack.Tensor
	var duplicate *dlpack.Tensor
	lend(t, cproducer.New(t, spec{Shape: []int64{2}, Bytes: page}), func(tensor *dlpack.Tensor) {
		shared := must(tensor.Share())(t)
		kept = append(kept, tensor, shared, must(shared.AsReal())(t))
		for _, tensor := range kept {
			wantError(t, failure(tensor.Export()), dlpack.ErrBorrowed, "outlive")
			wantError(t, failure(tensor.ExportLegacy()), dlpack.ErrBorrowed, "outlive")
		}
		mustClose(t, must(tensor.Share())(t))
		duplicate = must(shared.Copy())(t)
	})
	for _, tensor := range kept {
		wantError(t, tensor.Borrow(read), dlpack.ErrClosed, "closed")
		wantError(t, failure(tensor.Share()), dlpack.ErrClosed, "closed")
	}
	wantValues[complex64](t, duplicate, []int{2}, 0, 0)
}

func TestLoanEndsWhenItsBorrowerPanics(t *testing.T) {
	var kept *dlpack.Tensor
	defer func() {
		if recover() == nil {
			t.Error("the panic was swallowed")
		}
		wantError(t, kept.Borrow(read), dlpack.ErrClosed, "closed")
	}()
	lend(t, cproducer.New(t, spec{Bytes: page}), func(tensor *dlpack.Tensor) { kept = tensor; panic("in the borrower") })
}

func TestLoanWaitsForABorrowOnAnotherGoroutine(t *testing.T) {
	var finished atomic.Bool
	lend(t, cproducer.New(t, spec{Bytes: page}), func(tensor *dlpack.Tensor) {
		started := make(chan struct{})
		go func() {
			_ = tensor.Borrow(func(dlpack.View) error {
				close(started)
				for tensor.Borrow(read) == nil {
					runtime.Gosched()
				}
				runtime.GC() // time for the lender to return, if it does not wait
				finished.Store(true)
				return nil
			})
		}()
		<-started
	})
	if !finished.Load() {
		t.Error("the loan ended during a borrow")
	}
}

func TestLoanAllocatesOnce(t *testing.T) {
	p := cproducer.New(t, spec{Shape: []int64{2, 8, 8}, Strides: []int64{64, 8, 1}, Bytes: page}).Pointer()
	var err error
	allocations := testing.AllocsPerRun(100, func() {
		err = dlpack.BorrowVersioned(p, func(tensor *dlpack.Tensor) error { return tensor.Borrow(read) })
	})
	if err != nil || allocations > 1 {
		t.Errorf("got error %v and %v allocations", err, allocations)
	}
}
