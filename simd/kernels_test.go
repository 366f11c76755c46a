package simd_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/simd"
)

// Steps are in elements. They all differ, as do the counts, so a kernel that takes one for another fails.
var (
	loops = [kernel.Depth]kernel.Loop{
		{Count: 2, Src: 3, Dst: 9, Table: 5},
		{Count: 3, Src: -2, Dst: 4, Table: 7},
		{Count: 4, Src: 13, Dst: -6, Table: -1},
	}
	strideSteps = [kernel.Depth]kernel.StrideStep{{Src: 1, Dst: 2}, {Src: -3, Dst: -7}, {Src: 6, Dst: 8}}
)

// A model runs a kernel the slow way, on offsets counted in elements.
type model struct {
	lanes, radix         int
	sign, scale          float64
	src, dst, table      []complex128
	srcStride, dstStride int
	bias                 []complex128
	rows                 []int32 // the table of Pick and Place
	rowsPerElement       int
	tableStays           bool
}

// narrowKind gives the kind that a wide one repeats, and how often. Any other is its own.
func narrowKind(kind kernel.Kind) (narrow kernel.Kind, bodies int) {
	for narrow, wide := range kernel.Widened {
		if wide.Kind == kind {
			return narrow, wide.Bodies
		}
	}
	return kind, 1
}

// nextVector moves on to the next body of a wide kind.
func (m *model) nextVector(narrow kernel.Kind) {
	src, dst := m.lanes, m.lanes
	switch narrow {
	case kernel.Pack:
		src /= 2
	case kernel.Unpack:
		dst /= 2
	case kernel.ToBins:
		dst *= 2
	case kernel.FromBins:
		src *= 2
	}
	m.src, m.dst = m.src[src:], m.dst[dst:]
}

func hasMirrorImages(kind kernel.Kind) bool {
	kind, _ = narrowKind(kind)
	return slices.Contains([]kernel.Kind{
		kernel.Untangle, kernel.UntangleLanes, kernel.Separate, kernel.SeparateLanes, kernel.Combine, kernel.CombineLanes,
		kernel.UntangleRun, kernel.SplitUntangleRun, kernel.Unfold, kernel.Fold,
		kernel.Deal, kernel.Undeal, kernel.CrossToBins, kernel.CrossFromBins,
	}, kind)
}

func (m model) tableStep(depth int) int {
	if m.tableStays {
		return 0
	}
	return loops[depth].Table
}

func (m model) runLoops(kind kernel.Kind) {
	var src, dst, table int
	var loop func(depth int)
	loop = func(depth int) {
		if depth < 0 {
			body := m
			body.src, body.dst, body.table, body.rows = m.src[src:], m.dst[dst:], m.table[table:], m.rows[table*m.rowsPerElement:]
			narrow, bodies := narrowKind(kind)
			for range bodies {
				for lane := range m.lanes {
					body.run(narrow, lane)
				}
				body.nextVector(narrow)
			}
			return
		}
		for range loops[depth].Count {
			loop(depth - 1)
			src, dst, table = src+loops[depth].Src, dst+loops[depth].Dst, table+m.tableStep(depth)
			if hasMirrorImages(kind) {
				m.srcStride, m.dstStride = m.srcStride+strideSteps[depth].Src, m.dstStride+strideSteps[depth].Dst
			}
		}
	}
	loop(kernel.Depth - 1)
}

// nest gives the loops of runLoops in bytes, for elements of that size.
func (m model) nest(kind kernel.Kind, size int) kernel.Nest {
	nest := kernel.Nest{SrcStride: m.srcStride * size, DstStride: m.dstStride * size}
	for depth, l := range loops {
		nest.Loops[depth] = kernel.Loop{Count: l.Count, Src: l.Src * size, Dst: l.Dst * size, Table: m.tableStep(depth) * size}
		if hasMirrorImages(kind) {
			nest.StrideSteps[depth] = kernel.StrideStep{Src: strideSteps[depth].Src * size, Dst: strideSteps[depth].Dst * size}
		}
	}
	return nest
}

// directed gives a table entry as Multiply and Untangle take it: conjugated going back.
func (m model) directed(i int) complex128 { return complex(real(m.table[i]), m.sign*imag(m.table[i])) }

func dft(x []complex128, sign float64) []complex128 {
	out := make([]complex128, len(x))
	for k := range x {
		w, power := cmplx.Rect(1, -sign*2*math.Pi*float64(k)/float64(len(x))), complex(1, 0)
		for _, v := range x {
			out[k], power = out[k]+v*power, power*w
		}
	}
	return out
}

func (m model) run(kind kernel.Kind, lane int) {
	r, scale := m.radix, complex(m.scale, 0)
	read := func(first, stride, n int) []complex128 {
		x := make([]complex128, n)
		for j := range x {
			x[j] = m.src[first+j*stride]
		}
		return x
	}
	multiply := func(x []complex128, first, stride int) []complex128 {
		for j := range x {
			x[j] *= m.table[first+j*stride]
		}
		return x
	}
	write := func(x []complex128, first, stride int, factor complex128) {
		for k, v := range x {
			m.dst[first+k*stride] = v * factor
		}
	}
	x := read(lane, m.srcStride, r)
	if kind == kernel.PaddedScaled || kind == kernel.PaddedDIFTranspose {
		clear(x[r/2:])
	}
	switch kind {
	case kernel.Plain:
		write(dft(x, m.sign), lane, m.dstStride, 1)
	case kernel.Scaled, kernel.PaddedScaled:
		write(dft(x, m.sign), lane, m.dstStride, scale)
	case kernel.DIT:
		multiply(x[1:], 0, 1)
		write(dft(x, m.sign), lane, m.dstStride, 1)
	case kernel.DIF:
		x = dft(x, m.sign)
		multiply(x[1:], 0, 1)
		write(x, lane, m.dstStride, 1)
	case kernel.ScaledDIF:
		x = dft(x, m.sign)
		multiply(x[1:], 0, 1)
		write(x, lane, m.dstStride, scale)
	case kernel.Convolve:
		write(dft(multiply(dft(x, m.sign), 0, 1), -m.sign), lane, m.dstStride, 1)
	case kernel.ConvolveLanes:
		write(dft(multiply(dft(x, m.sign), lane, m.lanes), -m.sign), lane, m.dstStride, 1)
	case kernel.DIFTranspose, kernel.PaddedDIFTranspose:
		m.writeSlots(lane*m.dstStride, m.splitTwiddled(dft(x, m.sign), lane))
	case kernel.TransposeDIT:
		write(dft(m.splitTwiddled(m.readSlots(lane*m.srcStride, r), lane), m.sign), lane, m.dstStride, 1)
	case kernel.DITLanes:
		write(dft(m.splitTwiddled(x, lane), m.sign), lane, m.dstStride, 1)
	case kernel.UntangleRun, kernel.SplitUntangleRun:
		if lane == 0 {
			m.untangleRun(kind)
		}
	case kernel.HalveColumns, kernel.UnhalveColumns, kernel.Unfold, kernel.Fold:
		m.runOnOddRow(kind, lane)
	case kernel.Deinterleave, kernel.DeinterleaveReals, kernel.Interleave, kernel.InterleaveReals:
		m.runOnChannels(kind, lane)
	case kernel.Rows:
		write(dft(read(lane*m.srcStride, 1, r), m.sign), lane*m.dstStride, 1, 1)
	case kernel.ScaledRows:
		write(dft(read(lane*m.srcStride, 1, r), m.sign), lane*m.dstStride, 1, scale)
	case kernel.WholeRow:
		m.wholeRow(lane, func(z complex128, _ int) complex128 { return z })
	case kernel.ScaledWholeRow:
		m.wholeRow(lane, func(z complex128, j int) complex128 {
			factors := m.table[(2*r-2)*m.lanes+j] * scale
			return complex(real(z)*real(factors), imag(z)*imag(factors))
		})
	case kernel.PaddedWholeRow:
		m.src = append(read(0, 1, r*m.lanes/2), make([]complex128, r*m.lanes/2)...)
		m.wholeRow(lane, func(z complex128, _ int) complex128 { return z * scale })
	case kernel.Matrix, kernel.TransposedMatrix:
		write(m.timesMatrix(x, kind == kernel.TransposedMatrix), lane, m.dstStride, 1)
	case kernel.MatrixRows, kernel.TransposedMatrixRows:
		m.matrixAlongRow(2*lane, kind == kernel.TransposedMatrixRows)
		m.matrixAlongRow(2*lane+1, kind == kernel.TransposedMatrixRows)
	case kernel.WholeRealRow:
		if lane == 0 {
			m.wholeRealRow()
		}
	case kernel.Transpose:
		write(read(lane, m.srcStride, m.lanes), lane*m.dstStride, 1, 1)
	case kernel.TwiddleTranspose:
		write(multiply(read(lane, m.srcStride, m.lanes), lane, m.lanes), lane*m.dstStride, 1, 1)
	case kernel.Multiply:
		m.dst[lane] = x[0] * m.directed(0) * scale
	case kernel.MultiplyLanes:
		m.dst[lane] = x[0] * m.directed(lane) * scale
	case kernel.Pick:
		for j := range r {
			m.dst[j*m.dstStride+lane] = m.src[int(m.rows[j])*m.srcStride+lane]
		}
	case kernel.Place:
		for j := range r {
			m.dst[int(m.rows[j])*m.dstStride+lane] = (x[j] + m.bias[lane]) * scale
		}
	case kernel.ToBins, kernel.FromBins, kernel.TransposeReals:
		m.runInReals(kind, 2*lane)
		m.runInReals(kind, 2*lane+1)
	case kernel.Gather, kernel.Scatter, kernel.MirrorGather, kernel.MirrorScatter:
		m.runIndexedStage(kind, lane)
	case kernel.Deal, kernel.Undeal, kernel.CrossToBins, kernel.CrossFromBins:
		if lane == 0 {
			m.runBothWays(kind)
		}
	case kernel.MirrorToBins, kernel.MirrorFromBins:
		if lane == 0 {
			m.runMirrorMap(kind)
		}
	case kernel.RealTaps, kernel.ComplexTaps, kernel.RealLaneTaps, kernel.ComplexLaneTaps:
		m.addTaps(kind, lane)
	case kernel.Negate:
		m.dst[lane] = -x[0]
	case kernel.Reverse:
		m.dst[m.lanes-1-lane] = x[0]
	case kernel.ReverseReals:
		m.dst[m.lanes-1-lane] = complex(imag(x[0]), real(x[0]))
	case kernel.Reflect:
		m.dst[lane] = cmplx.Conj(x[0])
	case kernel.ReflectReversed:
		m.dst[m.lanes-1-lane] = cmplx.Conj(x[0])
	case kernel.Zero:
		m.dst[lane] = 0
	default:
		m.runReal(kind, lane)
	}
}

func (m model) timesSplit(z complex128, entry, lane int) complex128 {
	re, im := m.table[2*entry*m.lanes+lane], m.table[(2*entry+1)*m.lanes+lane]
	return complex(real(z)*real(re)+imag(z)*real(im), imag(z)*imag(re)+real(z)*imag(im))
}

func (m model) wholeRealRow() {
	n, packed := m.radix*m.lanes, m
	packed.dst = make([]complex128, n)
	for lane := range m.lanes {
		packed.wholeRow(lane, func(z complex128, _ int) complex128 { return z * complex(m.scale, 0) })
	}
	m.dst[n/2] = cmplx.Conj(packed.dst[n/2])
	for k, z := range packed.dst[:n/2] {
		image := cmplx.Conj(packed.dst[(n-k)%n])
		t := m.timesSplit(z-image, m.radix-1+k/m.lanes, k%m.lanes)
		m.dst[k], m.dst[n-k] = image+t, cmplx.Conj(z-t)
	}
}

// wholeRow gives the outputs that lie in one lane.
func (m model) wholeRow(lane int, prepare func(z complex128, lane int) complex128) {
	for k := lane; k < m.radix; k += m.lanes {
		along := make([]complex128, m.lanes)
		for j := range along {
			across := make([]complex128, m.radix)
			for i := range across {
				across[i] = prepare(m.src[j+i*m.lanes], j)
			}
			if along[j] = dft(across, m.sign)[k]; k > 0 {
				along[j] = m.timesSplit(along[j], k-1, j)
			}
		}
		for q, z := range dft(along, m.sign) {
			m.dst[k+q*m.radix] = z
		}
	}
}

func part(data []complex128, i int) *float64 { return &(*[2]float64)(unsafe.Pointer(&data[i/2]))[i%2] }

func (m model) runReal(kind kernel.Kind, lane int) {
	mirror, entry := lane, m.directed(0)
	if kind == kernel.UntangleLanes || kind == kernel.SeparateLanes || kind == kernel.CombineLanes {
		mirror, entry = m.lanes-1-lane, m.directed(lane)
	}
	z, image := m.src[lane], cmplx.Conj(m.src[m.srcStride+mirror])
	switch kind {
	case kernel.Pack:
		m.dst[lane] = complex(*part(m.src, lane), *part(m.src, 2*m.srcStride+lane))
	case kernel.Unpack:
		*part(m.dst, lane), *part(m.dst, 2*m.dstStride+lane) = real(z), imag(z)
	case kernel.RealParts:
		m.dst[lane] = complex(real(z), real(image))
	case kernel.Untangle, kernel.UntangleLanes:
		t := (z - image) * entry
		m.dst[lane], m.dst[m.dstStride+mirror] = image+t, cmplx.Conj(z-t)
	case kernel.Separate, kernel.SeparateLanes:
		m.dst[lane], m.dst[m.dstStride+lane] = (z+image)/2, (z-image)/2i
	case kernel.Combine, kernel.CombineLanes:
		partner := m.src[m.srcStride+lane]
		m.dst[lane], m.dst[m.dstStride+mirror] = z+1i*partner, cmplx.Conj(z-1i*partner)
	}
}

func TestEveryKernelMatchesItsDefinition(t *testing.T) {
	for _, level := range simd.Available() {
		t.Run(level.String(), func(t *testing.T) {
			checkKernels[complex64](t, level, 2e-5)
			checkKernels[complex128](t, level, 1e-11)
		})
	}
}

func checkKernels[C complex64 | complex128](t *testing.T, level simd.Level, tolerance float64) {
	const seed, elems, srcStride, dstStride, bodies = 1, 1800, 35, 41, 2 * 3 * 4
	random := rand.New(rand.NewPCG(seed, 0))
	size := int(unsafe.Sizeof(C(0)))
	sealed, err := simd.Kernels(level, size == 16)
	if err != nil {
		t.Fatal(err)
	}
	set := kernel.Open(sealed)
	fill := func() ([]C, []complex128) {
		narrow, wide := make([]C, elems), make([]complex128, elems)
		for i := range narrow {
			narrow[i] = C(complex(random.Float64()-0.5, random.Float64()-0.5))
			wide[i] = complex128(narrow[i])
		}
		return narrow, wide
	}
	src, wideSrc := fill()
	table, wideTable := fill()
	dirt, wideDirt := fill()
	rows := make([]int32, elems)
	for i := range rows {
		rows[i] = int32(5 * i % 37) // neighbours differ, so no kernel writes a row twice
	}
	for _, k := range set.Kernels {
		if k.Kind == kernel.Burn || kernel.Elementwise(k.Kind, size == 16) != nil {
			continue // only the speed of the one is used, and the others have twins
		}
		for direction, sign := range []float64{1, -1} {
			got := slices.Clone(dirt)
			m := model{
				lanes: set.Lanes, radix: k.Radix, sign: sign, scale: 0.75,
				src: wideSrc, dst: slices.Clone(wideDirt), table: wideTable, srcStride: srcStride, dstStride: dstStride,
				bias: wideDirt, rows: rows, rowsPerElement: size / int(unsafe.Sizeof(rows[0])),
			}
			entries, constants := unsafe.Pointer(&table[0]), set.Constants[direction]
			if places := placesOf(k); places > 0 {
				// Rows and factors share one table, so all bodies take the same.
				mixed := slices.Clone(table)
				copy(unsafe.Slice((*int32)(unsafe.Pointer(&mixed[0])), places), rows)
				entries, m.tableStays = unsafe.Pointer(&mixed[0]), true
			}
			m.runLoops(k.Kind)
			if k.Kind == kernel.Pick || k.Kind == kernel.Place {
				entries, constants = unsafe.Pointer(&m.rows[0]), unsafe.Pointer(&dirt[0])
			}
			nest := m.nest(k.Kind, size)
			nest.SrcAhead, nest.DstAhead = direction*64, direction*64
			nest.StreamShare = direction * 128
			// No memory is there. The bodies' shares come to twelve bursts, and a run of 320 bytes takes two.
			before := [3]kernel.Stream{{Next: 64, End: 65, Also: 1}, {Next: 64, End: 64 + 320, More: 9, Run: 320, Stride: 1024, Also: 1}, {Next: 64, End: 1 << 20, Near: 1}}
			streams := before
			k.Run(unsafe.Pointer(&got[0]), unsafe.Pointer(&src[0]), entries, constants, &nest, m.scale, &streams[0])
			want := before
			if direction == 1 && (level == simd.AVX2 || level == simd.AVX512) {
				want[0].Next += kernel.BurstBytes // it ends within that
				want[1].Next, want[1].End, want[1].More = 64+5*1024+2*kernel.BurstBytes, 64+5*1024+320, 4
				want[2].Next += bodies * 128
			}
			if streams != want {
				t.Errorf("%v, kind %d, radix %d: a share of %d leaves the streams at %+v", sealed, k.Kind, k.Radix, nest.StreamShare, streams)
			}
			for i, want := range m.dst {
				if d := complex128(got[i]) - want; !(math.Abs(real(d))+math.Abs(imag(d)) <= tolerance) {
					t.Errorf("seed %d, %v, kind %d, radix %d, sign %v: element %d is %v, want %v", seed, sealed, k.Kind, k.Radix, sign, i, got[i], want)
					break
				}
			}
		}
	}
}
