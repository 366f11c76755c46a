package dlpack

import "testing"

func TestMemoryOutlivesAllButTheLastClaim(t *testing.T) {
	frees := 0
	first := newClaim(newOwner(func() { frees++ }))
	second := newClaim(first.share())
	first.drop()
	first.drop()
	if frees != 0 || first.share() != nil {
		t.Fatalf("after the first claim: %d frees, or it still shares", frees)
	}
	second.drop()
	if frees != 1 || second.owner.retain() {
		t.Errorf("after the last claim: %d frees, or the owner came back to life", frees)
	}
}

func TestDeleterMayCallBackIntoItsTensor(t *testing.T) {
	var tensor Tensor
	var borrowErr error
	tensor.claim = newClaim(newOwner(func() {
		_ = tensor.Close()
		borrowErr = tensor.Borrow(func(View) error { return nil })
	}))
	if err := tensor.Close(); err != nil || borrowErr != ErrClosed {
		t.Errorf("Close gave %v, and a borrow inside the deleter %v", err, borrowErr)
	}
}
