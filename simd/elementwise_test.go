package simd_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/guard"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
	"github.com/dlfft/dlfft/simd"
)

// availableSets starts with the portable one.
func availableSets(t testing.TB, double bool) (sets []*kernel.Set) {
	for _, level := range simd.Available() {
		sealed, err := simd.Kernels(level, double)
		if err != nil {
			t.Fatal(err)
		}
		sets = append(sets, kernel.Open(sealed))
	}
	return sets
}

func elementwiseKinds() (kinds []kernel.Kind) {
	for kind := kernel.Modulus; kind <= kernel.FromBFloat16; kind++ {
		kinds = append(kinds, kind)
	}
	return kinds
}

// An array holds elements in a kernel's format. Those of a narrow one are just the first bytes of some reals.
type array struct {
	bytes       []byte
	size, parts int
	doubleReals bool
}

func newArray(format kernel.Format, double bool, values []complex128) array {
	a := array{size: format.Bytes(double), parts: 1, doubleReals: double}
	if format == kernel.Complexes {
		a.parts = 2
	}
	a.bytes = strided.Bytes(unsafe.Pointer(&make([]complex128, len(values)+1)[0]), 0, len(values)*a.size)
	for i, z := range values {
		narrow, from := complex64(z), unsafe.Pointer(&z)
		if !double {
			from = unsafe.Pointer(&narrow)
		}
		copy(a.bytes[i*a.size:], strided.Bytes(from, 0, a.size))
	}
	return a
}

func (a array) at(i int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(unsafe.SliceData(a.bytes)), i*a.size)
}

// guarded gives a copy that ends at an inaccessible page.
func (a array) guarded(t *testing.T) array {
	if a.size > 0 {
		a.bytes = append(guard.Slice[byte](t, len(a.bytes), guard.End)[:0], a.bytes...)
	}
	return a
}

func (a array) values() []complex128 {
	values := make([]complex128, len(a.bytes)/a.size)
	for i := range values {
		var narrow complex64
		if a.doubleReals {
			copy(strided.Bytes(unsafe.Pointer(&values[i]), 0, a.size), a.bytes[i*a.size:])
		} else {
			copy(strided.Bytes(unsafe.Pointer(&narrow), 0, a.size), a.bytes[i*a.size:])
			values[i] = complex128(narrow)
		}
	}
	return values
}

// identical tells the two zeros apart, but not two NaNs.
func identical(z, w complex128) bool {
	same := func(a, b float64) bool {
		return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
	}
	return same(real(z), real(w)) && same(imag(z), imag(w))
}

func firstDifference(got, want []complex128) int {
	for i := range want {
		if !identical(got[i], want[i]) {
			return i
		}
	}
	return -1
}

// contiguous gives a call for n neighbouring elements, which must be whole bodies. For a portable set it is the twin's.
func contiguous(set *kernel.Set, kind kernel.Kind, n int) (*kernel.Kernel, kernel.Nest) {
	unit, width, k := kind.Unit(set.ElemBytes == 16), 2*set.Lanes, set.Find(kind, 1)
	if unrolled := set.Find(kind, kernel.Unrolling); unrolled != nil && n%(kernel.Unrolling*width) == 0 {
		k, width = unrolled, kernel.Unrolling*width
	}
	if k == nil {
		twin := kernel.Elementwise(kind, set.ElemBytes == 16)
		return &kernel.Kernel{Run: func(dst, src, table, _ unsafe.Pointer, _ *kernel.Nest, _ float64, _ *kernel.Stream) {
			twin(dst, src, table, unit.Every(1, n))
		}}, kernel.Nest{}
	}
	body := unit.Every(width, n/width)
	return k, kernel.Nest{Loops: [...]kernel.Loop{{Count: body.Len, Src: body.Src, Dst: body.Dst, Table: body.Operand}, {Count: 1}, {Count: 1}}}
}

func apply(set *kernel.Set, kind kernel.Kind, zs, ws []complex128) []complex128 {
	d, double := kind.Description(), set.ElemBytes == 16
	n, padding := len(zs), make([]complex128, -len(zs)&(2*set.Lanes-1))
	zs, ws = slices.Concat(zs, padding), slices.Concat(ws, padding)
	dst := newArray(d.Result, double, zs)
	k, nest := contiguous(set, kind, len(zs))
	k.Run(dst.at(0), newArray(d.Source, double, zs).at(0), newArray(d.Table, double, ws).at(0), set.Constants[1], &nest, 1, nil)
	return dst.values()[:n]
}

// mixture has runs of one size, from anywhere in the range, with special values between.
func mixture(random *rand.Rand, n int, double bool) []complex128 {
	s, exponent := source{random, double}, 0
	part := func() float64 {
		switch random.IntN(16) {
		case 0:
			exponent = int(s.between(-1, 1) * s.choose(149, 1074))
		case 1, 2:
			exponent = 0
		case 3, 4:
			return []float64{0, 0, math.Copysign(0, -1), math.NaN(), math.Inf(1), -1}[random.IntN(6)]
		}
		return math.Ldexp(random.NormFloat64(), exponent)
	}
	values := make([]complex128, n)
	for i := range values {
		values[i] = complex(part(), part())
	}
	return values
}

// eachVectorKernel gives each elementwise kernel with seeded arguments.
func eachVectorKernel(t *testing.T, n int, check func(set *kernel.Set, k *kernel.Kernel, zs, ws []complex128)) {
	for _, double := range []bool{false, true} {
		random := rand.New(rand.NewPCG(1, 0))
		zs, ws := mixture(random, n, double), mixture(random, n, double)
		for _, set := range availableSets(t, double)[1:] {
			for _, kind := range elementwiseKinds() {
				k := set.Find(kind, 1)
				if k != nil {
					check(set, k, zs, ws)
				} else if !double || kind < kernel.FromInt8 {
					t.Errorf("%v lacks %v", kernel.Seal(set), kind)
				}
			}
		}
	}
}

func TestExactKernelsMatchTheirTwinsToTheBit(t *testing.T) {
	eachVectorKernel(t, 1024, func(set *kernel.Set, k *kernel.Kernel, zs, ws []complex128) {
		if k.Diverts || k.Kind == kernel.RealExp {
			return
		}
		want := apply(availableSets(t, set.ElemBytes == 16)[0], k.Kind, zs, ws)
		ragged := len(zs) - 2*set.Lanes // which an unrolled kernel cannot take
		if i := firstDifference(apply(set, k.Kind, zs[:ragged], ws[:ragged]), want[:ragged]); i >= 0 {
			t.Errorf("%v: %v of %v and %v is not %v", kernel.Seal(set), k.Kind, zs[i], ws[i], want[i])
		}
		got := apply(set, k.Kind, zs, ws)
		i := firstDifference(got, want)
		if i >= 0 {
			t.Errorf("%v: %v of %v and %v is %v, and %v in Go", kernel.Seal(set), k.Kind, zs[i], ws[i], got[i], want[i])
		}
	})
}

func TestAnElementsBitsDependOnNothingButItsValues(t *testing.T) {
	const n = 192 // 2 × 3 × 32
	eachVectorKernel(t, n, func(set *kernel.Set, k *kernel.Kernel, zs, ws []complex128) {
		d, double, width := k.Kind.Description(), set.ElemBytes == 16, 2*set.Lanes
		unit, want := k.Kind.Unit(double), apply(set, k.Kind, zs, ws)
		check := func(how string, k *kernel.Kernel, nest kernel.Nest, dst, src, table array, want []complex128) {
			k.Run(dst.at(0), src.at(0), table.at(0), set.Constants[0], &nest, 1, nil)
			i := firstDifference(dst.values(), want)
			if i >= 0 {
				t.Errorf("%v: %s, element %d of %s is %v, want %v", kernel.Seal(set), how, i, d.Name, dst.values()[i], want[i])
			}
		}
		blank := func() array { return newArray(d.Result, double, make([]complex128, n)) }
		src, table := newArray(d.Source, double, zs), newArray(d.Table, double, ws)
		widest, nest := contiguous(set, k.Kind, n)
		check("at the end of memory", widest, nest, blank().guarded(t), src.guarded(t), table.guarded(t), want)
		if d.Source == d.Result {
			both := newArray(d.Source, double, zs)
			check("over the source", widest, nest, both, both, table, want)
		}
		if d.Table == d.Result {
			both := newArray(d.Table, double, ws)
			check("over the table", widest, nest, both, src, both, want)
		}

		// Six runs of 32, as two columns of three.
		loop := func(count, elements int) kernel.Loop {
			return kernel.Loop{Count: count, Src: elements * unit.Src, Dst: elements * unit.Dst, Table: elements * unit.Operand}
		}
		check("in three loops", k, kernel.Nest{Loops: [...]kernel.Loop{loop(32/width, width), loop(3, 32), loop(2, 32-n)}}, blank(), src, table, want)

		moved := func(values []complex128) []complex128 { return slices.Concat(values[3:], values[:3]) }
		check("in another lane", widest, nest, blank(), newArray(d.Source, double, moved(zs)), newArray(d.Table, double, moved(ws)), moved(want))
	})
}

func TestElementwiseKernelsAllocateNothing(t *testing.T) {
	const n = 32
	eachVectorKernel(t, n, func(set *kernel.Set, k *kernel.Kernel, zs, ws []complex128) {
		d, double := k.Kind.Description(), set.ElemBytes == 16
		dst, src, table := newArray(d.Result, double, zs), newArray(d.Source, double, zs), newArray(d.Table, double, ws)
		_, nest := contiguous(set, k.Kind, n)
		if testing.AllocsPerRun(2, func() { k.Run(dst.at(0), src.at(0), table.at(0), set.Constants[0], &nest, 1, nil) }) > 0 {
			t.Errorf("%v: %v allocates", kernel.Seal(set), k.Kind)
		}
	})
}
