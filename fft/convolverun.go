package fft

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/recipe"
)

// convolveAs shares the groups among teams, each with staging of its own. A team
// is one worker, unless there are fewer groups than workers.
func convolveAs[T Float | Complex](c *convolution) error {
	teams := min(c.settings.workers, c.groups, recipe.MaxWorkers)
	err := c.checkFit(teams)
	for errors.Is(err, ErrTooLarge) && teams > 1 {
		teams /= 2
		err = c.checkFit(teams)
	}
	if err != nil {
		return err
	}
	filter, err := paddedFilter[T](c, teams)
	if err != nil {
		return err
	}

	var taken atomic.Int64
	work := func(staging []T) error {
		var item, result patch
		for index := taken.Add(1) - 1; index < int64(c.groups); index = taken.Add(1) - 1 {
			padded := staging[:c.group(int(index), &item, &result)]
			stage(padded, &item)
			if err := filter.Apply(padded, padded); err != nil {
				return err
			}
			copyPatch(padded, &result, true)
		}
		return nil
	}
	faults := make([]error, teams)
	var others sync.WaitGroup
	for team := 1; team < teams; team++ {
		others.Go(func() { faults[team] = engine.WithScratch(c.groupLen, work) })
	}
	faults[0] = engine.WithScratch(c.groupLen, work)
	others.Wait()
	return cmp.Or(faults...)
}

// filterLimit is one team's share of the memory, less its staging.
func (c *convolution) filterLimit(teams int) int64 {
	return min(c.settings.limit, math.MaxInt)/int64(teams) - int64(c.groupLen*c.elementSize)
}

// checkFit plans the filter, so that a call is refused before any item or response is allocated.
func (c *convolution) checkFit(teams int) error {
	problem, spectrum, err := describeFilter(c.paddedShape, c.op, c.double, nil, nil)
	if err != nil {
		return err
	}
	s, responseBytes := c.settings, int64(spectrum.Repeat.Dst*complexData.elementSize(c.double))
	if s.limit = c.filterLimit(teams); s.limit <= responseBytes {
		return fmt.Errorf("%w: items padded to %v need %d bytes and the kernel's response %d, and the limit is %d",
			ErrTooLarge, c.paddedShape, c.groupLen*c.elementSize, responseBytes, c.settings.limit)
	}
	s.limit -= responseBytes
	if _, err := s.lookup(&problem); err != nil {
		return fmt.Errorf("%w, after items padded to %v and the kernel's response", err, c.paddedShape)
	}
	return nil
}

// paddedFilter prepares the kernel, to run within one team's share of the workers and the memory.
func paddedFilter[T Float | Complex](c *convolution, teams int) (filter *Filter[T], err error) {
	s := c.settings
	opts := []Option{WithWorkers(s.workers / teams), WithSIMD(s.level), WithMemoryLimit(c.filterLimit(teams))}
	if s.correlate {
		opts = append(opts, WithCorrelation())
	}
	// A whole group's scratch is taken, for the first team to reuse.
	err = engine.WithScratch(c.groupLen, func(staging []T) (err error) {
		kernel := staging[:c.paddedLen]
		stage(kernel, &c.kernel)
		filter, err = newFilter[T](c.op, spatialKernel, spanOf(kernel), c.paddedShape, opts)
		return err
	})
	return filter, err
}

// stage fills padded with a patch, and zeros around it.
func stage[T Float | Complex](padded []T, p *patch) {
	clear(padded)
	copyPatch(padded, p, false)
}

// copyPatch copies to padded, or back from it, in the order of the caller's memory.
func copyPatch[T Float | Complex](padded []T, p *patch, back bool) {
	p.loops = slices.DeleteFunc(p.loops, func(l copyLoop) bool { return l.count == 1 })
	if len(p.loops) == 0 {
		p.loops = append(p.loops, copyLoop{count: 1})
	}
	slices.SortFunc(p.loops, func(a, b copyLoop) int { return cmp.Compare(abs(b.outside), abs(a.outside)) })
	copyLoops(padded[p.at:], p.data, p.loops, back)
}

func copyLoops[T Float | Complex](staged []T, outside unsafe.Pointer, loops []copyLoop, back bool) {
	l := loops[0]
	step := l.outside * int(unsafe.Sizeof(staged[0]))
	switch contiguous := l.outside == 1 && l.staged == 1; {
	case len(loops) > 1:
		for i := range l.count {
			copyLoops(staged[i*l.staged:], unsafe.Add(outside, i*step), loops[1:], back)
		}
	case contiguous && back:
		copy(unsafe.Slice((*T)(outside), l.count), staged)
	case contiguous:
		copy(staged, unsafe.Slice((*T)(outside), l.count))
	case back:
		for i := range l.count {
			*(*T)(unsafe.Add(outside, i*step)) = staged[i*l.staged]
		}
	default:
		for i := range l.count {
			staged[i*l.staged] = *(*T)(unsafe.Add(outside, i*step))
		}
	}
}
