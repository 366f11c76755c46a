//go:build cgo && unix

package dlpack_test

import (
	"errors"
	"runtime"
	"sync"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/cproducer"
)

// read faults if the memory has been released.
func read(v dlpack.View) error {
	if *(*complex64)(v.Data()) != 0 {
		return errors.New("the memory changed")
	}
	return nil
}

func TestClosingAgainOrThroughACopyDeletesOnce(t *testing.T) {
	h := cproducer.New(t, spec{Bytes: page})
	tensor := h.MustImport(t)
	duplicate := *tensor
	for _, tensor := range []*dlpack.Tensor{tensor, tensor, &duplicate} {
		mustClose(t, tensor)
		wantDeletes(t, h, 1)
		wantError(t, tensor.Borrow(read), dlpack.ErrClosed, "closed")
	}
}

func TestRacingClosesAndBorrowsDeleteOnce(t *testing.T) {
	for range 200 {
		h := cproducer.New(t, spec{Bytes: page})
		tensor := h.MustImport(t)
		var users sync.WaitGroup
		for range 8 {
			users.Go(func() {
				err := tensor.Borrow(func(v dlpack.View) error { runtime.Gosched(); return read(v) })
				if err != nil {
					wantError(t, err, dlpack.ErrClosed, "closed")
				}
			})
			users.Go(func() { runtime.Gosched(); mustClose(t, tensor) })
		}
		users.Wait()
		wantDeletes(t, h, 1)
	}
}

func TestLastBorrowerRunsTheDeleterOnItsThread(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	h := cproducer.New(t, spec{Bytes: page})
	tensor := h.MustImport(t)
	borrow(t, tensor, func(outer dlpack.View) {
		borrow(t, tensor, func(dlpack.View) {
			var closer sync.WaitGroup
			closer.Go(func() { mustClose(t, tensor) })
			closer.Wait()
		})
		wantError(t, tensor.Borrow(read), dlpack.ErrClosed, "closed")
		wantDeletes(t, h, 0)
		if err := read(outer); err != nil {
			t.Error(err)
		}
	})
	wantDeletes(t, h, 1)
	if !h.DeletedOnThisThread() {
		t.Error("the deleter ran on another thread")
	}
}

func TestPanickingBorrowerGivesItsReferenceBack(t *testing.T) {
	h := cproducer.New(t, spec{Bytes: page})
	tensor := h.MustImport(t)
	defer func() {
		if recover() == nil {
			t.Error("the panic was swallowed")
		}
		mustClose(t, tensor)
		wantDeletes(t, h, 1)
	}()
	borrow(t, tensor, func(dlpack.View) { panic("in the borrower") })
}

// importUnguarded leaves the tensor to the collector, which MustImport does not.
func importUnguarded(t *testing.T, h *cproducer.Handle) *dlpack.Tensor {
	t.Helper()
	tensor, err := h.Import()
	if err != nil {
		t.Fatal(err)
	}
	return tensor
}

// collect drops a few handles in turn and waits for the collector to release
// each, which gives earlier garbage every chance to be released too.
func collect(t *testing.T) {
	t.Helper()
	for range 3 {
		h := cproducer.New(t, spec{Bytes: page})
		importUnguarded(t, h)
		awaitDeleter(t, h)
	}
}

func awaitDeleter(t *testing.T, h *cproducer.Handle) {
	t.Helper()
	for cycles := 0; h.Deletes() == 0; cycles++ {
		if cycles == 10000 {
			t.Fatal("the collector never released the handle")
		}
		runtime.GC()
	}
}

func TestCollectorReleasesADroppedHandleOnceAndNotDuringABorrow(t *testing.T) {
	h := cproducer.New(t, spec{Bytes: page})
	err := importUnguarded(t, h).Borrow(func(v dlpack.View) error {
		collect(t)
		wantDeletes(t, h, 0)
		return read(v)
	})
	if err != nil {
		t.Fatal(err)
	}
	awaitDeleter(t, h)
	collect(t)
	wantDeletes(t, h, 1)
}

func TestCollectorLeavesReachableAndClosedTensorsAlone(t *testing.T) {
	h := cproducer.New(t, spec{Bytes: page})
	duplicate := *importUnguarded(t, h)
	collect(t)
	wantDeletes(t, h, 0)
	borrow(t, &duplicate, func(dlpack.View) {
		mustClose(t, &duplicate)
		duplicate = dlpack.Tensor{}
		collect(t)
		wantDeletes(t, h, 0)
	})
	collect(t)
	wantDeletes(t, h, 1)
}
