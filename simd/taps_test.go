package simd_test

import "github.com/dlfft/dlfft/internal/kernel"

func (m model) addTaps(kind kernel.Kind, lane int) {
	vectors := 1
	if kind == kernel.RealTaps || kind == kernel.ComplexTaps {
		vectors = kernel.TapVectors
	}
	for i := lane; i < vectors*m.lanes; i += m.lanes {
		for j := range m.radix {
			x := m.src[j*m.srcStride+i]
			switch kind {
			case kernel.RealTaps:
				m.dst[i] += x * complex(*part(m.table, j), 0)
			case kernel.ComplexTaps:
				m.dst[i] += x * m.directed(j)
			case kernel.RealLaneTaps:
				taps := m.table[j*m.dstStride+i]
				m.dst[i] += complex(real(x)*real(taps), imag(x)*imag(taps))
			default:
				m.dst[i] += x * m.directed(j*m.dstStride+i)
			}
		}
	}
}
