package simd_test

// The models of the kernels around a cosine or sine transform.

import (
	"math/cmplx"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
)

// placesOf counts the int32s with which a kernel's table starts, where factors follow them.
func placesOf(k kernel.Kernel) int {
	k.Kind, _ = narrowKind(k.Kind)
	return map[kernel.Kind]int{
		kernel.ToBins: 3 * k.Radix, kernel.FromBins: 3 * k.Radix,
		kernel.Gather: 2 * k.Radix, kernel.Scatter: 2 * k.Radix, kernel.MirrorGather: 4 * k.Radix, kernel.MirrorScatter: 4 * k.Radix,
		kernel.MirrorToBins: 6, kernel.MirrorFromBins: 6,
	}[k.Kind]
}

// runInReals takes one of twice as many lanes.
func (m model) runInReals(kind kernel.Kind, lane int) {
	if kind == kernel.TransposeReals {
		for j := range 2 * m.lanes {
			*part(m.dst, 2*lane*m.dstStride+j) = *part(m.src, 2*j*m.srcStride+lane)
		}
		return
	}
	bins, chunk := m.radix, min(4/m.rowsPerElement, m.lanes) // lanes in 128 bits
	inBin := lane/chunk%2*m.lanes + lane/chunk/2*chunk + lane%chunk
	factor := func(bin, row int) complex128 { return m.table[4*bins/m.rowsPerElement+2*bins*bin+row] }
	for bin := 0; bin < bins && kind == kernel.ToBins; bin++ {
		var sum complex128
		for row := range 2 * bins {
			sum += complex(*part(m.src, 2*int(m.rows[row])*m.srcStride+lane), 0) * factor(bin, row)
		}
		m.dst[int(m.rows[2*bins+bin])*m.dstStride+inBin] = sum
	}
	for row := 0; row < 2*bins && kind == kernel.FromBins; row++ {
		var sum complex128
		for bin := range bins {
			sum += m.src[int(m.rows[2*bins+bin])*m.srcStride+inBin] * cmplx.Conj(factor(bin, row))
		}
		*part(m.dst, 2*int(m.rows[row])*m.dstStride+lane) = real(sum)
	}
}

func (m model) runIndexedStage(kind kernel.Kind, lane int) {
	rows, mirrors := m.radix, kind == kernel.MirrorGather || kind == kernel.MirrorScatter
	if mirrors {
		rows *= 2
	}
	entries, z := m.table[(2*rows+3)/4*4/m.rowsPerElement:], make([]complex128, rows)
	for j := range z {
		z[j] = m.src[int(m.rows[j])*m.srcStride+lane]
	}
	gathers := kind == kernel.Gather || kind == kernel.MirrorGather
	weigh := func() {
		before := slices.Clone(z)
		for j, f := range entries[:rows] {
			switch image := rows - 1 - j; {
			case mirrors && gathers:
				z[j] = f*before[j] + cmplx.Conj(entries[image])*before[image]
			case mirrors:
				z[j] = f*before[j] + cmplx.Conj(f)*before[image]
			case rows == 1:
				z[j] *= f
			default:
				z[j] *= complex(real(f), 0)
			}
		}
	}
	if gathers {
		weigh()
	}
	for j := range z {
		if !gathers && j%m.radix != 0 {
			z[j] *= entries[rows+j]
		}
	}
	if z = append(dft(z[:m.radix], m.sign), dft(z[m.radix:], m.sign)...); !gathers {
		weigh()
	}
	for k, x := range z {
		m.dst[int(m.rows[rows+k])*m.dstStride+lane] = x
	}
}

// runBothWays takes a rising row and a falling one.
func (m model) runBothWays(kind kernel.Kind) {
	width := 2 * m.lanes
	from := func(row, i int) float64 { return *part(m.src, 2*row*m.srcStride+i) }
	to := func(row, i int) *float64 { return part(m.dst, 2*row*m.dstStride+i) }
	factor := func(vector, i int) float64 { return *part(m.table, vector*width+i) }
	dealt := m.table[0]
	for i := range width {
		back := width - 1 - i
		switch kind {
		case kernel.Deal:
			*to(0, i), *to(1, back) = from(0, m.radix*i)*real(dealt), from(0, m.radix*i+m.radix-1)*imag(dealt)
		case kernel.Undeal:
			*to(0, 2*i), *to(0, 2*i+1) = from(0, i)*real(dealt), from(1, back)*imag(dealt)
		case kernel.CrossToBins:
			z := [2]float64{from(0, i&^1), from(1, back|1)}
			*to(0, i) = z[i%2]*factor(0, i) + z[1-i%2]*factor(1, i)
		case kernel.CrossFromBins:
			row, at := i%2, [2]int{i, back | 1}[i%2]
			*to(0, i) = from(row, at)*factor(0, i) + from(row, at^1)*factor(1, i)
		}
	}
}

func (m model) runMirrorMap(kind kernel.Kind) {
	width := 2 * m.lanes
	from := func(run, i int) float64 { return *part(m.src, 2*int(m.rows[run])*m.srcStride+i) }
	to := func(run, i int) *float64 { return part(m.dst, 2*int(m.rows[run])*m.dstStride+i) }
	factor := func(vector, i int) float64 { return *part(m.table, 2*max(8/m.rowsPerElement, m.lanes)+vector*width+i) }
	for i := range width {
		back := width - 1 - i
		results := [4][2]int{{0, i}, {1, i}, {2, back}, {3, back}}
		terms := [4][2]int{{4, 2 * i}, {4, 2*i + 1}, {5, 2 * back}, {5, 2*back + 1}}
		if kind == kernel.MirrorToBins {
			results, terms = terms, results
		}
		for out, result := range results {
			*to(result[0], result[1]) = 0
			for in, term := range terms {
				*to(result[0], result[1]) += from(term[0], term[1]) * factor(4*out+in, i)
			}
		}
	}
}
