package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// Transform is the link that calls one of the usual chains, or a [Trigonometric] one.
type Transform struct {
	Chain      *Chain
	Dimensions []int // that chain's axes
	Inverse    bool
	Scale      float64
	Reals      int // along the last dimension, if the chain halves that or undoes so

	response Operand
	padded   bool // it is one pass, to lines twice as long
	settled  map[string]any
}

func (t Transform) String() string {
	return fmt.Sprint(t.Chain.Name, t.Dimensions, t.Inverse, t.Scale, t.Reals)
}

func (t Transform) operand() Operand { return t.response }

func (t Transform) spans(d int) bool { return slices.Contains(t.Dimensions, d) }

func (t Transform) last() int { return t.Dimensions[len(t.Dimensions)-1] }

func (t Transform) result(s shape) shape {
	switch {
	case t.Chain.Source == HalfSpectrum:
		return shape{Real, s.with(t.last(), t.Reals).lens}
	case t.Chain.Result == HalfSpectrum:
		return shape{Complex, s.with(t.last(), t.Reals/2+1).lens}
	case t.padded:
		return s.with(t.last(), 2*s.lens[t.last()])
	}
	return s
}

func (t Transform) plan(s slab, from, to array) []node {
	settled := s.settled
	s.settled = t.settled
	body := s.Sequence(func() []node { return t.body(s, from, to) })
	call := &recipe.Call{Cost: body.Needs(), Inverse: t.Inverse, Scale: t.Scale * s.recipe.Gain, Body: body}
	s.settled, s.recipe.Gain = settled, 1
	return []node{call}
}

func (t Transform) body(s slab, from, to array) []node {
	if t.padded {
		return []node{s.paddedPass(t.last(), from, to)}
	}
	item, others := split(s.axes(from, to, s.operand(t.response, from.shape)), t.Dimensions...)
	if t.Chain.Source == HalfSpectrum {
		item[len(item)-1].Len = t.Reals
	}
	if parts := s.partsOf(from.format); t.Chain.Source == Real {
		others = append(others, axis{Len: parts.Len, Src: parts.Src, Dst: parts.Dst})
	}
	problem := &Problem{Chain: *t.Chain, Double: s.double, Overwrite: from.Buffer >= recipe.FirstScratch}
	at := Ports{from.place, to.place, s.operand(t.response, from.shape).place}
	return newChain(s.Solver, problem, at, item, strided.Merged(others), strided.Single, axis{}).rest()
}

// along gives the transform's pass along one dimension.
func (t Transform) along(d int) Transform {
	if trig, ok := t.Chain.Steps[0].(Trigonometric); ok {
		t.Chain = NewChain(Real, Trigonometric{Bases: trig.Bases[slices.Index(t.Dimensions, d):][:1]})
	} else if t.Chain.Source != Complex && d != t.last() {
		t.Chain, t.Inverse = ComplexChain, t.Chain.Source == HalfSpectrum
	}
	t.Dimensions, t.settled = []int{d}, map[string]any{}
	return t
}

// passOrder lists the dimensions with the rows first or last, but for a halved one, whose place is fixed.
func (s slab) passOrder(t Transform, rowsLast bool) []int {
	isHalved := func(d int) bool { return d == t.last() && t.Chain.Source != t.Chain.Result }
	order := slices.DeleteFunc(slices.Clone(s.order), func(d int) bool { return !t.spans(d) || isHalved(d) })
	if rowsLast {
		slices.Reverse(order)
	}
	switch {
	case t.Chain.Result == HalfSpectrum:
		return slices.Insert(order, 0, t.last())
	case t.Chain.Source == HalfSpectrum:
		return append(order, t.last())
	}
	return order
}

// arranged splits a transform into passes where its neighbours can ride on them. Each axis is then padded
// just before its own pass and cropped just after it, so no line of zeros is transformed, nor any that is dropped.
func (s slab) arranged(links Linked, source shape) (done Linked) {
	if filter, ok := asFilter(links); ok {
		return Linked{filter}
	}
	for len(links) > 0 {
		t, ok := links[0].(Transform)
		if !ok {
			done, links = append(done, links[0]), links[1:]
			continue
		}
		var pads, crops Linked
		for len(done) > 0 && resizes(done[len(done)-1], t, 1) {
			pads, done = slices.Insert(pads, 0, done[len(done)-1]), done[:len(done)-1]
		}
		for links = links[1:]; len(links) > 0 && resizes(links[0], t, -1); links = links[1:] {
			crops = append(crops, links[0])
		}
		item := pads.result(done.result(source))
		itemBytes := s.peakBytes(Linked{t}, item) / float64(s.lines(Linked{t}, item))
		loads, stores := len(done) > 0 && isElementwise(done[len(done)-1]), len(links) > 0 && (isElementwise(links[0]) || is[Sum](links[0]))
		if t.settled = map[string]any{}; len(pads)+len(crops) == 0 && (itemBytes <= s.idealBytes() || !loads && !stores) {
			done = append(done, t)
			continue
		}
		for _, d := range s.passOrder(t, len(pads) > 0 || len(crops) == 0 && !loads && itemBytes > float64(s.l2)) {
			elsewhere := func(l Link) bool { return !l.spans(d) }
			done = slices.Concat(done, s.withPads(slices.DeleteFunc(slices.Clone(pads), elsewhere), t.along(d)), slices.DeleteFunc(slices.Clone(crops), elsewhere))
			t.Scale = 1
		}
	}
	return done
}

// resizes reports whether a link changes the length of one of a transform's dimensions, in the direction of sign.
func resizes(link Link, t Transform, sign int) bool {
	r, ok := link.(Resize)
	return ok && t.spans(r.Dimension) && (r.To-r.From)*sign > 0
}

// asFilter makes one link of a transform, a complex product and the inverse, which a filter's chain fuses further.
func asFilter(links Linked) (Transform, bool) {
	if len(links) != 3 {
		return Transform{}, false
	}
	there, _ := links[0].(Transform)
	product, _ := links[1].(Elementwise)
	back, _ := links[2].(Transform)
	filter := Transform{Dimensions: there.Dimensions, Scale: there.Scale * back.Scale, response: product.Operand, settled: map[string]any{}}
	switch {
	case product.Kind != kernel.Multiply || product.Conjugate:
	case there.Chain == ComplexChain && back.Chain == ComplexChain && !there.Inverse && back.Inverse:
		filter.Chain = FilterChain
	case there.Chain == RealForwardChain && back.Chain == RealInverseChain && there.Reals == back.Reals:
		filter.Chain = RealFilterChain
	}
	return filter, filter.Chain != nil
}

// leastLines is how many lines the links need in a slab to fill their lanes.
func (s slab) leastLines(links Linked, from shape) int {
	least, shapes := 1, links.shapes(from)
	for i, link := range links {
		t, ok := link.(Transform)
		if !ok || len(t.Dimensions) > 1 {
			continue
		}
		n, lines := max(shapes[i].lens[t.last()], shapes[i+1].lens[t.last()]), s.lanes
		if t.Chain.Source != Complex {
			lines *= 2
		}
		if t.Chain.Source != t.Chain.Result && n%2 == 0 {
			n, lines = n/2, s.lanes
		}
		if lines > s.lanes || n < minLoneLine || s.rowFits(n) && len(s.rowMethods(n, Signs{})) == 0 {
			others := s.lines(Linked{t}, shapes[i]) / s.lines(links, from) // that other links span
			least = max(least, ceilDiv(lines, others))
		}
	}
	return least
}
