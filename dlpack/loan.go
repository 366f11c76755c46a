package dlpack

import (
	"math"
	"time"
	"unsafe"
)

// BorrowVersioned calls use with a tensor for p, a DLManagedTensorVersioned*
// that stays the caller's: it is checked as by [Import], and its deleter is
// never called. It returns the error of use.
//
// When use returns, the tensor and all views of it are closed, and borrows of
// them still in progress on other goroutines are waited for. They cannot be
// exported ([ErrBorrowed]), though a [Tensor.Copy] can.
//
// Up to rank 4, it allocates one small object.
func BorrowVersioned(p unsafe.Pointer, use func(*Tensor) error) error {
	return lend(p, readVersioned, use)
}

// BorrowBare is like [BorrowVersioned] for a DLTensor*, or for the
// DLManagedTensor* that starts with one. The caller vouches that its memory
// may be written.
func BorrowBare(p unsafe.Pointer, use func(*Tensor) error) error {
	return lend(p, readBare, use)
}

// loan holds all parts of a lent tensor, so that it costs one allocation. It
// is never reused, because the borrower may have kept a pointer to it.
type loan struct {
	tensor Tensor
	claim  claim
	owner  owner
	room   [2 * 4]int // shape and strides up to rank 4
}

func lend(p unsafe.Pointer, read reader, use func(*Tensor) error) error {
	if p == nil {
		return malformed("the handle is NULL")
	}
	l := &loan{owner: owner{onLoan: true}}
	if err := read(p, &l.tensor.view, l.room[:]); err != nil || use == nil {
		return err
	}
	l.tensor.claim, l.claim.owner = &l.claim, &l.owner
	l.owner.users.Store(1)
	defer l.end()
	return use(&l.tensor)
}

// end makes the count of users negative, which stops new borrows, and waits
// for the others. There are none unless a goroutine has outlived the callback.
func (l *loan) end() {
	const unused = math.MinInt64 + 1
	for users := l.owner.users.Add(math.MinInt64); users != unused; users = l.owner.users.Load() {
		time.Sleep(100 * time.Microsecond)
	}
}
