package simd_test

import "cmp"

func (m model) timesMatrix(x []complex128, transposed bool) []complex128 {
	out, half := make([]complex128, len(x)), (len(x)+1)/2
	for k := range x {
		for j := range x {
			image := len(x) - 1 - j
			entry := complex(*part(m.table, k*half+min(j, image)), 0)
			if k%2 == 1 {
				entry *= complex(float64(cmp.Compare(image, j)), 0)
			}
			if transposed {
				out[j] += entry * x[k]
			} else {
				out[k] += entry * x[j]
			}
		}
	}
	return out
}

func (m model) matrixAlongRow(row int, transposed bool) {
	x := make([]complex128, m.radix)
	for j := range x {
		x[j] = complex(*part(m.src, 2*row*m.srcStride+j), 0)
	}
	for k, y := range m.timesMatrix(x, transposed) {
		*part(m.dst, 2*row*m.dstStride+k) = real(y)
	}
}
