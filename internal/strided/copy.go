package strided

import "unsafe"

// pieceBytes bounds one call of copy or clear, which cannot be preempted.
const pieceBytes = 256 << 10

// Copy copies elements of size bytes, at any alignment. The strides are in bytes.
func Copy(dst, src unsafe.Pointer, axes []Axis, size int) {
	const shortRow = 64 // bytes, which cost less to copy than to visit
	if len(axes) > 1 && axes[0].Src == size && axes[0].Dst == size && axes[0].Len*size <= shortRow {
		size, axes = axes[0].Len*size, axes[1:]
	}
	eachRow(dst, src, axes, func(dst, src unsafe.Pointer, row Axis) {
		switch {
		case row.Src == size && row.Dst == size:
			for at, end := 0, row.Len*size; at < end; at += pieceBytes {
				copy(Bytes(dst, at, min(end-at, pieceBytes)), Bytes(src, at, end-at))
			}
		case size == 1:
			copyAs[[1]byte](dst, src, row)
		case size == 2:
			copyAs[[2]byte](dst, src, row)
		case size == 4:
			copyAs[[4]byte](dst, src, row)
		case size == 8:
			copyAs[[8]byte](dst, src, row)
		case size == 16:
			copyAs[[16]byte](dst, src, row)
		case size == 32:
			copyAs[[32]byte](dst, src, row)
		default:
			for i := range row.Len {
				copy(Bytes(dst, i*row.Dst, size), Bytes(src, i*row.Src, size))
			}
		}
	})
}

// copyAs takes four elements in a round, since counting costs more than moving one.
func copyAs[T any](dst, src unsafe.Pointer, row Axis) {
	dstStep, srcStep := row.Dst, row.Src
	i := 0
	for ; i+4 <= row.Len; i += 4 {
		to, from := unsafe.Add(dst, i*dstStep), unsafe.Add(src, i*srcStep)
		*(*T)(to) = *(*T)(from)
		*(*T)(unsafe.Add(to, dstStep)) = *(*T)(unsafe.Add(from, srcStep))
		*(*T)(unsafe.Add(to, 2*dstStep)) = *(*T)(unsafe.Add(from, 2*srcStep))
		*(*T)(unsafe.Add(to, 3*dstStep)) = *(*T)(unsafe.Add(from, 3*srcStep))
	}
	for ; i < row.Len; i++ {
		*(*T)(unsafe.Add(dst, i*dstStep)) = *(*T)(unsafe.Add(src, i*srcStep))
	}
}

// Clear zeroes elements of size bytes. The strides are in bytes.
func Clear(dst unsafe.Pointer, axes []Axis, size int) {
	run := size
	for ; len(axes) > 0 && (axes[0].Dst == run || axes[0].Len == 1); axes = axes[1:] {
		run *= axes[0].Len
	}
	row := Single
	if len(axes) > 0 {
		row, axes = axes[0], axes[1:]
	}
	Walk(axes, 0, 0, func(_, to int) bool {
		dst := unsafe.Add(dst, to)
		switch run {
		case 4:
			clearAs[[4]byte](dst, row)
		case 8:
			clearAs[[8]byte](dst, row)
		default:
			for i := range row.Len {
				for at := 0; at < run; at += pieceBytes {
					clear(Bytes(dst, i*row.Dst+at, min(run-at, pieceBytes)))
				}
			}
		}
		return true
	})
}

func clearAs[T any](dst unsafe.Pointer, row Axis) {
	var zero T
	for i := range row.Len {
		*(*T)(unsafe.Add(dst, i*row.Dst)) = zero
	}
}

func eachRow(dst, src unsafe.Pointer, axes []Axis, visit func(dst, src unsafe.Pointer, row Axis)) {
	row := Single
	if len(axes) > 0 {
		row, axes = axes[0], axes[1:]
	}
	Walk(axes, 0, 0, func(from, to int) bool {
		visit(unsafe.Add(dst, to), unsafe.Add(src, from), row)
		return true
	})
}

// Bytes is the n bytes that start offset bytes from p.
func Bytes(p unsafe.Pointer, offset, n int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(p, offset)), n)
}
