package dlpack

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/strided"
)

// Copy returns the elements of a tensor in host memory as a [New] tensor:
// row-major, aligned, writable and independent of the original. Sub-byte
// elements stay packed or padded as they were.
func (t *Tensor) Copy() (duplicate *Tensor, err error) {
	err = t.Borrow(func(View) error {
		src := &t.view
		if err := src.checkHost(); err != nil {
			return err
		}
		d, err := describeHost(src.dtype, src.shape, nil)
		if err != nil {
			return err
		}
		d.flags = src.flags & padded
		if duplicate, err = allocate(d); err == nil && d.count > 0 {
			gather(duplicate.view.data, src)
		}
		return err
	})
	return duplicate, err
}

// gather copies src's elements in row-major order to dst, which is zeroed.
func gather(dst unsafe.Pointer, src *description) {
	bits := src.elementBits()
	if size := int(bits / 8); bits%8 == 0 {
		strided.Copy(dst, src.data, src.runs(size), size)
		return
	}
	runs := src.runs(1)
	strided.Walk(runs[1:], 0, 0, func(from, to int) bool {
		gatherPacked(dst, src.data, int64(to)*bits, int64(from)*bits, runs[0], bits)
		return true
	})
}

// gatherPacked copies a row of elements that are not whole bytes. Positions count bits.
func gatherPacked(dst, src unsafe.Pointer, to, from int64, row strided.Axis, bits int64) {
	if row.Src == 1 {
		copyBits(dst, src, to, from, int64(row.Len)*bits)
		return
	}
	for i := range int64(row.Len) {
		copyBits(dst, src, to+i*bits, from+i*int64(row.Src)*bits, bits)
	}
}

func copyBits(dst, src unsafe.Pointer, to, from, n int64) {
	for n > 0 {
		take := min(n, 8-to&7, 8-from&7)
		piece := *(*byte)(unsafe.Add(src, from>>3)) >> (from & 7) & (0xff >> (8 - take))
		*(*byte)(unsafe.Add(dst, to>>3)) |= piece << (to & 7)
		to, from, n = to+take, from+take, n-take
	}
}
