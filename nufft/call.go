package nufft

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/callrules"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/gridding"
	"github.com/dlfft/dlfft/internal/strided"
)

type direction bool

const forward, adjoint direction = false, true

// A call is a transform with its tensors, while they are borrowed.
type call struct {
	*transform
	direction     direction
	values, modes dlpack.View
	modesTensor   *dlpack.Tensor
	batch         []int // its shape
}

func (t *transform) run(values, modes *dlpack.Tensor, dir direction) (err error) {
	defer engine.Recover(&err)
	t.inUse.RLock()
	defer t.inUse.RUnlock()
	if t.closed {
		return errNoPlan
	}
	// A handle of its own lets the call slice the items, even if the caller's is closed meanwhile.
	modes, err = modes.Share()
	if err != nil {
		return err
	}
	defer closeInto(&err, modes)
	return values.Borrow(func(valuesView dlpack.View) error {
		return modes.Borrow(func(modesView dlpack.View) error {
			c := call{transform: t, direction: dir, values: valuesView, modes: modesView, modesTensor: modes}
			if err := c.check(); err != nil {
				return err
			}
			return c.runBatch()
		})
	})
}

func closeInto(err *error, t *dlpack.Tensor) { *err = cmp.Or(*err, t.Close()) }

// check compares the tensors with the plan and with each other, and sets c.batch.
func (c *call) check() error {
	if err := cmp.Or(c.checkNumbers(c.values, "array of values"), c.checkNumbers(c.modes, "array of modes")); err != nil {
		return err
	}
	modes, values := shapeOf(c.modes), shapeOf(c.values)
	c.batch = modes[:max(0, len(modes)-len(c.shape))]
	if !slices.Equal(modes[len(c.batch):], c.shape) {
		return fmt.Errorf("%w: the modes have the shape %v, which does not end in the plan's %v", fft.ErrShape, modes, c.shape)
	}
	if want := slices.Concat(c.batch, []int{c.design.Points}); !slices.Equal(values, want) {
		return fmt.Errorf("%w: the values have the shape %v, but %d points and modes of %v need %v", fft.ErrShape, values, c.design.Points, modes, want)
	}
	if c.direction == forward {
		return callrules.CheckDestination(c.values, c.modes)
	}
	return callrules.CheckDestination(c.modes, c.values)
}

func (c *call) checkNumbers(v dlpack.View, role string) error {
	if v.DType() != c.dtype {
		return fmt.Errorf("%w: the %s is %v, and the plan is for %v", fft.ErrDType, role, v.DType(), c.dtype)
	}
	return callrules.CheckAddress(v, role)
}

func shapeOf(v dlpack.View) []int {
	shape := make([]int, v.Rank())
	for axis := range shape {
		shape[axis] = v.Len(axis)
	}
	return shape
}

func (c *call) elemBytes() int { return int(c.dtype.Bits / 8) }

// runBatch first gives each worker whole items and a grid of its own, while there are items enough for all.
// The rest go one at a time on one grid, and the workers share each of them.
func (c *call) runBatch() error {
	if slices.Contains(c.batch, 0) {
		return nil
	}
	if c.points == nil {
		c.runWithoutPoints()
		return nil
	}
	items := 1
	for _, n := range c.batch {
		items *= n
	}
	whole, team := 0, gridding.WorkersFor(float64(items)*c.design.Cycles(), c.settings.Workers)
	if team > 1 && c.hasGridsFor(team) {
		whole = items - items%team
	}
	if err := c.runItems(0, whole, team, 1); err != nil {
		return err
	}
	return c.runItems(whole, items, 1, c.settings.Workers)
}

// hasGridsFor reports whether each of some workers may have a grid of its own.
func (c *call) hasGridsFor(workers int) bool {
	const (
		mostBytes = 64 << 20 // larger grids have tiles enough to share, and would be mapped anew for each call
		fftRoom   = 4        // times the grid, which is ample for its FFT's tables and scratch
		leastRoom = 4 << 20
	)
	grid := int64(c.design.GridBytes())
	return grid <= mostBytes/int64(workers) && fftRoom*grid+leastRoom <= c.spareBytes()/int64(workers)
}

// spareBytes is what the limit leaves for grids and their FFTs.
func (c *call) spareBytes() int64 {
	return c.settings.Limit - int64(c.points.Bytes()) - int64(c.design.CorrectionBytes())
}

// runItems transforms the items from first up to end. It has that many grids in use at once, with that many workers on each.
func (c *call) runItems(first, end, grids, workers int) error {
	if first == end {
		return nil
	}
	gridBytes := c.design.GridBytes()
	forFFT := max(1, c.spareBytes()/int64(grids)-int64(gridBytes))
	opts := []fft.Option{fft.WithWorkers(workers), fft.WithSIMD(c.settings.Level), fft.WithMemoryLimit(forFFT)}
	var failure atomic.Pointer[error]
	err := engine.RunTasks(end-first, grids, gridBytes, func(task int, grid unsafe.Pointer) {
		if failure.Load() != nil {
			return
		}
		if err := c.runItem(first+task, grid, workers, opts); err != nil {
			failure.Store(&err)
		}
	})
	if failed := failure.Load(); failed != nil {
		err = *failed
	}
	if errors.Is(err, fft.ErrTooLarge) {
		return fmt.Errorf("%w, once the points and the grid have their part of %d", err, c.settings.Limit)
	}
	return err
}

func (c *call) runItem(item int, grid unsafe.Pointer, workers int, opts []fft.Option) (err error) {
	values := gridding.Values{Data: c.values.Data(), Stride: c.values.Stride(len(c.batch)) * c.elemBytes()}
	modes := c.modesTensor
	for axis, n := range slices.Backward(c.batch) {
		index := item % n
		item /= n
		values.Data = unsafe.Add(values.Data, index*c.values.Stride(axis)*c.elemBytes())
		modes, err = modes.Slice(axis, index, index+1, 1)
		if err != nil {
			return err
		}
		defer closeInto(&err, modes)
	}

	if c.direction == forward {
		if err := c.spectrum.run(modes, grid, forward, opts); err != nil {
			return err
		}
		return c.points.Interpolate(values, grid, workers)
	}
	if err := c.points.Spread(grid, values, workers); err != nil {
		return err
	}
	return c.spectrum.run(modes, grid, adjoint, opts)
}

// runWithoutPoints writes the modes' empty sums.
func (c *call) runWithoutPoints() {
	if c.direction == forward {
		return
	}
	var axes []strided.Axis
	for axis := range c.modes.Rank() {
		axes = append(axes, strided.Axis{Len: c.modes.Len(axis), Dst: c.modes.Stride(axis) * c.elemBytes()})
	}
	strided.Clear(c.modes.Data(), strided.Merged(axes), c.elemBytes())
}
