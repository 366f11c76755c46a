package dlpack

import (
	"fmt"
	"unsafe"
)

// Export returns a DLManagedTensorVersioned* that shares the tensor's memory.
// The handle holds a reference of its own, so the tensor may be closed first.
// Its consumer must call the deleter once, from any thread; in a forked child
// the deleter does nothing.
//
// The handle always has a deleter and strides. In host, CUDA and ROCm memory
// byte_offset is 0, and an empty tensor has NULL data.
//
// On other devices data may be a token, so data and byte_offset are passed on as they came. The
// version is 1.3. The flags READ_ONLY and IS_SUBBYTE_TYPE_PADDED are passed on. An imported
// IS_COPIED is not, because it promises the consumer sole ownership.
//
// Go memory stays pinned until the deleter runs, so a handle that is never deleted keeps its memory
// for good. If the deleter calls a release function from [Wrap], a panic in that stops there.
func (t *Tensor) Export() (unsafe.Pointer, error) { return t.export(0, newVersioned) }

// ExportLegacy is like [Tensor.Export], and returns a DLManagedTensor*. That
// has no flags, so a read-only tensor is an [ErrReadOnly] and one of padded
// sub-byte elements an [ErrDType].
func (t *Tensor) ExportLegacy() (unsafe.Pointer, error) {
	return t.export(0, func(d *description, o *owner) (unsafe.Pointer, error) {
		if d.has(readOnly) {
			return nil, fmt.Errorf("%w: a legacy handle cannot say so", ErrReadOnly)
		}
		if d.has(padded) && d.dtype.Bits%8 != 0 {
			return nil, fmt.Errorf("%w: a legacy handle cannot say that %v is padded", ErrDType, d.dtype)
		}
		return newLegacy(d, o)
	})
}

// ExportCopy exports a [Tensor.Copy] that nothing else refers to, and flags
// the handle IS_COPIED. No other export copies or sets that flag.
func (t *Tensor) ExportCopy() (unsafe.Pointer, error) {
	duplicate, err := t.Copy()
	if err != nil {
		return nil, err
	}
	defer duplicate.claim.drop()
	return duplicate.export(copied, newVersioned)
}

func (t *Tensor) export(extra flags, newHandle func(*description, *owner) (unsafe.Pointer, error)) (handle unsafe.Pointer, err error) {
	err = t.Borrow(func(View) error {
		if t.claim.owner.onLoan {
			return fmt.Errorf("%w: an export would outlive the loan", ErrBorrowed)
		}
		d := t.view
		// IS_COPIED promises sole ownership, so an imported one is not passed on.
		d.flags = d.flags&^copied | extra
		handle, err = newHandle(&d, t.claim.owner)
		return err
	})
	return handle, err
}
