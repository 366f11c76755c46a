package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

// Transform is the step for a Fourier, cosine or sine transform.
type Transform struct {
	Kind    Kind
	Along   []int   // its dimensions, of which a real transform halves the last; nil means the problem's item
	Inverse bool    // a complex one goes back
	Scale   float64 // 0 means the call's, and then a complex one that is no inverse also has the call's direction
	Reals   int     // the length that an InverseRealDFT gives, if it names its dimensions
	Bases   []Basis // of a RealToReal, one for each dimension

	// Rewriting sets the rest.
	before, after *Formula // which ride on its first and last trips
	middle        *Formula // which makes it a filter
	padded        bool     // it is one pass, to lines twice as long
	scope         string   // starts the names of its decisions
}

type (
	// Kind is what a transform does.
	Kind = solver.Kind
	// A Basis is a transform of reals to reals.
	Basis = solver.Basis
	// A Family is the waves of a basis.
	Family = solver.Family
)

// The kinds.
const (
	DFT            = solver.DFT
	CenteredDFT    = solver.CenteredDFT
	RealDFT        = solver.RealDFT
	InverseRealDFT = solver.InverseRealDFT
	RealToReal     = solver.RealToReal
)

// The families.
const (
	Cosine      = solver.Cosine
	Sine        = solver.Sine
	Hartley     = solver.Hartley
	Halfcomplex = solver.Halfcomplex
)

func (t Transform) last() int { return t.Along[len(t.Along)-1] }

func (t Transform) spans(d int) bool { return slices.Contains(t.Along, d) }

// isBare reports whether no formula rides on it.
func (t Transform) isBare() bool { return t.before == nil && t.after == nil }

// apart lists the bare transform between its riders.
func (t Transform) apart() (s steps) {
	before, after := t.before, t.after
	t.before, t.after = nil, nil
	if before != nil {
		s = append(s, *before)
	}
	s = append(s, t)
	if after != nil {
		s = append(s, *after)
	}
	return s
}

func (t Transform) result(s shape) shape {
	last := t.last()
	switch {
	case !t.isBare():
		return t.apart().result(s)
	case t.Kind == InverseRealDFT:
		return shape{Format: Real, Lens: s.With(last, t.Reals).Lens}
	case t.Kind == RealDFT:
		return shape{Format: Complex, Lens: s.With(last, s.Lens[last]/2+1).Lens}
	case t.padded:
		return s.With(last, 2*s.Lens[last])
	}
	return s
}

// lens gives the lengths of its axes. That of a halved one counts the reals.
func (t Transform) lens(from shape) (lens []int) {
	to := t.result(from)
	for _, d := range t.Along {
		lens = append(lens, from.Lens[d])
	}
	if t.Kind != RealDFT {
		lens[len(lens)-1] = to.Lens[t.last()]
	}
	return lens
}

func (t Transform) longestLine(from shape) int { return slices.Max(t.lens(from)) }

func (t Transform) formulas() (s steps) {
	for _, f := range []*Formula{t.before, t.middle, t.after} {
		if f != nil {
			s = append(s, *f)
		}
	}
	return s
}

func (t Transform) reads() []int { return t.formulas().reads() }

func (t Transform) worksInPlace(s shape) bool {
	readsDestination := slices.ContainsFunc(t.formulas(), func(f Step) bool { return f.(Formula).readsDestination })
	return !readsDestination && t.result(s).Equals(s)
}

// isOnePass reports whether it visits each element once.
func (t Transform) isOnePass(from shape) bool { return t.middle == nil && isLine(steps{t}, from) }

func (t Transform) plan(p part, from, to array) []node {
	defer p.Within(t.scope)()
	if !t.isBare() {
		return t.planWithRiders(p, from, to)
	}
	request, done := t.request(p, from, to, nil)
	defer done()
	return t.call(p, func() []node { return p.Transform(request) })
}

// call gives what plan makes the transform's own direction and scale. If that is nothing, it returns nil.
func (t Transform) call(p part, plan func() []node) []node {
	if t.Scale == 0 && !t.Inverse {
		return plan()
	}
	return p.Call(t.Inverse, t.Scale, plan)
}

// request describes the transform to the solver. Loops follow its formula's arrays and any others until done is called.
func (t Transform) request(p part, from, to array, others []solver.Array) (r solver.Transform, done func()) {
	r = solver.Transform{Kind: t.Kind, Bases: t.Bases, Ports: ports(from, to), Chunk: strided.Single, Overwrite: from.isOwn, Padded: t.padded}
	response, hasResponse := t.response(p)
	if !hasResponse {
		r.Middle = p.bind(t.middle, Complex)
	}
	done = p.Follow(slices.Concat(others, r.Middle.Arrays())...)
	axes := p.axes(from, to)
	for i, n := range t.lens(from.Shape) {
		axes[t.Along[i]].Len = n
	}
	if hasResponse {
		r.With = response.Place
		for d, stride := range response.Strides {
			axes[d].Operand = stride
		}
	}
	if p.chunk != none && !t.spans(p.chunk) {
		r.Chunk = axes[p.chunk]
		axes[p.chunk] = strided.Single
	}
	r.Item, r.Batch = solver.Split(axes, t.Along...)
	if t.Kind == RealToReal {
		r.Batch = append(r.Batch, p.partsOf(from.Format))
	}
	r.Batch = strided.Merged(r.Batch)
	// A filter that may go in lanes keeps its response as it is, for calls with few items too.
	isWholeProblem := !is[OverlapSave](p.problem.Steps[0])
	prefersLanes := p.problem.Prepared && isWholeProblem && p.PrefersLanes(r, recipe.Open)
	r.Prepared = p.problem.Prepared && !prefersLanes
	return r, done
}

// inLanes has each item of a batch go through the transform in a lane of its own, or returns nil.
func (t Transform) inLanes(b batch) []node {
	b.chunk = b.open
	request, done := t.request(b.part, b.from, b.to, nil)
	defer done()
	if b.open != none {
		request.Batch = append(request.Batch, request.Chunk.Every(1, recipe.Open))
		request.Chunk = strided.Single
	}
	return t.call(b.part, func() []node { return b.BatchInLanes(request) })
}

// chunkInLanes does so for a chunk that is on its way through several steps.
func (t Transform) chunkInLanes(p part, from, to array) []node {
	if !t.isBare() || t.middle != nil {
		return nil
	}
	defer p.Within(t.scope)()
	if t.Kind == RealToReal {
		defer p.InReals()()
	}
	request, done := t.request(p, from, to, nil)
	defer done()
	return t.call(p, func() []node { return p.BatchInLanes(request) })
}
