package gridding

// The planner. A wider window allows a smaller grid, so it trades the points' time against the FFT's.

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dlfft/dlfft/internal/gridkernel"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// ErrTolerance is wrapped when no design is accurate enough.
var ErrTolerance = errors.New("bad tolerance")

// Problem is what a design is for.
type Problem struct {
	Modes     []int // one to three lengths
	Points    int
	Tolerance float64
	Double    bool

	// Centered says that mode 0 lies in the middle of the grid's spectrum, so that the cells' signs alternate.
	Centered bool
	// Mirrored negates the points.
	Mirrored bool

	Level simd.Level
	Limit int64 // bytes
}

// Design is a grid and its windows.
type Design struct {
	Problem
	kernels *gridkernel.Set
	axes    [axisCount]axis
	gain    float64 // how much the correction magnifies rounding errors: the product of the axes' gains
	degree  int     // of the weights' polynomials
}

// An axis is one of the grid's.
type axis struct {
	window
	modes  int
	length int     // in cells, without the halo
	gain   float64 // see gainWithin

	alignment int // a footprint starts at a multiple of this
	reach     int // and has this many cells
	stride    int // in cells

	pieces int // into which a cell is cut, each with polynomials of its own; a power of two
	phases int // the cells after which those polynomials repeat

	tile, bin int // their lengths in cells, which are powers of two
}

const (
	// Oversampling is the cells for each mode. Below the lowest a grid hardly shrinks. Above the highest, leastOversampling's bound fails.
	lowestOversampling, highestOversampling = 1.1, 3.0

	// loosestTolerance is met by a window of two cells, so there is nothing to gain beyond it.
	loosestTolerance = 0.1

	// roundingsAllowed is how many roundings of the grid, once magnified, must fit in the tolerance.
	roundingsAllowed = 48
	// harmlessGain is always allowed, since the tightest tolerances have no room for so many.
	harmlessGain = 1.25
)

// leastTolerance is the smallest that the precision can meet.
func (p *Problem) leastTolerance() float64 {
	if p.Double {
		return 1e-14
	}
	return 1e-6
}

// NewDesign chooses the quickest design that meets a problem's tolerance and fits its limit.
func NewDesign(p Problem) (*Design, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	p.Tolerance = min(p.Tolerance, loosestTolerance)
	candidates := p.candidates()
	if len(candidates) == 0 {
		return nil, fmt.Errorf("%w: a grid for %v modes has too many cells", plan.ErrTooLarge, p.Modes)
	}
	best := candidates[0]
	for _, d := range candidates {
		if d.isBetterThan(best) {
			best = d
		}
	}
	if need := best.bytes(); need > float64(min(p.Limit, math.MaxInt)) {
		return nil, fmt.Errorf("%w: a grid of %s cells and %d points need %.0f bytes, and the limit is %d",
			plan.ErrTooLarge, best.gridText(), p.Points, need, min(p.Limit, math.MaxInt))
	}
	if best.gridCells()/float64(best.kernels.Lanes) > math.MaxUint32 {
		return nil, fmt.Errorf("%w: a grid of %s cells has more than 2³² vectors", plan.ErrTooLarge, best.gridText())
	}
	best.layOut()
	return best, nil
}

func (p *Problem) check() error {
	if !(p.Tolerance > 0) {
		return fmt.Errorf("%w: it must be positive, not %v", ErrTolerance, p.Tolerance)
	}
	// A tolerance may have been rounded to single precision on its way.
	if least := p.leastTolerance(); float32(p.Tolerance) < float32(least) {
		return fmt.Errorf("%w: %v cannot be met in complex%d, where the least is %v", ErrTolerance, p.Tolerance, 8*p.elemBytes(), least)
	}
	if p.Points > math.MaxInt32 {
		return fmt.Errorf("%w: there are %d points, and the most is %d", plan.ErrTooLarge, p.Points, math.MaxInt32)
	}
	return nil
}

func (p *Problem) elemBytes() int {
	if p.Double {
		return 16
	}
	return 8
}

func (p *Problem) roundoff() float64 {
	if p.Double {
		return 0x1p-53
	}
	return 0x1p-24
}

func (p *Problem) firstAxis() int { return axisCount - len(p.Modes) }

// candidates pairs each width along a row with each one across the rows, as far as there are kernels for them.
func (p *Problem) candidates() (designs []*Design) {
	set := gridkernel.For(p.Level, p.Double)
	var options [axisCount][]axis
	for i := range options {
		options[i] = p.options(i, set)
	}
	for _, along := range options[cells] {
		for _, across := range options[rows] {
			deep := slices.IndexFunc(options[planes], func(o axis) bool { return o.width == across.width || o.width == 1 })
			hasKernel := set.Find(gridkernel.Shape{Kind: gridkernel.Spread, Rows: across.width, Vectors: along.reach / set.Lanes}) != nil
			if deep < 0 || !hasKernel {
				continue
			}
			outer := options[planes][deep]
			d := &Design{Problem: *p, kernels: set, axes: [...]axis{outer, across, along}}
			d.gain = outer.gain * across.gain * along.gain
			designs = append(designs, d)
		}
	}
	return designs
}

// options gives, for each width of window that can meet the tolerance, the shortest axis that does.
func (p *Problem) options(index int, set *gridkernel.Set) (options []axis) {
	if index < p.firstAxis() {
		return []axis{{window: window{width: 1}, modes: 1, length: 1, gain: 1, alignment: 1, reach: 1}}
	}
	modes := p.Modes[index-p.firstAxis()]
	// The axes' errors are independent.
	tolerance := p.Tolerance / math.Sqrt(float64(len(p.Modes)))
	for width := 2; width <= set.WidestWindow; width++ {
		oversampling := max(leastOversampling(width, tolerance), lowestOversampling)
		if oversampling > highestOversampling {
			continue
		}
		length, exists := evenFastLen(oversampling*float64(modes), p.Level)
		if !exists {
			continue
		}
		a := axis{modes: modes, length: length, alignment: 1}
		a.window = newWindow(width, min(float64(length)/float64(modes), highestOversampling))
		if index == cells {
			a.alignment = set.Lanes
		}
		a.reach = roundUp(width+a.alignment-1, a.alignment)
		a.gain = a.gainWithin(0.5 * float64(modes) / float64(length))
		options = append(options, a)
	}
	return options
}

// evenFastLen gives an even length, so that a halo's cells have the signs of those that they stand for.
func evenFastLen(least float64, level simd.Level) (length int, exists bool) {
	if least >= math.MaxInt32 {
		return 0, false
	}
	for length = int(math.Ceil(least)); ; length++ {
		var err error
		length, err = plan.FastLen(length, level)
		if err != nil || length%2 == 0 {
			return length, err == nil
		}
	}
}

// isBetterThan puts accuracy first, then memory, and then time.
func (d *Design) isBetterThan(other *Design) bool {
	if !d.roundsWell() || !other.roundsWell() {
		return d.gain < other.gain
	}
	if !d.leavesRoom() || !other.leavesRoom() {
		return d.bytes() < other.bytes()
	}
	return d.Cycles() < other.Cycles()
}

// roundsWell reports whether rounding errors stay within the tolerance once the correction has magnified them.
// It allows for those in a cell's sum too, which grow as the root of its terms.
func (d *Design) roundsWell() bool {
	terms := float64(d.Points)
	for _, a := range d.axes {
		terms *= min(1, float64(a.width)/float64(a.length))
	}
	roundings := max(roundingsAllowed, math.Sqrt(terms))
	return d.gain <= max(harmlessGain, min(d.Tolerance/(roundings*d.roundoff()), d.mostGain()))
}

// mostGain keeps the two directions adjoint to rounding under a loose tolerance too, as iterative solvers need.
func (p *Problem) mostGain() float64 {
	if p.Double {
		return 256
	}
	return 12
}

// leavesRoom reports whether the limit has room for the FFT's scratch too, which may be as large as the grid.
func (d *Design) leavesRoom() bool {
	return d.bytes()+d.gridCells()*float64(d.elemBytes()) <= float64(d.Limit)
}

// bytes counts the grid, the correction, and the points twice, as they are while they are sorted. It cannot overflow.
func (d *Design) bytes() float64 {
	correction := float64(d.elemBytes() / 2)
	for _, modes := range d.Modes {
		correction *= float64(modes)
	}
	return d.gridCells()*float64(d.elemBytes()) + correction + 2*float64(d.Points)*float64(d.pointBytes())
}

// Cycles estimates one transform's time, to rank designs and to tell how many workers it is worth. Neither needs it to be close.
func (d *Design) Cycles() float64 { return d.gridCycles() + d.pointCycles() }

func (d *Design) gridCycles() float64 {
	const (
		perVectorAndLevel = 1.4 // of the FFT
		perByte           = 0.6 // to clear the grid, and bring it from memory
	)
	// The pass along each axis has only the modes of those before it.
	cycles, lines := 0.0, 1.0
	for _, a := range d.axes {
		cycles = cycles*float64(a.length) + lines*float64(a.length)*math.Log2(float64(a.length))
		lines *= float64(a.modes)
	}
	return cycles*perVectorAndLevel/float64(d.kernels.Lanes) + d.gridCells()*float64(d.elemBytes())*perByte
}

func (d *Design) pointCycles() float64 {
	const perKernel, perRow, perVector, perWeights = 8, 0.5, 1.3, 4
	vectors := float64(d.axes[cells].reach / d.kernels.Lanes)
	cycles := float64(d.axes[planes].width) * (perKernel + float64(d.axes[rows].width)*(perRow+perVector*vectors))
	for _, a := range d.axes[d.firstAxis():] {
		cycles += perWeights * float64(a.weightVectors(d.kernels))
	}
	return float64(d.Points) * cycles
}

func (d *Design) gridText() string { return d.text(func(a axis) int { return a.length }) }

func (d *Design) text(of func(axis) int) string {
	var parts []string
	for _, a := range d.axes[d.firstAxis():] {
		parts = append(parts, fmt.Sprint(of(a)))
	}
	return strings.Join(parts, "×")
}

func (d *Design) String() string {
	modes, widths := d.text(func(a axis) int { return a.modes }), d.text(func(a axis) int { return a.width })
	return fmt.Sprintf("%v complex%d, %s modes, %d points: a window of %s on a grid of %s", d.Level, 8*d.elemBytes(), modes, d.Points, widths, d.gridText())
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }
