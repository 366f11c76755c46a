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
	gridkernel.Shape
	kernel kernel.Func
	random *rand.Rand
}

const points = 2

func checkSet[F float32 | float64](t *testing.T, level simd.Level) {
	set := gridkernel.For(level, unsafe.Sizeof(F(0)) == 8)
	for i, k := range set.Kernels {
		c := trial[F]{t, set, k.Shape, k.Run, rand.New(rand.NewPCG(1, uint64(i)))}
		run := c.visitFootprints
		if k.Kind >= gridkernel.WeighLine {
			run = c.weigh
		}
		got, want := run()
		if !slices.EqualFunc(got, want, func(a, b F) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
			t.Errorf("%v %T, %+v:\n%v, want\n%v", level, F(0), k.Shape, got, want)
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

func (c trial[F]) size() int { return int(unsafe.Sizeof(F(0))) }

// run takes steps in reals.
func (c trial[F]) run(dst, src, table []F, nest kernel.Nest, step kernel.Loop) {
	step = kernel.Loop{Count: points, Src: step.Src * c.size(), Dst: step.Dst * c.size(), Table: step.Table * c.size()}
	nest.Loops = [...]kernel.Loop{step, {Count: 1}, {Count: 1}}
	c.kernel(unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0]), unsafe.Pointer(&table[0]), nil, &nest, 0, nil)
}

func (c trial[F]) headerReals() int { return gridkernel.HeaderBytes(2*c.Lanes*c.size()) / c.size() }

func headerAt[F any](table []F) *gridkernel.Header {
	return (*gridkernel.Header)(unsafe.Pointer(&table[0]))
}

func (c trial[F]) weigh() (got, want []F) {
	const valueStride = -24
	vector, axes := 2*c.Lanes, 1+int(c.Kind-gridkernel.WeighLine)
	vectors := c.Vectors + (axes-1)*c.Rows
	row, pointReals := vectors*(c.Degree+1)*vector, 8/c.size()+axes
	tableReals := vectors*vector + max(1, axes-1)*c.headerReals()
	coefficients, records, tables := c.numbers(4*row), c.numbers(points*pointReals), c.numbers(points*tableReals)
	for p := range points {
		*(*gridkernel.Point)(unsafe.Pointer(&records[p*pointReals])) = gridkernel.Point{Cell: math.MaxUint32 - uint32(p), Index: 7 + uint32(p)}
		for axis := range axes {
			place := F(0.25 - 0.75*float64(p) + float64(axis)/8)
			for range p + axis { // each step adds one to the lowest byte
				place = nextFromZero(place)
			}
			records[(p+1)*pointReals-axes+axis] = place
		}
	}
	nest := kernel.Nest{SrcStride: row * c.size(), DstStride: valueStride}
	c.run(tables, coefficients, records, nest, kernel.Loop{Dst: tableReals, Table: pointReals})

	for p := range points {
		table := tables[p*tableReals:]
		cell, value := headerAt(table).Cell, headerAt(table).Value
		table, read := table[c.headerReals():], 0
		for axis := axes - 1; axis >= 0; axis-- {
			if axis == axes-3 {
				cell, value = cell+headerAt(table).Cell, headerAt(table).Value-value
				table = table[c.headerReals():]
			}
			reals := c.Rows * vector
			if axis == axes-1 {
				reals = c.Vectors * vector
			}
			for i := range reals {
				var sum F
				for k := c.Degree; k >= 0; k-- {
					sum = sum*records[(p+1)*pointReals-axes+axis] + coefficients[(p+axis)*row+read+(i/vector*(c.Degree+1)+k)*vector+i%vector]
				}
				got, want = append(got, table[i]), append(want, sum)
			}
			table, read = table[reals:], read+reals*(c.Degree+1)
		}
		if cell != (math.MaxUint32-int64(p))*int64(vector*c.size()) || value != valueStride*int64(7+p) {
			c.Errorf("%+v: point %d has its cell at %d and its value at %d", c.Shape, p, cell, value)
		}
	}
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
	stride, rowWeightsAt := (c.Vectors+1)*vector, c.headerReals()+(c.Vectors+1)/2*vector
	tableReals := rowWeightsAt + c.Rows + -c.Rows&(vector-1)
	grid, values, tables := c.numbers(c.Rows*stride), c.numbers(2*points), c.numbers(points*tableReals)
	spread, interpolated := slices.Clone(grid), make([]F, len(values))
	for p := range points {
		table := tables[p*tableReals:]
		value := 2 * (points - 1 - p)
		*headerAt(table) = gridkernel.Header{Cell: int64(p * vector * c.size()), Value: int64(value * c.size()), Wanted: math.MinInt64}
		for row := range c.Rows {
			for i := range c.Vectors * vector {
				weight := table[c.headerReals()+c.CellWeightIndex(i/2)]
				if c.Rows > 1 {
					weight *= table[rowWeightsAt+row]
				}
				at := p*vector + row*stride + i
				spread[at] += weight * values[value+i%2]
				interpolated[value+i%2] += weight * grid[at]
			}
		}
	}
	nest := kernel.Nest{SrcStride: stride * c.size(), DstStride: stride * c.size()}
	if c.Kind == gridkernel.Spread {
		c.run(grid, values, tables, nest, kernel.Loop{Table: tableReals})
		return grid, spread
	}
	c.run(values, grid, tables, nest, kernel.Loop{Table: tableReals})
	return values, interpolated
}
