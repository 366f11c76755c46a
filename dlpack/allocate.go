package dlpack

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/pages"
)

const (
	// maxHeapBytes is the most that one tensor takes from Go's heap, which is
	// quicker to reuse than fresh pages but ends the process when it runs out.
	maxHeapBytes = 32 << 20
	// maxAllocation holds where the system promises more memory than it has.
	maxAllocation int64 = 1 << 40
)

// New returns a zeroed, writable, row-major tensor in CPU memory, aligned to
// 64 bytes, which JAX needs to take it without a copy. No shape means a scalar,
// and sub-byte elements are packed.
//
// More than 1 TiB, or more than the system grants, is an [ErrTooLarge]. Above
// 32 MiB the memory lies outside Go's heap, and closing the tensor returns it
// to the system at once.
//
// In wasm the limit is 512 MiB. A system that overcommits may still grant memory that it cannot
// supply once the pages are touched.
func New(dtype DType, shape ...int) (*Tensor, error) {
	d, err := describeHost(dtype, shape, nil)
	if err != nil {
		return nil, err
	}
	return allocate(d)
}

// allocate gives memory to a contiguous description.
func allocate(d description) (*Tensor, error) {
	var free func()
	var err error
	switch size := d.bytes(d.count); {
	case size == 0:
	case size <= maxHeapBytes:
		d.data = pages.FromHeap(size)
	case int64(size) > maxAllocation:
		return nil, fmt.Errorf("%w %d bytes for shape %v: the limit is 1 TiB", ErrTooLarge, size, d.shape)
	default:
		if d.data, free, err = pages.Map(size); err != nil {
			return nil, fmt.Errorf("%w %d bytes for shape %v: %w", ErrTooLarge, size, d.shape, err)
		}
	}
	return newTensor(d, free), nil
}
