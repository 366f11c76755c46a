package dlpack

import (
	"runtime"
	"sync/atomic"
)

// owner counts the users of one piece of memory, and frees it after the last.
// It knows no shape, so differently shaped tensors can share one.
type owner struct {
	users atomic.Int64
	free  func() // nil for Go memory
	// Memory on loan goes back at a set time, so no claim can keep it:
	// users counts the loan itself and the borrows in progress.
	onLoan bool
}

// newOwner returns an owner with one reference, which is the caller's.
func newOwner(free func()) *owner {
	o := &owner{free: free}
	o.users.Store(1)
	return o
}

// retain adds a reference, unless the last one has gone or the loan has ended.
func (o *owner) retain() bool {
	for {
		users := o.users.Load()
		if users <= 0 {
			return false
		}
		if o.users.CompareAndSwap(users, users+1) {
			return true
		}
	}
}

func (o *owner) release() {
	if o.users.Add(-1) == 0 && o.free != nil {
		o.free()
	}
}

// claim is one reference to an owner, given up exactly once: by drop, or by
// the collector when the claim becomes unreachable.
type claim struct {
	owner     *owner
	dropped   atomic.Bool
	safetyNet runtime.Cleanup
}

// newClaim takes over one of the caller's references to o.
func newClaim(o *owner) *claim {
	c := &claim{owner: o}
	if o.free != nil {
		c.safetyNet = runtime.AddCleanup(c, (*owner).release, o)
	}
	return c
}

// another returns a new claim on o, to which the caller holds a reference.
func (o *owner) another() *claim {
	if !o.onLoan {
		o.users.Add(1)
	}
	return newClaim(o)
}

// share returns the owner with a new reference, or nil if the claim was dropped.
func (c *claim) share() *owner {
	defer runtime.KeepAlive(c) // or the safety net could fire before retain
	if c.dropped.Load() || !c.owner.retain() {
		return nil
	}
	return c.owner
}

func (c *claim) drop() {
	if c.dropped.Swap(true) || c.owner.onLoan {
		return
	}
	c.safetyNet.Stop()
	c.owner.release()
	runtime.KeepAlive(c) // Stop is only certain while c is reachable
}
