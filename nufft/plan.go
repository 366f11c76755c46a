package nufft

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/callrules"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/gridding"
)

var (
	// ErrPoint means that a point is not finite.
	ErrPoint = gridding.ErrPoint
	// ErrTolerance means that a tolerance is negative or not a number, or too small for the precision.
	ErrTolerance = gridding.ErrTolerance
)

// Config describes a transform, apart from its points.
type Config struct {
	// Modes is the shape of the regular array: one to three lengths, in row-major order.
	Modes []int

	// Tolerance is the relative error that is allowed. The least is 1e-6 for complex64, and 1e-14 for complex128.
	// Zero means 1e-4 for complex64, and 1e-6 for complex128.
	Tolerance float64

	// Sign is that of Forward's exponent, −1 or +1, and Adjoint has the other. Zero means −1.
	Sign int

	// FFTOrder has the modes run 0, 1, …, −1, as an FFT's do. Otherwise they rise, with mode 0 at index n/2.
	FFTOrder bool
}

// Plan is a transform with its points. It keeps no reference to the caller's memory, and is safe for concurrent use.
type Plan[T fft.Complex] struct{ transform }

// A transform is a plan of either precision.
type transform struct {
	shape    []int // of the modes
	design   *gridding.Design
	points   gridding.Points // nil if there are none
	spectrum *spectrum       // likewise
	dtype    dlpack.DType
	settings callrules.Settings

	inUse  sync.RWMutex // calls share it, and Close waits for them
	closed bool
}

// NewPlan plans for the points whose angles along axis d of the modes are points[d]. There may be none.
// Their precision need not be that of T, which float64 points do not slow down.
//
// The options are [fft.WithWorkers], [fft.WithSIMD] and [fft.WithMemoryLimit]. The limit
// covers the sorted points, of which there may be 2³¹−1, the oversampled grid, and its FFT.
func NewPlan[T fft.Complex, F fft.Float](c Config, points [][]F, opts ...fft.Option) (*Plan[T], error) {
	var coordinates []gridding.Coordinates
	var counts []int
	size := int(unsafe.Sizeof(F(0)))
	for axis, angles := range points {
		coordinates = append(coordinates, gridding.Coordinates{Axis: axis, Data: unsafe.Pointer(unsafe.SliceData(angles)), Stride: size, Double: size == 8})
		counts = append(counts, len(angles))
	}
	return newPlan[T](c, coordinates, counts, opts)
}

// NewTensorPlan is like [NewPlan], with a tensor for each axis. Each is float32 or float64, of rank 1 and any stride.
func NewTensorPlan[T fft.Complex](c Config, points []*dlpack.Tensor, opts ...fft.Option) (p *Plan[T], err error) {
	if err := c.checkModes(len(points)); err != nil {
		return nil, err
	}
	var coordinates []gridding.Coordinates
	var counts []int
	var borrowRest func() error
	borrowRest = func() error {
		axis := len(coordinates)
		if axis == len(points) {
			p, err = newPlan[T](c, coordinates, counts, opts)
			return err
		}
		return points[axis].Borrow(func(v dlpack.View) error {
			if err := checkAngles(v, axis); err != nil {
				return err
			}
			size := int(v.DType().Bits / 8)
			coordinates = append(coordinates, gridding.Coordinates{Axis: axis, Data: v.Data(), Stride: v.Stride(0) * size, Double: size == 8})
			counts = append(counts, v.Len(0))
			return borrowRest()
		})
	}
	err = borrowRest()
	return p, err
}

func checkAngles(v dlpack.View, axis int) error {
	role := fmt.Sprintf("array of points along axis %d", axis)
	if v.DType() != dlpack.DTypeOf[float32]() && v.DType() != dlpack.DTypeOf[float64]() {
		return fmt.Errorf("%w: the %s is %v, not float32 or float64", fft.ErrDType, role, v.DType())
	}
	if v.Rank() != 1 {
		return fmt.Errorf("%w: the %s has %d dimensions, not 1", fft.ErrShape, role, v.Rank())
	}
	return callrules.CheckAddress(v, role)
}

func newPlan[T fft.Complex](c Config, coordinates []gridding.Coordinates, counts []int, opts []fft.Option) (*Plan[T], error) {
	p := &Plan[T]{transform{dtype: dlpack.DTypeOf[T]()}}
	if err := p.prepare(c, coordinates, counts, opts); err != nil {
		return nil, err
	}
	return p, nil
}

func (t *transform) prepare(c Config, coordinates []gridding.Coordinates, counts []int, opts []fft.Option) (err error) {
	defer engine.Recover(&err)
	t.settings, err = callrules.Resolve(opts)
	if err := cmp.Or(err, c.check(counts)); err != nil {
		return err
	}
	t.shape = slices.Clone(c.Modes)
	axes := griddedAxes(t.shape)
	problem := gridding.Problem{
		Modes:     pick(t.shape, axes),
		Points:    counts[0],
		Tolerance: cmp.Or(c.Tolerance, 1e-4),
		Double:    t.dtype == dlpack.DTypeOf[complex128](),
		Centered:  !c.FFTOrder,
		Mirrored:  c.Sign > 0,
		Level:     t.settings.Level,
		Limit:     t.settings.Limit,
	}
	if problem.Double {
		problem.Tolerance = cmp.Or(c.Tolerance, 1e-6)
	}
	t.design, err = gridding.NewDesign(problem)
	if err != nil || problem.Points == 0 {
		return err
	}
	for axis, angles := range coordinates {
		if !slices.Contains(axes, axis) {
			if err := angles.CheckFinite(problem.Points); err != nil {
				return err
			}
		}
	}
	t.points, err = t.design.NewPoints(pick(coordinates, axes), t.settings.Workers)
	if err != nil {
		return err
	}
	t.spectrum, err = newSpectrum(t.design, t.shape, axes)
	return err
}

// griddedAxes lists the axes that need a grid, of which there is at least one. An axis whose only mode is 0 has no part
// in the sums, and would multiply both the grid and the work by about the window's width.
func griddedAxes(shape []int) (axes []int) {
	for axis, n := range shape {
		if n > 1 {
			axes = append(axes, axis)
		}
	}
	if len(axes) == 0 {
		return []int{0}
	}
	return axes
}

func pick[E any](all []E, indices []int) (picked []E) {
	for _, i := range indices {
		picked = append(picked, all[i])
	}
	return picked
}

func (c *Config) check(counts []int) error {
	if err := c.checkModes(len(counts)); err != nil {
		return err
	}
	for axis, count := range counts {
		if count != counts[0] {
			return fmt.Errorf("%w: there are %d points along axis 0, and %d along axis %d", fft.ErrShape, counts[0], count, axis)
		}
	}
	if c.Sign < -1 || c.Sign > 1 {
		return fmt.Errorf("%w: the sign must be -1 or +1, not %d", fft.ErrOption, c.Sign)
	}
	return nil
}

func (c *Config) checkModes(axesOfPoints int) error {
	if len(c.Modes) < 1 || len(c.Modes) > 3 {
		return fmt.Errorf("%w: the modes have %d axes, and must have 1, 2 or 3", fft.ErrShape, len(c.Modes))
	}
	if slices.Min(c.Modes) < 1 {
		return fmt.Errorf("%w: the modes have the shape %v, and each length must be at least 1", fft.ErrShape, c.Modes)
	}
	if axesOfPoints != len(c.Modes) {
		return fmt.Errorf("%w: the modes have %d axes, and the points %d", fft.ErrShape, len(c.Modes), axesOfPoints)
	}
	return nil
}

// Forward takes row-major modes to the values at the points: the transform of type 2. For a batch,
// the slices hold the same number of items, one after another. They must not overlap.
func (p *Plan[T]) Forward(values, modes []T) error { return p.onSlices(values, modes, forward) }

// Adjoint takes the values at the points to row-major modes: the transform of type 1. For batches, see [Plan.Forward].
func (p *Plan[T]) Adjoint(modes, values []T) error { return p.onSlices(values, modes, adjoint) }

// ForwardTensor is [Plan.Forward] on tensors of T with any strides. The last axis
// of values has the points, and the last axes of modes have the modes. Those before are the batch, and must agree.
func (p *Plan[T]) ForwardTensor(values, modes *dlpack.Tensor) error {
	return p.onTensors(values, modes, forward)
}

// AdjointTensor is [Plan.Adjoint] on tensors like those of [Plan.ForwardTensor].
func (p *Plan[T]) AdjointTensor(modes, values *dlpack.Tensor) error {
	return p.onTensors(values, modes, adjoint)
}

// Close hands the plan's memory to later plans and calls, or to the system, without waiting for the garbage collector.
// It waits for the calls that are running. Later calls fail with [dlpack.ErrClosed], and a second Close does nothing.
func (p *Plan[T]) Close() error {
	if p == nil {
		return nil
	}
	p.inUse.Lock()
	defer p.inUse.Unlock()
	if p.spectrum != nil {
		p.points.Free()
		p.spectrum.memory.Release()
	}
	p.points, p.spectrum, p.closed = nil, nil, true
	return nil
}

// String names the window and the grid that were chosen. It is for people to read, and its form may change.
func (p *Plan[T]) String() string {
	if p == nil || p.design == nil {
		return "no plan"
	}
	return p.design.String()
}

var errNoPlan = fmt.Errorf("%w: the plan is closed, or was not made by NewPlan or NewTensorPlan", dlpack.ErrClosed)

func (p *Plan[T]) onTensors(values, modes *dlpack.Tensor, dir direction) error {
	if p == nil || p.design == nil {
		return errNoPlan
	}
	return p.run(values, modes, dir)
}

func (p *Plan[T]) onSlices(values, modes []T, dir direction) error {
	if p == nil || p.design == nil {
		return errNoPlan
	}
	perItem := 1
	for _, n := range p.shape {
		perItem *= n
	}
	items := len(modes) / perItem
	if len(modes)%perItem != 0 {
		return fmt.Errorf("%w: there are %d modes, which is no multiple of the %d in %v", fft.ErrShape, len(modes), perItem, p.shape)
	}
	if int64(len(values)) != int64(items)*int64(p.design.Points) {
		return fmt.Errorf("%w: there are %d values for %d items of %d points", fft.ErrShape, len(values), items, p.design.Points)
	}
	valuesTensor, err := dlpack.FromSlice(values, items, p.design.Points)
	if err != nil {
		return err
	}
	modesTensor, err := dlpack.FromSlice(modes, append([]int{items}, p.shape...)...)
	if err != nil {
		return err
	}
	return p.run(valuesTensor, modesTensor, dir)
}
