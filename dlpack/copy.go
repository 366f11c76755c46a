package dlpack

import "unsafe"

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
	runs, bits := src.runs(), src.elementBits()
	row, done := runs[0], 0
	walk(runs[1:], 0, func(offset int) bool {
		if size := int(bits / 8); bits%8 == 0 {
			gatherRow(unsafe.Add(dst, done*size), unsafe.Add(src.data, offset*size), row, size)
		} else {
			gatherPacked(dst, src.data, int64(done)*bits, int64(offset)*bits, row, bits)
		}
		done += row.length
		return true
	})
}

func gatherRow(dst, src unsafe.Pointer, row run, size int) {
	switch {
	case row.stride == 1:
		copyBytes(dst, src, row.length*size)
	case size == 1:
		gatherAs[[1]byte](dst, src, row)
	case size == 2:
		gatherAs[[2]byte](dst, src, row)
	case size == 4:
		gatherAs[[4]byte](dst, src, row)
	case size == 8:
		gatherAs[[8]byte](dst, src, row)
	case size == 16:
		gatherAs[[16]byte](dst, src, row)
	default:
		for i := range row.length {
			copyBytes(unsafe.Add(dst, i*size), unsafe.Add(src, i*row.stride*size), size)
		}
	}
}

// gatherAs takes a byte array for T, since src may be misaligned.
func gatherAs[T any](dst, src unsafe.Pointer, row run) {
	to := unsafe.Slice((*T)(dst), row.length)
	step := row.stride * int(unsafe.Sizeof(to[0]))
	for i := range to {
		to[i] = *(*T)(unsafe.Add(src, i*step))
	}
}

func copyBytes(dst, src unsafe.Pointer, n int) {
	copy(unsafe.Slice((*byte)(dst), n), unsafe.Slice((*byte)(src), n))
}

// gatherPacked copies a row of elements that are not whole bytes. Positions count bits.
func gatherPacked(dst, src unsafe.Pointer, to, from int64, row run, bits int64) {
	if row.stride == 1 {
		copyBits(dst, src, to, from, int64(row.length)*bits)
		return
	}
	for i := range int64(row.length) {
		copyBits(dst, src, to+i*bits, from+i*int64(row.stride)*bits, bits)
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
