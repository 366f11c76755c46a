package peer

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
)

const (
	// Small items are multiplied several to a call, by a response repeated up to half of a level 1 cache.
	tileBytes = 16 << 10
	// Rival set-ups are tried in turn for this long, within these bounds on the number of turns.
	fewestTrials = 3
	trialTime    = 50 * time.Millisecond
	mostTrials   = 25
)

// Planner makes a library's plain transforms for the parts of one buffer, and owns them until Close.
type Planner interface {
	// Transform goes from b's signal to its spectrum, or backward, unscaled. It may overwrite b.
	Transform(b *workload.Buffer, backward bool) (Step, error)
	// Products lists the ways in which this library's user could multiply.
	Products() []Product
	Close()
}

// Product prepares data *= response, over the whole memory of two complex arrays of one size.
type Product func(data, response workload.Array) Step

// Stepwise makes a [Library.Plan] of plain transforms. A filter is then three
// separate steps, arranged in the way that is fastest on the buffer.
func Stepwise(newPlanner func() Planner) func(*workload.Buffer) (Transform, error) {
	return func(b *workload.Buffer) (transform Transform, err error) {
		planner := newPlanner()
		if b.Op.IsFilter() {
			transform.Step, err = fastestFilter(b, planner)
		} else {
			transform.Step, err = planner.Transform(b, b.Op.IsInverse())
		}
		if err != nil {
			planner.Close()
			return Transform{}, err
		}
		transform.Close = planner.Close
		return transform, nil
	}
}

// threeSteps is an unfused filter, with 1/N folded into its response.
type threeSteps struct {
	planner  Planner
	product  Product        // nil for a bare filter
	response workload.Array // for a tile of items
}

func fastestFilter(b *workload.Buffer, planner Planner) (Step, error) {
	tile, groups := b.Batch, []int{b.Batch}
	if b.Layout != workload.ChannelsLast { // where items cannot be taken apart
		tile = max(1, min(b.Batch, tileBytes/(len(b.Spectrum.Memory)/b.Batch)))
		for b.Batch%tile != 0 {
			tile--
		}
		groups = slices.Compact([]int{1, tile, b.Batch})
	}
	f := threeSteps{planner: planner}
	if !b.Bare {
		f.response = b.Response(tile, b.Layout, 1/float64(b.Points()))
		if err := f.chooseProduct(b); err != nil {
			return Step{}, err
		}
	}
	var filters []Step
	for _, group := range groups {
		filter, err := f.inGroups(b, group)
		if err != nil {
			return Step{}, err
		}
		filters = append(filters, filter)
	}
	b.Fill()
	best, err := fastest(filters, func() { b.Reserve(1) })
	return filters[best], err
}

func (f *threeSteps) chooseProduct(b *workload.Buffer) error {
	var multiplications []Step
	products := f.planner.Products()
	for _, f.product = range products {
		multiplications = append(multiplications, sequence(f.multiply(b)))
	}
	best, err := fastest(multiplications, b.Fill) // a product alone shrinks the data by N
	f.product = products[best]
	return err
}

// inGroups takes so many items through all three steps before it starts on the next.
func (f threeSteps) inGroups(b *workload.Buffer, items int) (Step, error) {
	var steps []Step
	for _, part := range b.Split(items) {
		forward, err := f.planner.Transform(part, false)
		if err != nil {
			return Step{}, err
		}
		backward, err := f.planner.Transform(part, true)
		if err != nil {
			return Step{}, err
		}
		steps = append(append(append(steps, forward), f.multiply(part)...), backward)
	}
	filter := sequence(steps)
	product := "no product"
	if f.product != nil {
		product = steps[1].Recipe
	}
	filter.Recipe = fmt.Sprintf("forward, %s and backward, on %d of %d items at a time\n%s", product, items, b.Batch, steps[0].Recipe)
	return filter, nil
}

func (f threeSteps) multiply(b *workload.Buffer) (steps []Step) {
	if f.product == nil {
		return nil
	}
	for _, tile := range b.Split(min(b.Batch, f.response.Shape[0])) {
		steps = append(steps, f.product(tile.Spectrum, f.response.Items(0, tile.Batch)))
	}
	return steps
}

func sequence(steps []Step) (all Step) {
	for _, step := range steps {
		all.Overhead += step.Overhead
		if step.Slowdown != nil {
			all.Slowdown = step.Slowdown
		}
	}
	all.Run = func() error {
		for i := range steps {
			if err := steps[i].Run(); err != nil {
				return err
			}
		}
		return nil
	}
	return all
}

// fastest gives the index of the rival with the shortest call, since noise only ever slows one.
// Before each call, renew keeps the data in range.
func fastest(rivals []Step, renew func()) (best int, err error) {
	shortest := time.Duration(math.MaxInt64)
	began := time.Now()
	for trial := 0; len(rivals) > 1 && trial < mostTrials && (trial < fewestTrials || time.Since(began) < trialTime); trial++ {
		for i, rival := range rivals {
			renew()
			start := time.Now()
			if err := rival.Run(); err != nil {
				return 0, err
			}
			if elapsed := time.Since(start) - rival.Overhead; elapsed < shortest {
				best, shortest = i, elapsed
			}
		}
	}
	return best, nil
}
