package fft_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/guard"
	"github.com/dlfft/dlfft/internal/reference"
)

// This file checks any operation on any views. All buffers are slices of the real
// type F, in which a complex element takes two places.

// part is the real type of a precision.
type part interface{ float32 | float64 }

// operand is the shape and kind of an operation's source or destination.
type operand struct {
	shape []int
	parts int // of one element: 1 if it is real, 2 if complex
}

func (o operand) size() int { return count(o.shape) * o.parts }

// operation is a call on a batch, whose first axis counts the items.
type operation[F part] struct {
	name     string
	dst, src operand
	halved   int // the axis along which a real transform's sides differ
	bound    float64
	// want gives the exact result, times divisor.
	want      func(x []complex128) []complex128
	divisor   float64
	onTensors func(opts ...fft.Option) func(dst, src *dlpack.Tensor) error
	onSlices  func(opts ...fft.Option) func(dst, src []F) error // nil if there is no such form
}

func (o operation[F]) String() string { return o.name }

// runsInPlace is false for a bank.
func (o operation[F]) runsInPlace() bool { return len(o.dst.shape) == len(o.src.shape) }

func recast[To, From dlpack.Element](x []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*sizeOf[From]()/sizeOf[To]())
}

// recastCall makes a call on typed slices take buffers.
func recastCall[F part, D, S dlpack.Element](call func(dst []D, src []S) error) func(dst, src []F) error {
	return func(dst, src []F) error { return call(recast[D](dst), recast[S](src)) }
}

func randomParts[F part](random *rand.Rand, n int) []F {
	x := make([]F, n)
	for i := range x {
		x[i] = F(random.NormFloat64())
	}
	return x
}

func joinParts[F part](x []F, parts int) []complex128 {
	values := make([]complex128, len(x)/parts)
	for i := range values {
		if values[i] = complex(float64(x[i*parts]), 0); parts == 2 {
			values[i] += complex(0, float64(x[2*i+1]))
		}
	}
	return values
}

func denseLayout(shape []int) layout {
	strides := make([]int, len(shape))
	for i := range shape {
		strides[i] = count(shape[i+1:])
	}
	return layout{strides: strides}
}

// places lists where the parts of an operand's elements are in a buffer.
func (o operand) places(l layout) []int {
	places := make([]int, 0, o.size())
	for _, position := range l.positions(o.shape) {
		for k := range o.parts {
			places = append(places, position*o.parts+k)
		}
	}
	return places
}

func tensorOver[F part](t *testing.T, buffer []F, o operand, l layout) *dlpack.Tensor {
	t.Helper()
	switch {
	case o.parts == 1:
		return strided(t, buffer, l.offset, o.shape, l.strides)
	case sizeOf[F]() == 4:
		return strided(t, recast[complex64](buffer), l.offset, o.shape, l.strides)
	}
	return strided(t, recast[complex128](buffer), l.offset, o.shape, l.strides)
}

// placement says where an operation's sides are, each in a buffer that it spans.
type placement struct {
	dst, src layout
	inPlace  bool // they share the buffer
	workers  int
}

func (o operation[F]) apart() placement {
	return placement{dst: denseLayout(o.dst.shape), src: denseLayout(o.src.shape), workers: 2}
}

// wider is the side whose layout decides that of an in-place call.
func (o operation[F]) wider() operand {
	if o.src.parts > o.dst.parts {
		return o.src
	}
	return o.dst
}

// inPlaceAt puts the wider side at l. A real transform's halved axis must have stride 1 there.
func (o operation[F]) inPlaceAt(l layout) placement {
	p := placement{dst: l, src: l, inPlace: true, workers: 2}
	reals := layout{2 * l.offset, slices.Clone(l.strides)}
	for axis := range reals.strides {
		if axis != o.halved {
			reals.strides[axis] *= 2
		}
	}
	if o.src.parts < o.dst.parts {
		p.src = reals
	} else if o.dst.parts < o.src.parts {
		p.dst = reals
	}
	return p
}

func (o operation[F]) randomPlacement(random *rand.Rand) placement {
	p := placement{dst: randomLayout(random, o.dst.shape, false), src: randomLayout(random, o.src.shape, true)}
	if o.runsInPlace() && random.IntN(3) == 0 {
		l, shape := p.dst, o.wider().shape
		if o.dst.parts != o.src.parts {
			// Lay out whole rows, some with room to spare.
			rows, pitch := slices.Clone(shape), shape[o.halved]+random.IntN(3)
			rows[o.halved] = 1
			strides := randomLayout(random, rows, false).strides
			for axis := range strides {
				strides[axis] *= pitch
			}
			strides[o.halved] = 1
			l = spanning(shape, strides...)
		}
		p = o.inPlaceAt(l)
	}
	p.workers = 1 + random.IntN(4)
	return p
}

// shiftedBuffers start the given number of parts past a cache line.
func shiftedBuffers[F part](shift int) func(n int) []F {
	return func(n int) []F {
		return recast[F](misaligned[complex128](n*sizeOf[F]()/16+8, 0))[shift%8:][:n:n]
	}
}

// check runs the operation at every level, after a call that leaves NaNs in the
// scratch. The source and all gaps must keep their values.
func (o operation[F]) check(t *testing.T, random *rand.Rand, p placement, allocate func(n int) []F) {
	t.Helper()
	to, from := o.dst.places(p.dst), o.src.places(p.src)
	dstSize, srcSize, written := slices.Max(to)+1, slices.Max(from)+1, to
	if p.inPlace {
		dstSize, written = max(dstSize, srcSize), slices.Concat(to, from)
	}
	dstBuffer, dstBefore := allocate(dstSize), randomParts[F](random, dstSize)
	srcBuffer, srcBefore := dstBuffer, dstBefore
	if !p.inPlace {
		srcBuffer, srcBefore = allocate(srcSize), randomParts[F](random, srcSize)
	}
	dst, src := tensorOver(t, dstBuffer, o.dst, p.dst), tensorOver(t, srcBuffer, o.src, p.src)
	want := o.want(joinParts(gather(srcBefore, from), o.src.parts))

	for _, level := range testedLevels() {
		call := o.onTensors(fft.WithSIMD(level), fft.WithWorkers(p.workers))
		for _, input := range [][]F{notNumbers[F](len(srcBuffer)), srcBefore} {
			copy(dstBuffer, dstBefore)
			copy(srcBuffer, input)
			if err := call(dst, src); err != nil {
				t.Fatalf("%v, %+v, %v: %v", o, p, level, err)
			}
		}
		miss := reference.RelativeError(joinParts(gather(dstBuffer, to), o.dst.parts), want, o.divisor)
		if miss > o.bound {
			t.Errorf("%v, %+v, %v: error %.3g is above %g", o, p, level, miss, o.bound)
		}
		scatter(dstBuffer, written, gather(dstBefore, written))
		if !sameBits(dstBuffer, dstBefore) || !sameBits(srcBuffer, srcBefore) {
			t.Errorf("%v, %+v, %v: memory outside the destination changed", o, p, level)
		}
	}
}

func notNumbers[F part](n int) []F {
	var zero F
	return slices.Repeat([]F{zero / zero}, n)
}

// checkDense checks row-major tensors, apart and in place, and slices. It returns the worst error.
func (o operation[F]) checkDense(t *testing.T, random *rand.Rand) (worst float64) {
	t.Helper()
	// The reference is the slow part, so all forms share one input.
	x := randomParts[F](random, o.src.size())
	want := o.want(joinParts(x, o.src.parts))
	for _, level := range testedLevels() {
		for name, call := range o.forms(t, fft.WithSIMD(level)) {
			call(notNumbers[F](len(x)), 0)
			miss := reference.RelativeError(joinParts(call(x, 0), o.dst.parts), want, o.divisor)
			if worst = max(worst, miss); miss > o.bound {
				t.Errorf("%v, %s, %v: error %.3g is above %g", o, name, level, miss, o.bound)
			}
		}
	}
	return worst
}

// form gives the result for a row-major source, computed in buffers that start shift parts past a cache line.
type form[F part] func(x []F, shift int) []F

// forms lists the ways to run the operation on dense data.
func (o operation[F]) forms(t *testing.T, opts ...fft.Option) map[string]form[F] {
	apart := func(call func(dst, src []F) error) form[F] {
		return func(x []F, shift int) []F {
			dst, src := shiftedBuffers[F](shift)(o.dst.size()), shiftedBuffers[F](3*shift)(len(x))
			copy(src, x)
			must(t, call(dst, src))
			if !sameBits(src, x) {
				t.Errorf("%v: the source changed", o)
			}
			return dst
		}
	}
	onTensors := o.onTensors(opts...)
	at := func(p placement) func(dst, src []F) error {
		return func(dst, src []F) error {
			return onTensors(tensorOver(t, dst, o.dst, p.dst), tensorOver(t, src, o.src, p.src))
		}
	}
	forms := map[string]form[F]{"tensors": apart(at(o.apart()))}
	if o.onSlices != nil {
		forms["slices"] = apart(o.onSlices(opts...))
	}
	if o.runsInPlace() && (o.dst.parts == o.src.parts || o.halved == len(o.dst.shape)-1) {
		p := o.inPlaceAt(denseLayout(o.wider().shape))
		to, from := o.dst.places(p.dst), o.src.places(p.src)
		forms["one tensor"] = func(x []F, shift int) []F {
			buffer := shiftedBuffers[F](shift)(o.wider().size())
			scatter(buffer, from, x)
			must(t, at(p)(buffer, buffer))
			return gather(buffer, to)
		}
	}
	return forms
}

// checkGuarded checks the operation with its buffers against inaccessible pages.
func (o operation[F]) checkGuarded(t *testing.T, random *rand.Rand, p placement) {
	t.Helper()
	p.workers = 1
	for _, side := range []guard.Side{guard.Start, guard.End} {
		o.check(t, random, p, func(n int) []F { return guard.Slice[F](t, n, side) })
	}
}

// checkGuardedRows puts each row against an inaccessible page, so that even reading a gap faults.
func (o operation[F]) checkGuardedRows(t *testing.T, random *rand.Rand) {
	t.Helper()
	x := randomParts[F](random, o.src.size())
	want := o.want(joinParts(x, o.src.parts))
	for _, side := range []guard.Side{guard.Start, guard.End} {
		fenced := func(of operand) (buffer []F, places []int, tensor *dlpack.Tensor) {
			rows := of.shape[:len(of.shape)-1]
			buffer, pitch := guard.Rows[F](t, count(rows), of.size()/count(rows), side)
			l := denseLayout(append(slices.Clone(rows), pitch/of.parts))
			return buffer, of.places(l), tensorOver(t, buffer, of, l)
		}
		dstBuffer, to, dst := fenced(o.dst)
		srcBuffer, from, src := fenced(o.src)
		scatter(srcBuffer, from, x)
		for _, level := range testedLevels() {
			scatter(dstBuffer, to, notNumbers[F](len(to)))
			if err := o.onTensors(fft.WithSIMD(level), fft.WithWorkers(1))(dst, src); err != nil {
				t.Fatalf("%v, %v: %v", o, level, err)
			}
			if miss := reference.RelativeError(joinParts(gather(dstBuffer, to), o.dst.parts), want, o.divisor); miss > o.bound {
				t.Errorf("%v, %v: error %.3g is above %g", o, level, miss, o.bound)
			}
		}
	}
}

// commonPlacements pairs the layouts that users bring, for a batch of planes.
func (o operation[F]) commonPlacements() []placement {
	layouts := func(shape []int) []layout {
		b, h, w := shape[0], shape[1], shape[2]
		return []layout{
			spanning(shape, h*w, w, 1),
			spanning(shape, 2*h*w, w, 1),     // every second plane
			spanning(shape, h*(w+3), w+3, 1), // padded rows
			spanning(shape, h*(w+4), w+4, 1), // likewise, with the other parity of pitch
			spanning(shape, h*w, -w, 1),      // bottom-up rows
			spanning(shape, h*w, 1, h),       // transposed planes
			spanning(shape, -h*w, -w, -1),    // every axis reversed
			spanning(shape, 1, b*w, b),       // channels last
			spanning(shape, 2*h*w, 2*w, 2),   // one channel of two
		}
	}
	var all []placement
	dense, sources, wide := o.apart(), layouts(o.src.shape), layouts(o.wider().shape)
	for i, dst := range layouts(o.dst.shape) {
		all = append(all,
			placement{dst: dst, src: dense.src, workers: 1},
			placement{dst: dense.dst, src: sources[i], workers: 2},
			placement{dst: dst, src: sources[i], workers: 3},
		)
		if o.dst.parts == o.src.parts || wide[i].strides[o.halved] == 1 {
			all = append(all, o.inPlaceAt(wide[i]))
		}
	}
	return all
}

// transformOperation fills in what real and centred transforms have in common.
func transformOperation[F part, C element](kind string, b batch, dir direction, own ...fft.Option) operation[F] {
	p := b.asTensor()
	return operation[F]{
		name: fmt.Sprintf("%s %v of %v", kind, dir, p), bound: promisedError[C](p),
		onTensors: func(opts ...fft.Option) func(dst, src *dlpack.Tensor) error {
			opts = slices.Concat(own, opts)
			return func(dst, src *dlpack.Tensor) error { return dir.transform(dst, src, p.axes, opts...) }
		},
	}
}
