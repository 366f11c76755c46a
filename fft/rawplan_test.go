package fft_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/rawplan"
	"github.com/dlfft/dlfft/internal/reference"
	"github.com/dlfft/dlfft/internal/tuning"
	planner "github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

var (
	rawReal    = dlpack.DTypeOf[float64]()
	rawComplex = dlpack.DTypeOf[complex128]()
)

// A rawArray is a random strided array, somewhere in a slice of reals.
type rawArray struct {
	shape, strides []int
	offsets        []int // of each real part, in row-major order
	origin, imag   int   // the offset of element 0, and from a real part to its imaginary one, or 0
	span           int
}

func randomRawArray(random *rand.Rand, shape []int, isComplex, split bool) rawArray {
	a, unit := rawArray{shape: shape, strides: make([]int, len(shape)), offsets: []int{0}}, 1
	if isComplex && !split {
		a.imag, unit = 1, 2
	}
	order, isPlain := random.Perm(len(shape)), random.IntN(2) == 0
	if isPlain {
		slices.SortFunc(order, func(a, b int) int { return b - a })
	}
	stride := 1
	for _, i := range order {
		if a.strides[i] = stride; !isPlain && random.IntN(4) == 0 {
			a.strides[i], a.origin = -stride, a.origin+stride*(shape[i]-1)*unit
		}
		if stride *= shape[i]; !isPlain {
			stride += random.IntN(2)
		}
	}
	for i, n := range shape {
		var grown []int
		for _, offset := range a.offsets {
			for j := range n {
				grown = append(grown, offset+j*a.strides[i]*unit)
			}
		}
		a.offsets = grown
	}
	if a.span = stride * unit; isComplex && split {
		a.imag, a.span = a.span+1, 2*a.span+1
	}
	return a
}

func (a rawArray) at(memory []float64, start int) rawplan.Array {
	array := rawplan.Array{Real: unsafe.Pointer(&memory[start])}
	if a.imag > 1 {
		array.Imag = unsafe.Pointer(&memory[start+a.imag])
	}
	return array
}

// take reads the elements, and zeroes them.
func (a rawArray) take(memory []float64, start int) (values []complex128) {
	for _, offset := range a.offsets {
		re, im := &memory[start+offset], new(0.0)
		if a.imag > 0 {
			im = &memory[start+offset+a.imag]
		}
		values, *re, *im = append(values, complex(*re, *im)), 0, 0
	}
	return values
}

// rawReference transforms the last axes, as the default norm scales.
func rawReference(l rawplan.Layout, x []complex128, shape []int) (want []complex128, divisor float64) {
	p := problem{shape: shape}
	for i := range l.Item {
		p.axes = append(p.axes, len(l.Batch)+i)
	}
	switch {
	case len(l.Item) == 0:
		for i := range x {
			if l.Dst == rawReal {
				x[i] = complex(real(x[i]), 0)
			}
		}
		return x, 1
	case l.Src == rawReal && l.Dst == rawReal:
		return reference.Separable(x, shape, p.axes, func(line []complex128) (bins []complex128) {
			var reals []float64
			for _, z := range line {
				reals = append(reals, real(z))
			}
			for _, bin := range reference.Trigonometric(reals, false, 2) {
				bins = append(bins, complex(bin, 0))
			}
			return bins
		}), 1
	case l.Src == rawReal:
		return reference.ForwardReal(x, shape, p.axes), 1
	case l.Dst == rawReal:
		return reference.InverseReal(x, shape, p.axes), p.points()
	case l.Inverse:
		return reference.Inverse(x, shape, p.axes), p.points()
	}
	return reference.Forward(x, shape, p.axes), 1
}

func TestRawPlansTakeAnyStridesAndAnyOverlap(t *testing.T) {
	random := newRandom(t)
	for round := range repeats(60, 200) {
		types := [...]dlpack.DType{rawReal, rawComplex}
		l := rawplan.Layout{Dst: types[round%2], Src: types[round/2%2], InPlace: random.IntN(2) == 0}
		l.Split, l.Inverse = round%4 > 0 && random.IntN(2) == 0, round%8 == 3
		batch, rank := random.IntN(3), random.IntN(3)
		shape := make([]int, batch+rank)
		for i := range shape {
			shape[i] = 1 + random.IntN(12)
		}
		if batch > 0 && round%11 == 0 { // several chunks, and a short last one
			shape[0] = 20000/count(shape[1:]) + random.IntN(5)
		}
		if rank == 2 && round%7 == 0 { // items that outgrow the first-level cache, and some the second
			shape = shape[batch:]
			batch = 0
			shape[0], shape[1] = 64<<random.IntN(3), 60+random.IntN(140)
		}
		dstShape, srcShape := slices.Clone(shape), slices.Clone(shape)
		if rank > 0 && l.Dst != l.Src {
			spectrum := srcShape
			if l.Dst == rawComplex {
				spectrum = dstShape
			}
			spectrum[len(shape)-1] = shape[len(shape)-1]/2 + 1
		}
		dst, src := randomRawArray(random, dstShape, l.Dst == rawComplex, l.Split), randomRawArray(random, srcShape, l.Src == rawComplex, l.Split)
		for i, n := range shape {
			a := planner.Axis{Len: n, Dst: dst.strides[i], Src: src.strides[i]}
			if i < batch {
				l.Batch = append(l.Batch, a)
			} else if l.Item = append(l.Item, a); round%4 == 0 {
				l.Kinds = append(l.Kinds, int(fft.DCT2))
			}
		}
		plan, err := rawplan.New(l, []fft.Option{fft.WithWorkers(1 + round%3/2)})
		must(t, err)

		room := dst.span + src.span + 1
		for _, shift := range []int{0, 1, room} {
			memory := make([]float64, 4*room)
			for i := range memory {
				memory[i] = random.NormFloat64()
			}
			before, from, to := slices.Clone(memory), room, room+shift
			want, divisor := rawReference(l, src.take(slices.Clone(memory), from), shape)
			must(t, plan.Run(dst.at(memory, to), src.at(memory, from)))
			if e := reference.RelativeError(dst.take(memory, to), want, divisor); !(e < 2e-15) {
				t.Fatalf("%+v, with the destination %d further on: the error is %g\n%v", l, shift, e, plan)
			}
			if dst.take(before, to); shift == 0 {
				src.take(before, from)
				src.take(memory, from)
			}
			if !slices.Equal(memory, before) {
				t.Fatalf("%+v, with the destination %d further on: other memory has changed\n%v", l, shift, plan)
			}
		}
	}
}

func TestRawPlansAreMadeForExactlyTheDistinctDestinations(t *testing.T) {
	random := newRandom(t)
	for range repeats(200, 2000) {
		l, offsets := rawplan.Layout{Dst: rawReal, Src: rawReal}, []int{0}
		for range 1 + random.IntN(3) {
			a := planner.Axis{Len: 1 + random.IntN(4), Dst: random.IntN(19) - 9}
			for k := range len(offsets) * (a.Len - 1) {
				offsets = append(offsets, offsets[k]+a.Dst)
			}
			l.Batch = append(l.Batch, a)
		}
		isDistinct := len(slices.Compact(slices.Sorted(slices.Values(offsets)))) == len(offsets)
		if _, err := rawplan.New(l, []fft.Option(nil)); isDistinct && err != nil || !isDistinct && !errors.Is(err, fft.ErrOverlap) {
			t.Fatalf("%v: got error %v", l.Batch, err)
		}
	}
}

func TestRawPlansCopyOnlyWhatTheyMust(t *testing.T) {
	plane := func(dstPitch, srcPitch int) []planner.Axis {
		return []planner.Axis{{Len: 6, Dst: dstPitch, Src: srcPitch}, {Len: 8, Dst: 1, Src: 1}}
	}
	for _, c := range []struct {
		rawplan.Layout
		copies bool
	}{
		{rawplan.Layout{Dst: rawComplex, Src: rawComplex, Item: plane(8, 9)}, false},
		{rawplan.Layout{Dst: rawComplex, Src: rawComplex, Item: plane(9, 9), InPlace: true}, false},
		{rawplan.Layout{Dst: rawComplex, Src: rawReal, Item: plane(5, 10), InPlace: true}, false},
		{rawplan.Layout{Dst: rawReal, Src: rawComplex, Item: plane(10, 5), InPlace: true}, false},
		{rawplan.Layout{Dst: rawReal, Src: rawComplex, Item: plane(8, 5)}, false},
		{rawplan.Layout{Dst: rawComplex, Src: rawComplex, Item: plane(8, 9), InPlace: true}, true},
		{rawplan.Layout{Dst: rawComplex, Src: rawReal, Item: plane(5, 8), InPlace: true}, true},
		{rawplan.Layout{Dst: rawComplex, Src: rawComplex, Item: plane(8, 8)[1:], Batch: plane(8, 8)[:1], Split: true}, false},
		{rawplan.Layout{Dst: rawComplex, Src: rawComplex, Item: plane(8, 8), Split: true, InPlace: true}, false},
		{rawplan.Layout{Dst: rawReal, Src: rawComplex, Item: plane(8, 5), Split: true}, false},
	} {
		plan, err := rawplan.New(c.Layout, []fft.Option{fft.WithSIMD(simd.Portable)}) // which has no ragged vectors to copy
		must(t, err)
		if strings.HasSuffix(plan.String(), "→ dst: copy") != c.copies {
			t.Errorf("%+v runs\n%v", c.Layout, plan)
		}
		memory := make([]float64, 512)
		dst, src := rawplan.Array{Real: unsafe.Pointer(&memory[256])}, rawplan.Array{Real: unsafe.Pointer(&memory[0])}
		if c.Split {
			src.Imag = unsafe.Pointer(&memory[128])
		}
		if c.Split && c.Dst == rawComplex {
			dst.Imag = unsafe.Pointer(&memory[384])
		}
		if c.InPlace {
			dst = src
		}
		before := fft.InspectCache()
		if n := testing.AllocsPerRun(3, func() { must(t, plan.Run(dst, src)) }); n > 0 || fft.InspectCache() != before {
			t.Errorf("%+v: a run plans, or allocates %v times", c.Layout, n)
		}
	}
}

// Arrays that lie otherwise than their layout said have recipes of their own, which must give the same values.
func TestRawPlansTakeArraysThatAreMisalignedOrUnexpectedlySplit(t *testing.T) {
	const rows, n, reals = 5, 24, 2 * 5 * 24
	random := newRandom(t)
	x := make([]float64, reals)
	for i := range x {
		x[i] = random.NormFloat64()
	}
	// spread puts each part at every other place of its own half of some bytes, or both in the first half.
	spread := func(values []float64, offset int, isSplit bool) (a rawplan.Array, read func() []float64) {
		memory := make([]byte, 16*reals+offset)[offset:]
		place := func(i int) []byte {
			if isSplit && i%2 == 1 {
				return memory[8*(reals+i-1):]
			}
			return memory[8*i:]
		}
		for i, value := range values {
			binary.NativeEndian.PutUint64(place(i), math.Float64bits(value))
		}
		return rawplan.Array{Real: unsafe.Pointer(&place(0)[0]), Imag: unsafe.Pointer(&place(1)[0])}, func() (now []float64) {
			for i := range reals {
				now = append(now, math.Float64frombits(binary.NativeEndian.Uint64(place(i))))
			}
			return now
		}
	}
	l := rawplan.Layout{Dst: rawComplex, Src: rawComplex, Inverse: true}
	l.Item = []planner.Axis{{Len: n, Dst: 1, Src: 1}}
	l.Batch = []planner.Axis{{Len: rows, Dst: n, Src: n}}
	plan, err := rawplan.New(l, []fft.Option(nil))
	must(t, err)
	asComplex := func(parts []float64) []complex128 {
		return unsafe.Slice((*complex128)(unsafe.Pointer(&parts[0])), len(parts)/2)
	}
	want, divisor := rawReference(l, asComplex(x), []int{rows, n})
	for way := range 16 {
		dst, result := spread(nil, way&1*3, way&2 != 0)
		src, source := spread(x, way&4/4, way&8 != 0)
		must(t, plan.Run(dst, src))
		e := reference.RelativeError(asComplex(result()), want, divisor)
		if !(e < 2e-15) || !slices.Equal(source(), x) {
			t.Errorf("way %04b: the error is %g, or the source has changed", way, e)
		}
	}
}

func TestRawPlansCopyBetweenAnyOrders(t *testing.T) {
	random := newRandom(t)
	lengths := []int{1, 2, 2, 3, 4, 7, 8, 16, 21, 67, 150}
	for round := range repeats(100, 400) {
		shape := make([]int, 2+random.IntN(3))
		for count(shape) == 0 || count(shape) > 50000 {
			for i := range shape {
				shape[i] = lengths[random.IntN(len(lengths))]
			}
		}
		dtypes := []dlpack.DType{dlpack.DTypeOf[float32](), dlpack.DTypeOf[complex64](), rawReal, rawComplex}
		l := rawplan.Layout{Dst: dtypes[round%4], Src: dtypes[round%4]}
		dst, src := randomRawArray(random, shape, false, false), randomRawArray(random, shape, false, false)
		for i, n := range shape {
			l.Batch = append(l.Batch, planner.Axis{Len: n, Dst: dst.strides[i], Src: src.strides[i]})
		}
		levels := simd.Available()
		plan, err := rawplan.New(l, []fft.Option{fft.WithSIMD(levels[round/4%len(levels)]), fft.WithWorkers(2)})
		must(t, err)

		words := int(l.Dst.Bits / 32)
		from, got, want := make([]uint32, words*src.span), make([]uint32, words*dst.span), make([]uint32, words*dst.span)
		for i := range from {
			from[i] = uint32(i + 1)
		}
		for i, offset := range dst.offsets {
			copy(want[words*(dst.origin+offset):][:words], from[words*(src.origin+src.offsets[i]):])
		}
		must(t, plan.Run(rawplan.Array{Real: unsafe.Pointer(&got[words*dst.origin])}, rawplan.Array{Real: unsafe.Pointer(&from[words*src.origin])}))
		if !slices.Equal(got, want) {
			t.Fatalf("%+v is copied wrongly by\n%v", l, plan)
		}
	}
}

func TestRawPlansOnSplitArraysGoInChunksAndCanBeMeasured(t *testing.T) {
	t.Cleanup(tuning.ForgetMeasurements)
	const budget = 20 * time.Millisecond
	for _, dst := range []dlpack.DType{rawComplex, rawReal} {
		l := rawplan.Layout{Dst: dst, Src: rawComplex, Split: true, IfMeasured: true}
		l.Item = []planner.Axis{{Len: 64, Dst: 1, Src: 1}}
		l.Batch = []planner.Axis{{Len: 1000, Dst: 64, Src: 64}}
		options := []fft.Option{fft.WithMeasuring(budget)}
		if _, err := rawplan.New(l, options); !errors.Is(err, fft.ErrOption) {
			t.Errorf("to %v: before measuring, the error is %v", dst, err)
		}
		for _, l.IfMeasured = range []bool{false, true} {
			plan, err := rawplan.New(l, options)
			must(t, err)
			if !strings.Contains(plan.String(), "for 1000, ") {
				t.Errorf("to %v: the recipe is\n%v", dst, plan)
			}
		}
	}
}

func TestRawPlansRunOnManyGoroutines(t *testing.T) {
	const n = 360
	l := rawplan.Layout{Dst: rawComplex, Src: rawComplex, Item: []planner.Axis{{Len: n, Dst: 2, Src: 1}}, InPlace: true}
	plan, err := rawplan.New(l, []fft.Option(nil))
	must(t, err)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			data := make([]complex128, 2*n)
			array := rawplan.Array{Real: unsafe.Pointer(&data[0])}
			for range repeats(20, 500) {
				clear(data)
				data[0] = complex(float64(i), 1)
				if err := plan.Run(array, array); err != nil || fmt.Sprintf("%.9f", data[2*n-2]) != fmt.Sprintf("%.9f", complex(float64(i), 1)) {
					t.Errorf("goroutine %d got %v and error %v", i, data[2*n-2], err)
					return
				}
			}
		})
	}
	group.Wait()
}
