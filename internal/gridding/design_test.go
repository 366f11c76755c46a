package gridding

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/internal/gridkernel"
	"github.com/dlfft/dlfft/internal/pages"
	"github.com/dlfft/dlfft/simd"
)

func design(t *testing.T, p Problem) *Design {
	t.Helper()
	if p.Limit == 0 {
		p.Limit = math.MaxInt64
	}
	d, err := NewDesign(p)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestMorePointsGetANarrowerWindowOnALargerGrid(t *testing.T) {
	for _, level := range simd.Available() {
		p := Problem{Modes: []int{256, 256}, Points: 1000, Tolerance: 1e-7, Double: true, Level: level}
		sparse := design(t, p)
		p.Points = 1_000_000
		dense := design(t, p)
		if dense.axes[rows].width >= sparse.axes[rows].width || dense.GridBytes() <= sparse.GridBytes() {
			t.Errorf("%v\n%v", sparse, dense)
		}
		p.Limit = int64(dense.bytes()) - 1
		if limited := design(t, p); limited.GridBytes() >= dense.GridBytes() {
			t.Errorf("under a limit: %v", limited)
		}
	}
}

// The bound is a fit, which this checks against the aliases themselves.
func TestAliasesAreWithinTheirBound(t *testing.T) {
	for width := 2; width <= 16; width++ {
		for tolerance := 0.1; tolerance > 1e-15; tolerance /= 3 {
			oversampling := max(leastOversampling(width, tolerance), lowestOversampling)
			if oversampling > highestOversampling {
				continue
			}
			w := newWindow(width, oversampling)
			const samples = 40
			var mean, worst float64
			for i := range samples + 1 {
				e := aliasing(w, 0.5/oversampling*float64(i)/samples)
				mean, worst = mean+e*e/(samples+1), max(worst, e)
			}
			if math.Sqrt(mean) > 1.1*tolerance || worst > 2.3*tolerance {
				t.Errorf("width %d at %.2f: the errors are %.2f and at worst %.2f times %.1g", width, oversampling, math.Sqrt(mean)/tolerance, worst/tolerance, tolerance)
			}
		}
	}
}

func aliasing(w window, xi float64) float64 {
	transform := func(xi float64) float64 {
		a := math.Pi * float64(w.width) * xi
		r := math.Sqrt(math.Abs(w.beta*w.beta - a*a))
		if math.Abs(a) < w.beta {
			return math.Sinh(r) / r
		}
		return math.Sin(r) / r
	}
	var sum float64
	for m := 1.0; m <= 10; m++ {
		sum = math.Hypot(sum, math.Hypot(transform(xi+m), transform(xi-m)))
	}
	return sum / transform(xi)
}

func coordinatesOf(angles []float64) Coordinates {
	return Coordinates{Data: unsafe.Pointer(&angles[0]), Stride: 8, Double: true}
}

func TestUsualAnglesAreLocatedQuickly(t *testing.T) {
	d := design(t, Problem{Modes: []int{1000}, Points: 4, Tolerance: 1e-9, Double: true})
	l := d.newLocator(cells, coordinatesOf([]float64{-math.Pi, math.Pi, 6.28, 7}))
	if done := locateQuickly[float64, float64](&l, make([]key, 4), make([][1]float64, 4), 0); l.needsLow || done != 3 {
		t.Errorf("%d were located quickly; the low word is needed: %v", done, l.needsLow)
	}
}

// plane sorts points that lie in a square from the origin on.
func plane(t *testing.T, count int, side float64) *sorted[float32, [2]float32] {
	r := rand.New(rand.NewPCG(1, 1))
	angles := make([]float64, 2*count)
	for i := range angles {
		angles[i] = side * r.Float64()
	}
	d := design(t, Problem{Modes: []int{200, 200}, Points: count, Tolerance: 1e-5, Level: simd.Best()})
	points, err := d.NewPoints([]Coordinates{coordinatesOf(angles), coordinatesOf(angles[count:])}, 1)
	if err != nil {
		t.Fatal(err)
	}
	return points.(*sorted[float32, [2]float32])
}

func TestOnlyPointsThatPileUpAreACrowd(t *testing.T) {
	for side, want := range map[float64]int{0: 1, 0.3: 0} {
		crowds := 0
		for _, s := range plane(t, 2000, side).slabs {
			crowds += len(s.crowds)
		}
		if crowds != want {
			t.Errorf("a square of side %v has %d crowds, want %d", side, crowds, want)
		}
	}
}

func TestKernelsPrefetchTheNextValuesAndCells(t *testing.T) {
	s := plane(t, 20_000, 2*math.Pi)
	values := Values{Data: pages.FromHeap(8 * s.Points), Stride: 8}
	grid := pages.FromHeap(s.GridBytes())
	b := s.program.blockAt(pages.FromHeap(s.program.scratchBytes()), grid, values)

	own := s.slabs[0].span
	s.prefetchSlab(b, 1, own)
	start := uintptr(grid) + uintptr(8*s.offset(s.tileOrigin(1)))
	if b.cells.Next != start || b.share*(own.end-own.start) < b.cells.Run*(b.cells.More+1) {
		t.Errorf("%d points each take %d bytes of %+v, which should start at %d", own.end-own.start, b.share, b.cells, start)
	}
	if s.Level == simd.AVX2 || s.Level == simd.AVX512 {
		s.program.weigh(b, unsafe.Pointer(&s.points[0]), 40)
		if got, want := (*gridkernel.Header)(b.tables).Wanted, 8*int64(s.points[40].Index); got != want {
			t.Errorf("the first point prefetches at %d, want %d", got, want)
		}
	}
}

// Keeping the number of its piece in its lowest byte moves a point a little, which turns the phase of the outermost mode most.
func TestPiecesAreSmallEnoughForAPlaceToLoseAByte(t *testing.T) {
	const place, tolerance = 0.375, 1e-6
	moved := float64(withPiece[float32](place, 0xff)) - place
	for _, level := range simd.Available() {
		for _, points := range []int{10, 100_000} {
			d := design(t, Problem{Modes: []int{1000}, Points: points, Tolerance: tolerance, Level: level})
			a := d.axes[cells]
			turn := math.Pi * float64(a.modes) * moved / float64(a.length*a.pieces)
			if turn > tolerance/2 {
				t.Errorf("%v: with %d pieces, the phase errs by %.2g", d, a.pieces, turn)
			}
		}
	}
}

func TestLooseTolerancesTakeLowDegrees(t *testing.T) {
	for tolerance, want := range map[float64]int{1e-4: 3, 1e-14: 5} {
		if d := design(t, Problem{Modes: []int{100}, Points: 10_000, Tolerance: tolerance, Double: true}); d.degree != want {
			t.Errorf("%v: degree %d, want %d", tolerance, d.degree, want)
		}
	}
}
