package nufft_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/nufft"
)

// A layout gives count points for some modes.
type layout func(r *rand.Rand, modes []int, count int) [][]float64

func eachCoordinate(modes []int, count int, angle func(axis, point int) float64) [][]float64 {
	points := make([][]float64, len(modes))
	for axis := range points {
		points[axis] = make([]float64, count)
		for j := range count {
			points[axis][j] = angle(axis, j)
		}
	}
	return points
}

func uniform(r *rand.Rand, modes []int, count int) [][]float64 {
	return eachCoordinate(modes, count, func(int, int) float64 { return math.Pi * (2*r.Float64() - 1) })
}

// radial has spokes through the origin, with a point on it.
func radial(r *rand.Rand, modes []int, count int) [][]float64 {
	samples := 2 * modes[0]
	ways := make([][]float64, count/samples+1)
	for i := range ways {
		length := 0.0
		for range modes {
			ways[i] = append(ways[i], r.NormFloat64())
			length = math.Hypot(length, ways[i][len(ways[i])-1])
		}
		for axis := range modes {
			ways[i][axis] /= length
		}
	}
	return eachCoordinate(modes, count, func(axis, j int) float64 {
		return ways[j/samples][axis] * math.Pi * (2*float64(j%samples)/float64(samples) - 1)
	})
}

func coincident(r *rand.Rand, modes []int, count int) [][]float64 {
	place := uniform(r, modes, 1)
	return eachCoordinate(modes, count, func(axis, _ int) float64 { return place[axis][0] })
}

func onDomainEdges(r *rand.Rand, modes []int, count int) [][]float64 {
	edges := []float64{0, math.Pi, -math.Pi, 2 * math.Pi, -2 * math.Pi, 3 * math.Pi}
	return eachCoordinate(modes, count, func(int, int) float64 { return nudged(r, edges[r.IntN(len(edges))]) })
}

// onCellEdges puts points on the cells of a grid, and halfway between.
func onCellEdges(r *rand.Rand, grid []int, count int) [][]float64 {
	return eachCoordinate(grid, count, func(axis, _ int) float64 {
		return nudged(r, math.Pi*float64(r.IntN(2*grid[axis])-grid[axis])/float64(grid[axis]))
	})
}

func nudged(r *rand.Rand, x float64) float64 { return math.Nextafter(x, x+float64(r.IntN(3)-1)) }

func farAway(r *rand.Rand, modes []int, count int) [][]float64 {
	return eachCoordinate(modes, count, func(int, int) float64 { return r.NormFloat64() * math.Pow(10, float64(r.IntN(16))) })
}

func random[T fft.Complex](r *rand.Rand, n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(complex(r.NormFloat64(), r.NormFloat64()))
	}
	return x
}

func product(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// phase is exp(i·k·x), without the rounding of that product.
func phase(k int, x float64) complex128 {
	angle := float64(float64(k) * x)
	return cmplx.Rect(1, angle) * cmplx.Rect(1, math.FMA(float64(k), x, -angle))
}

// matrixRow gives Forward's factors for one point.
func matrixRow(c nufft.Config, points [][]float64, j int) []complex128 {
	row := []complex128{1}
	for axis, n := range c.Modes {
		factors := make([]complex128, n)
		for i := range factors {
			k := i - n/2
			if c.FFTOrder {
				k = (i+n/2)%n - n/2
			}
			if c.Sign <= 0 {
				k = -k
			}
			factors[i] = phase(k, points[axis][j])
		}
		var longer []complex128
		for _, outer := range row {
			for _, factor := range factors {
				longer = append(longer, outer*factor)
			}
		}
		row = longer
	}
	return row
}

// directSums gives Forward of the modes and Adjoint of the values, for a batch.
func directSums[T fft.Complex](c nufft.Config, points [][]float64, modes, values []T) (ofModes, ofValues []complex128) {
	count, size := len(points[0]), product(c.Modes)
	ofModes, ofValues = make([]complex128, len(values)), make([]complex128, len(modes))
	for j := range count {
		row := matrixRow(c, points, j)
		for item := range len(modes) / size {
			for k, factor := range row {
				ofModes[item*count+j] += factor * complex128(modes[item*size+k])
				ofValues[item*size+k] += cmplx.Conj(factor) * complex128(values[item*count+j])
			}
		}
	}
	return ofModes, ofValues
}

func norm[T fft.Complex](x []T) float64 { return math.Sqrt(real(dot(x, x))) }

func dot[T fft.Complex](a, b []T) (sum complex128) {
	for i := range a {
		sum += cmplx.Conj(complex128(a[i])) * complex128(b[i])
	}
	return sum
}

func distance[T, U fft.Complex](got []T, want []U) float64 {
	difference := make([]complex128, len(want))
	for i := range want {
		difference[i] = complex128(got[i]) - complex128(want[i])
	}
	return norm(difference)
}

func newPlan[T fft.Complex](t testing.TB, c nufft.Config, points [][]float64, opts ...fft.Option) *nufft.Plan[T] {
	t.Helper()
	p, err := nufft.NewPlan[T](c, points, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// both runs a plan each way, on destinations that hold NaN.
func both[T fft.Complex](t testing.TB, p *nufft.Plan[T], modes, values []T) (ofModes, ofValues []T) {
	t.Helper()
	ofModes, ofValues = filled(len(values), T(cmplx.NaN())), filled(len(modes), T(cmplx.NaN()))
	if err := p.Forward(ofModes, modes); err != nil {
		t.Fatal(err)
	}
	if err := p.Adjoint(ofValues, values); err != nil {
		t.Fatal(err)
	}
	return ofModes, ofValues
}

func filled[T any](n int, x T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = x
	}
	return all
}
