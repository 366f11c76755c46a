package fft

// Plans on bare addresses, for the C library. rawlayout.go checks a layout, and rawproblem.go makes a problem of it.

import (
	"fmt"
	"sync"
	"time"
	"unsafe"

	"github.com/dlfft/dlfft/internal/cache"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/rawplan"
	"github.com/dlfft/dlfft/internal/tuning"
	"github.com/dlfft/dlfft/plan"
)

func init() { rawplan.New = newRawPlan }

type rawPlan struct {
	rawLayout
	settings  settings
	transform []plan.Step // none for a copy
	scale     float64

	usual *rawRecipe // for arrays that lie as the layout said; nil if the batch is empty

	// Whether that serves a destination that starts at the source, and one apart from it.
	servesInPlace, servesApart bool

	// unusual takes a form to its recipe, which is planned when arrays first need it.
	unusual sync.Map
}

// A rawRecipe runs a plan on arrays of one form.
type rawRecipe struct {
	form      rawForm
	transform *engine.Transform
	secured   *engine.Secured
	call      engine.Call // without its arrays
}

func newRawPlan(given rawplan.Layout, options any) (rawplan.Plan, error) {
	op, err := rawOperation(&given)
	if err != nil {
		return nil, err
	}
	opts, budget, err := takeBudget(options.([]Option))
	if err != nil {
		return nil, err
	}
	p := new(rawPlan)
	if op == realToReal {
		p.settings, err = resolve(opts, normOption|orthogonalOption)
	} else {
		p.settings, op, err = resolveTransform(opts, op)
	}
	if err != nil {
		return nil, err
	}
	p.rawLayout, err = checkLayout(given, op)
	if err != nil {
		return nil, err
	}
	if err := p.chooseTransform(); err != nil {
		return nil, err
	}
	if p.isEmpty() {
		return p, nil
	}

	form := rawForm{splitSrc: p.src.countsParts(), splitDst: p.dst.countsParts(), overlapping: p.InPlace && !p.allowsInPlace()}
	p.servesInPlace = p.allowsInPlace() && (p.InPlace || !p.invertsReals())
	p.servesApart = !p.overwrites(form)
	if err := p.measure(form, budget); err != nil {
		return nil, err
	}
	p.usual, err = p.prepare(form)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// chooseTransform finds the steps and the scale that arrays of every form share.
func (p *rawPlan) chooseTransform() error {
	p.scale = 1
	dir := direction(p.Inverse || p.op == plan.RealInverseChain)
	switch {
	case len(p.Item) == 0:
	case p.op == realToReal:
		axes := trigAxes{rank: len(p.Kinds)}
		for _, kind := range p.Kinds {
			axes.kinds = append(axes.kinds, Kind(kind))
		}
		chain, err := axes.chain(&plan.Problem{Chain: p.op, Item: p.Item}, &p.settings, dir)
		if err != nil {
			return err
		}
		p.transform = chain.Steps // which have the scale
	default:
		p.transform = p.op.Steps
		p.scale = p.settings.norm.scale(p.Item, dir)
	}
	return nil
}

func (p *rawPlan) measure(form rawForm, budget time.Duration) error {
	problem := p.problem(p.transform, form)
	if problem.Check() != nil { // planning then says what is wrong
		return nil
	}
	if p.IfMeasured && !tuning.IsMeasured(problem, p.settings.level, budget) {
		return fmt.Errorf("%w: the problem has not been measured for %v", ErrOption, budget)
	}
	if budget == 0 {
		return nil
	}
	return tuning.LearnIfUseful(problem, p.settings.level, p.settings.effort(budget))
}

func (p *rawPlan) prepare(form rawForm) (*rawRecipe, error) {
	problem := p.problem(p.transform, form)
	transform, err := cache.Lookup(problem, p.settings.level, p.settings.limit)
	if err != nil {
		return nil, err
	}
	secured, err := engine.Secure(transform)
	if err != nil {
		return nil, err
	}
	call := engine.Call{Items: 1, Scale: p.scale, Workers: p.settings.workers, Limit: p.settings.limit}
	call.Inverse = p.Inverse && problem.Source == plan.Complex
	return &rawRecipe{form, transform, secured, call}, nil
}

func (p *rawPlan) Run(dst, src rawplan.Array) error {
	if p.usual == nil {
		return nil
	}
	if err := p.dst.complete(&dst); err != nil {
		return err
	}
	if err := p.src.complete(&src); err != nil {
		return err
	}
	addresses := uintptr(dst.Real) | uintptr(dst.Imag) | uintptr(src.Real) | uintptr(src.Imag)
	form := rawForm{splitSrc: p.src.isSplit(src), splitDst: p.dst.isSplit(dst), misaligned: addresses&uintptr(p.dst.partBytes-1) != 0}
	if form.splitDst && !form.misaligned && !areApart(p.dst.part(dst.Real), p.dst.part(dst.Imag)) {
		return fmt.Errorf("%w: the destination's real and imaginary parts share memory", ErrOverlap)
	}
	r := p.usual
	form.overlapping = r.form.overlapping
	usualServes := form == r.form && (form.overlapping || p.overlapIsHarmless(dst, src))
	if !usualServes {
		form.overlapping = true
		var err error
		r, err = p.unusualRecipe(form)
		if err != nil {
			return err
		}
	}
	call := r.call
	call.Dst, call.Src, call.Operand = dst.Real, src.Real, src.Imag
	r.secured.Run(&call, dst.Imag)
	return nil
}

func (p *rawPlan) unusualRecipe(form rawForm) (*rawRecipe, error) {
	known, isKnown := p.unusual.Load(form)
	if !isKnown {
		r, err := p.prepare(form)
		if err != nil {
			return nil, err
		}
		known, _ = p.unusual.LoadOrStore(form, r)
	}
	return known.(*rawRecipe), nil
}

// overlapIsHarmless reports whether arrays of the usual form share no more than its recipe allows.
func (p *rawPlan) overlapIsHarmless(dst, src rawplan.Array) bool {
	isHarmless := func(to, from unsafe.Pointer) bool {
		if to == from {
			return p.servesInPlace
		}
		return p.servesApart && areApart(p.dst.elements(to), p.src.elements(from))
	}
	if !p.Split {
		return isHarmless(dst.Real, src.Real)
	}
	for _, to := range [...]unsafe.Pointer{dst.Real, dst.Imag} {
		for _, from := range [...]unsafe.Pointer{src.Real, src.Imag} {
			if to != nil && from != nil && !isHarmless(to, from) {
				return false
			}
		}
	}
	return true
}

func (p *rawPlan) String() string {
	if p.usual == nil {
		return "nothing to do: the batch is empty"
	}
	return p.usual.transform.String()
}
