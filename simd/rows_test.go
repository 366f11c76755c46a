package simd_test

import (
	"math/cmplx"

	"github.com/dlfft/dlfft/internal/kernel"
)

// The models of the kernels around contiguous rows.

// splitTwiddled multiplies all but the first of x by a lane of the table's split twiddles.
func (m model) splitTwiddled(x []complex128, lane int) []complex128 {
	for j := 1; j < len(x); j++ {
		x[j] = m.timesSplit(x[j], j-1, lane)
	}
	return x
}

// readSlots reads n elements from whole vectors, of which the last repeats some of the one before.
func (m model) readSlots(first, n int) []complex128 {
	x := make([]complex128, n)
	for i := range x {
		slot := i / m.lanes * m.lanes
		x[i] = m.src[first+slot+i-min(slot, n-m.lanes)]
	}
	return x
}

func (m model) writeSlots(first int, x []complex128) {
	for slot := 0; slot < len(x); slot += m.lanes {
		copy(m.dst[first+slot:], x[min(slot, len(x)-m.lanes):][:m.lanes])
	}
}

// untangleRun writes a vector at a time, in the kernel's order, since with the widest vectors the test's two ends overlap.
func (m model) untangleRun(kind kernel.Kind) {
	for v := range m.radix {
		front, back := make([]complex128, m.lanes), make([]complex128, m.lanes)
		for lane := range m.lanes {
			k := v*m.lanes + lane
			z, image := m.src[k], cmplx.Conj(m.src[m.srcStride+m.lanes-1-k])
			t := (z - image) * m.directed(k)
			if kind == kernel.SplitUntangleRun {
				t = m.timesSplit(z-image, v, lane)
			}
			front[lane], back[m.lanes-1-lane] = image+t, cmplx.Conj(z-t)
		}
		copy(m.dst[v*m.lanes:], front)
		copy(m.dst[m.dstStride-v*m.lanes:], back)
	}
}

func (m model) runOnOddRow(kind kernel.Kind, lane int) {
	r, half := m.radix, max((m.radix+1)/2, m.lanes)
	switch kind {
	case kernel.HalveColumns:
		x := make([]complex128, r)
		for j := range x {
			x[j] = m.src[lane+j*m.srcStride]
		}
		z := dft(x, m.sign)
		for parity, sign := range []complex128{1, -1} {
			for k := range half {
				x[k] = m.timesSplit(z[k]+sign*cmplx.Conj(z[(r-k)%r]), 2*k+parity, lane)
			}
			m.writeSlots((2*lane+parity)*m.dstStride, x[:half])
		}
	case kernel.UnhalveColumns:
		even, odd := m.readSlots(2*lane*m.srcStride, half), m.readSlots((2*lane+1)*m.srcStride, half)
		z := make([]complex128, r)
		for k := range r/2 + 1 {
			a, b := m.timesSplit(even[k], 2*k, lane), m.timesSplit(odd[k], 2*k+1, lane)
			z[(r-k)%r] = cmplx.Conj(a - b)
			z[k] = a + b
		}
		for j, x := range dft(z, m.sign) {
			m.dst[lane+j*m.dstStride] = x
		}
	default:
		if lane == 0 {
			m.fold(kind, half)
		}
	}
}

// fold goes a vector at a time, since the model's half rows differ where a plan's repeat themselves.
func (m model) fold(kind kernel.Kind, half int) {
	for slot := 0; slot < half; slot += m.lanes {
		start := min(slot, half-m.lanes)
		if kind == kernel.Unfold {
			copy(m.dst[start:], m.src[slot:][:m.lanes])
		} else {
			copy(m.dst[slot:], m.src[start:][:m.lanes])
		}
		for lane := range m.lanes {
			image := m.radix - start - lane
			if kind == kernel.Unfold {
				m.dst[image] = cmplx.Conj(m.src[m.srcStride+slot+lane])
			} else {
				m.dst[m.dstStride+slot+lane] = cmplx.Conj(m.src[image])
			}
		}
	}
}

func (m model) runOnChannels(kind kernel.Kind, lane int) {
	for c := range m.lanes {
		switch {
		case kind == kernel.Deinterleave && c < m.radix:
			m.dst[c*m.dstStride+lane] = m.src[lane*m.srcStride+c]
		case kind == kernel.Interleave:
			m.dst[lane*m.dstStride+c] = m.src[c%m.radix*m.srcStride+lane]
		}
	}
	for _, j := range []int{2 * lane, 2*lane + 1} {
		for c := range 2 * m.lanes {
			switch {
			case kind == kernel.DeinterleaveReals && c < m.radix:
				*part(m.dst, 2*c*m.dstStride+j) = *part(m.src, 2*j*m.srcStride+c)
			case kind == kernel.InterleaveReals:
				*part(m.dst, 2*j*m.dstStride+c) = *part(m.src, 2*(c%m.radix)*m.srcStride+j)
			}
		}
	}
}
