package dlpack

import "fmt"

// Tensor is a strided array, and one reference to the memory that holds it.
// Its methods may be called from many goroutines at once; keeping their reads
// and writes of the elements apart is up to the caller.
//
// A tensor's description never changes, and can still be read after Close.
type Tensor struct {
	view  description
	claim *claim
}

func newTensor(d description, free func()) *Tensor {
	return &Tensor{view: d, claim: newClaim(newOwner(free))}
}

// Borrow calls use with a view of the tensor, and returns its error. The
// memory stays valid until use returns, even if the tensor is closed
// meanwhile. Borrows may nest and overlap, and allocate nothing. After Close,
// Borrow returns [ErrClosed] and does not call use.
func (t *Tensor) Borrow(use func(View) error) error {
	if t == nil || t.claim == nil {
		return fmt.Errorf("%w: it is nil or the zero value", ErrClosed)
	}
	owner := t.claim.share()
	if owner == nil {
		return ErrClosed
	}
	defer owner.release()
	if use == nil {
		return nil
	}
	return use(View{&t.view})
}

// Close gives up the tensor without waiting. The memory is released once, by
// whichever of its tensors, exports and borrows ends last, on that thread.
// Closing again, or closing nil, does nothing. The error is always nil.
//
// The collector releases a tensor that was dropped without Close, but at no
// set time and on a thread of its own.
//
// So that such tensors cannot pile up, making a tensor runs the collector when the memory that
// tensors hold outside Go's heap has doubled, and has grown by more than both 256 MiB and the
// heap's goal. An import counts as the bytes that it spans.
//
// No lock of this package is held while a deleter runs.
func (t *Tensor) Close() error {
	if t != nil && t.claim != nil {
		t.claim.drop()
	}
	return nil
}
