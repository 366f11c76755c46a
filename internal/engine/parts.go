package engine

// Moving complex numbers between an interleaved row and a row of each part.

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
)

// Pack fills the start of a row of n numbers from their parts, and says how many its whole vectors held.
func (l Lease) Pack(k *kernel.Set, row, re, im unsafe.Pointer, n int) int {
	l.held.nest = kernel.Nest{SrcStride: int(uintptr(im) - uintptr(re))}
	return l.inVectors(k, kernel.Pack, row, re, over(n, k.ElemBytes/2, k.ElemBytes, 0))
}

// Unpack is the reverse of [Lease.Pack].
func (l Lease) Unpack(k *kernel.Set, row, re, im unsafe.Pointer, n int) int {
	l.held.nest = kernel.Nest{DstStride: int(uintptr(im) - uintptr(re))}
	return l.inVectors(k, kernel.Unpack, re, row, over(n, k.ElemBytes, k.ElemBytes/2, 0))
}

func (l Lease) inVectors(k *kernel.Set, kind kernel.Kind, dst, src unsafe.Pointer, row axis) (done int) {
	if k.Lanes == 1 { // Go code may not step from one allocation into another
		return 0
	}
	vectors, nest := row.Every(k.Lanes, row.Len/k.Lanes), &l.held.nest
	for perCall := maxCallBytes / k.VectorBytes(); done < vectors.Len; done += perCall {
		nest.Loops = [...]kernel.Loop{{Count: min(perCall, vectors.Len-done), Src: vectors.Src, Dst: vectors.Dst}, {Count: 1}, {Count: 1}}
		k.Find(kind, 1).Run(unsafe.Add(dst, done*vectors.Dst), unsafe.Add(src, done*vectors.Src), nil, k.Constants[0], nest, 1, nil)
	}
	return vectors.Len * k.Lanes
}
