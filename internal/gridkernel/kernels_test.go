package gridkernel_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/gridkernel"
	"github.com/dlfft/dlfft/internal/guard"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/simd"
)

func TestEveryKernelDoesWhatItsKindSays(t *testing.T) {
	for _, level := range simd.Available() {
		checkSet[float32](t, level)
		checkSet[float64](t, level)
	}
}

// A trial calls a kernel on two points. Its numbers are small and whole, so sums are exact, and its arrays end at a guard page.
type trial[F float32 | float64] struct {
	*testing.T
	*gridkernel.Set
	gridkernel.Kernel
	random *rand.Rand
}

const points = 2

func checkSet[F float32 | float64](t *testing.T, level simd.Level) {
	set := gridkernel.For(level, unsafe.Sizeof(F(0)) == 8)
	for i, k := range set.Kernels {
		c := trial[F]{t, set, k, rand.New(rand.NewPCG(1, uint64(i)))}
		run := c.visitFootprints
		if k.Kind == gridkernel.Weigh {
			run = c.weigh
		}
		got, want := run()
		if !slices.EqualFunc(got, want, func(a, b F) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
			t.Errorf("%v %T, kind %d of %d×%d:\n%v, want\n%v", level, F(0), k.Kind, k.Rows, k.Vectors, got, want)
		}
	}
}

func (c trial[F]) numbers(count int) []F {
	x := guard.Slice[F](c.T, count, guard.End)
	for i := range x {
		x[i] = F(c.random.IntN(9) - 4)
	}
	return x
}

// run takes strides and steps in reals.
func (c trial[F]) run(dst, src, table []F, stride int, step kernel.Loop) {
	size := int(unsafe.Sizeof(F(0)))
	nest := kernel.Nest{SrcStride: stride * size, DstStride: stride * size}
	nest.Loops = [...]kernel.Loop{{Count: points, Src: step.Src * size, Dst: step.Dst * size, Table: step.Table * size}, {Count: 1}, {Count: 1}}
	c.Kernel.Run(unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0]), unsafe.Pointer(&table[0]), nil, &nest, 0, nil)
}

func (c trial[F]) weigh() (got, want []F) {
	reals := c.Vectors * 2 * c.Lanes
	stride := (c.Degree + 1) * reals
	coefficients, places, got := c.numbers(3*stride), c.numbers(points), c.numbers(points*reals)
	for p, piece := range [points]int{2, 1} {
		places[p] = F(0.25 - 0.75*float64(p))
		for range piece { // each step adds one to the lowest byte
			places[p] = nextFromZero(places[p])
		}
		for i := range reals {
			var sum F
			for k := c.Degree; k >= 0; k-- {
				sum = sum*places[p] + coefficients[piece*stride+k*reals+i]
			}
			want = append(want, sum)
		}
	}
	c.run(got, coefficients, places, stride, kernel.Loop{Dst: reals, Table: 1})
	return got, want
}

func nextFromZero[F float32 | float64](x F) F {
	if unsafe.Sizeof(x) == 4 {
		return F(math.Nextafter32(float32(x), 2*float32(x)))
	}
	return F(math.Nextafter(float64(x), 2*float64(x)))
}

func (c trial[F]) visitFootprints() (got, want []F) {
	vector := 2 * c.Lanes
	stride, rowWeightsAt := (c.Vectors+1)*vector, (1+(c.Vectors+1)/2)*vector
	tableReals := rowWeightsAt + c.Rows + -c.Rows&(vector-1)
	grid, values, tables := c.numbers(c.Rows*stride), c.numbers(2*points), c.numbers(points*tableReals)
	spread, interpolated := slices.Clone(grid), make([]F, len(values))
	for p := range points {
		table := tables[p*tableReals:]
		*(*gridkernel.Header)(unsafe.Pointer(&table[0])) = gridkernel.Header{Cell: uint32(p), Wanted: math.MinInt32}
		for row := range c.Rows {
			for i := range c.Vectors * vector {
				weight := table[vector+c.CellWeightIndex(i/2)]
				if c.Rows > 1 {
					weight *= table[rowWeightsAt+row]
				}
				at := p*vector + row*stride + i
				spread[at] += weight * values[2*p+i%2]
				interpolated[2*p+i%2] += weight * grid[at]
			}
		}
	}
	if c.Kind == gridkernel.Spread {
		c.run(grid, values, tables, stride, kernel.Loop{Src: 2, Table: tableReals})
		return grid, spread
	}
	c.run(values, grid, tables, stride, kernel.Loop{Dst: 2, Table: tableReals})
	return values, interpolated
}
