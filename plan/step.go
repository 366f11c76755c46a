package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/solver"
)

// A Step takes one array to another. It is plain data: a struct without pointers, maps or functions.
//
// These three methods are all that a step needs. The interfaces below are for those that can do more.
type Step interface {
	// result gives the shape that the step makes.
	result(shape) shape
	// spans reports whether it works along a dimension. Along any other, an array can be cut anywhere.
	spans(d int) bool
	// plan takes a chunk from one array to another.
	plan(p part, from, to array) []node
}

// A stationary step leaves each element's place along the dimensions as it is.
type stationary interface {
	// worksInPlace reports whether its two arrays can be one, which may be the destination.
	worksInPlace(shape) bool
}

// A viewer may give its result without moving anything.
type viewer interface {
	view(array) (array, bool)
}

// A repeater is a viewer whose result has each element many times. It is best never written out.
type repeater interface {
	viewer
	repeats()
}

// A gatherer adds up the places along a dimension. It can take them one after another, as the steps before it finish them.
type gatherer interface {
	gathers() (dimension int)
	planAfter(p part, before steps, from, to array) []node
}

// A nester has a dimension whose places lie along another, as frames do. That one comes just outside it in scratch and in loops.
type nester interface {
	nests() (inner, outer int)
}

// A tiler copies its items to scratch a tile at a time, and so has its own way to cut a batch.
type tiler interface {
	planBatch(batch) node
}

// A reader has formulas, and lists the inputs that those read.
type reader interface {
	reads() []int
}

// A transformer has tables for some lines, and gives the length of the longest.
type transformer interface {
	longestLine(shape) int
}

type shape = solver.Shape

// An array holds a chunk.
type array struct {
	solver.Array
	isOwn bool // nothing else needs its elements, so a step may overwrite them
}

// narrowed has count places along a dimension, from the first on.
func (a array) narrowed(d, first, count int) array {
	a.Place = a.Plus(first * a.Strides[d])
	a.Shape = a.With(d, count)
	return a
}

// steps is some that follow one another.
type steps []Step

func (s steps) result(from shape) shape {
	for _, step := range s {
		from = step.result(from)
	}
	return from
}

// shapes lists that of the source, and then that after each step.
func (s steps) shapes(from shape) []shape {
	all := []shape{from}
	for i, step := range s {
		all = append(all, step.result(all[i]))
	}
	return all
}

func (s steps) spans(d int) bool {
	return slices.ContainsFunc(s, func(step Step) bool { return step.spans(d) })
}

func (s steps) reads() (inputs []int) {
	for _, step := range s {
		if r, isReader := step.(reader); isReader {
			inputs = append(inputs, r.reads()...)
		}
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

func (s steps) longestLine(from shape) (longest int) {
	for _, step := range s {
		if t, isTransformer := step.(transformer); isTransformer {
			longest = max(longest, t.longestLine(from))
		}
		from = step.result(from)
	}
	return longest
}

// worksInPlace reports whether an array of that shape can go through all of the steps where it lies.
func (s steps) worksInPlace(from shape) bool {
	for _, step := range s {
		inPlace, isStationary := step.(stationary)
		if !isStationary || !inPlace.worksInPlace(from) {
			return false
		}
	}
	return true
}

// view gives the result of steps that need not move anything.
func (s steps) view(a array) (array, bool) {
	for _, step := range s {
		v, isView := step.(viewer)
		if isView {
			a, isView = v.view(a)
		}
		if !isView {
			return a, false
		}
	}
	a.isOwn = false
	return a, true
}

// lone gives the only step, if that is a T.
func lone[T any](s steps) (step T, ok bool) {
	if len(s) == 1 {
		step, ok = s[0].(T)
	}
	return step, ok
}

func is[T any](step Step) bool {
	_, ok := step.(T)
	return ok
}

// isElementwise reports whether a step takes each element by itself.
func isElementwise(step Step) bool { return is[Formula](step) || is[accumulate](step) }
