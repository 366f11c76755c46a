package simd

import "unsafe"

// The portable kernels reach memory through these, at byte offsets that the engine has checked.

type float interface{ float32 | float64 }

func load[F float](p unsafe.Pointer, offset int) (re, im F) {
	z := (*[2]F)(unsafe.Add(p, offset))
	return z[0], z[1]
}

func store[F float](p unsafe.Pointer, offset int, re, im F) {
	z := (*[2]F)(unsafe.Add(p, offset))
	z[0], z[1] = re, im
}

func component[F float](p unsafe.Pointer, offset, i int) F {
	return *(*F)(unsafe.Add(p, offset+i*int(unsafe.Sizeof(F(0)))))
}

func index(p unsafe.Pointer, offset int) int { return int(*(*int32)(unsafe.Add(p, offset))) }
