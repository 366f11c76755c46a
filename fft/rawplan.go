package fft

// Plans on bare addresses, for the C library. The engine runs on the caller's arrays
// where it can, and otherwise on a buffer between them; see rawstaging.go.

import (
	"fmt"
	"sync"
	"time"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/rawplan"
	"github.com/dlfft/dlfft/internal/tuning"
	"github.com/dlfft/dlfft/plan"
)

func init() { rawplan.New = newRawPlan }

type rawPlan struct {
	rawLayout
	settings settings
	usual    route
	// anyOverlap stages everything at once. It is planned when arrays first need it.
	anyOverlap func() (*route, error)

	// Whether the usual route serves a destination that starts at the source, and one apart from it.
	servesInPlace, servesApart bool
}

// A route is one way to run a plan, with the memory that it needs.
type route struct {
	runner
	staging *staging        // nil if the engine runs on the caller's arrays
	secured *engine.Secured // nil if the batch is empty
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
	if p.rawLayout, err = checkLayout(given, op); err != nil {
		return nil, err
	}
	if err := p.prepare(&p.usual, p.chooseStaging(), budget); err != nil {
		return nil, err
	}
	p.IfMeasured = false
	p.anyOverlap = sync.OnceValues(func() (*route, error) {
		r := new(route)
		return r, p.prepare(r, p.stage(everything), 0)
	})
	return p, nil
}

// chooseStaging gives that of the usual route, and notes which arrays it serves.
func (p *rawPlan) chooseStaging() *staging {
	if p.isEmpty() {
		return nil
	}
	if !p.Split && len(p.Item) > 0 {
		// An inverse real transform has one recipe that overwrites its source, and another that does not.
		overwrites := p.op == plan.RealInverseChain
		p.servesInPlace, p.servesApart = (p.InPlace || !overwrites) && p.allowsInPlace(), !p.InPlace || !overwrites
		if p.servesInPlace || !p.InPlace {
			return nil
		}
	} else if p.servesInPlace = p.sameElements(); p.servesInPlace || !p.InPlace {
		return p.stage(chunkBytes * float64(min(p.settings.workers, mostChunks)))
	}
	return p.stage(everything)
}

func (p *rawPlan) prepare(r *route, through *staging, budget time.Duration) (err error) {
	s, bufferBytes := p.settings, 0
	problem := plan.Problem{Chain: p.op, Double: isDoubleType(p.Src), Item: problemAxes(p.Item), Batch: problemAxes(p.Batch)}
	if r.staging = through; through != nil {
		if through.bytes >= float64(min(s.limit, maxSpan)) {
			return fmt.Errorf("%w: a copy of the data needs %.0f bytes, and the limit is %d", ErrTooLarge, through.bytes, min(s.limit, maxSpan))
		}
		problem.Item, problem.Batch, bufferBytes = problemAxes(through.item), problemAxes(through.batch), int(through.bytes)
		s.limit -= int64(bufferBytes)
	}
	problem.Overwrite = p.op == plan.RealInverseChain && (p.InPlace || through != nil)
	if len(p.Item) > 0 {
		err = p.planRoute(r, &problem, s, budget)
	}
	if err == nil && !p.isEmpty() {
		r.call.Items = 1
		r.secured, err = engine.Secure(r.transform, bufferBytes)
	}
	return err
}

func (p *rawPlan) planRoute(r *route, problem *plan.Problem, s settings, budget time.Duration) error {
	dir := direction(p.Inverse || p.op == plan.RealInverseChain)
	if p.op == realToReal {
		kinds := make([]Kind, len(p.Kinds))
		for i, kind := range p.Kinds {
			kinds[i] = Kind(kind)
		}
		return r.planTrig(*problem, trigAxes{rank: len(kinds), kinds: kinds}, &s, dir)
	}
	if !p.isEmpty() && problem.Check() == nil { // or else planning says what is wrong
		if p.IfMeasured && !tuning.IsMeasured(problem, s.level, budget) {
			return fmt.Errorf("%w: the problem has not been measured for %v", ErrOption, budget)
		}
		if budget > 0 {
			if err := tuning.LearnIfUseful(problem, s.level, s.effort(budget)); err != nil {
				return err
			}
		}
	}
	return r.planTransform(problem, &s, dir)
}

func (p *rawPlan) Run(dst, src rawplan.Array) (err error) {
	r := &p.usual
	if r.secured == nil {
		return nil
	}
	if err := p.dst.complete(&dst); err != nil {
		return err
	}
	if err := p.src.complete(&src); err != nil {
		return err
	}
	isAligned := (uintptr(dst.Real)|uintptr(dst.Imag)|uintptr(src.Real)|uintptr(src.Imag))&uintptr(p.dst.partBytes-1) == 0
	if isAligned && (p.Split && p.dst.isComplex() || p.dst.isSplit(dst)) && !areApart(p.dst.part(dst.Real), p.dst.part(dst.Imag)) {
		return fmt.Errorf("%w: the destination's real and imaginary parts share memory", ErrOverlap)
	}
	if !p.usualServes(dst, src, isAligned) {
		if r, err = p.anyOverlap(); err != nil {
			return err
		}
	}
	lease := r.secured.Take()
	defer lease.Release()
	if r.staging != nil {
		r.staging.run(lease, r, dst, src)
	} else {
		r.runOn(lease, dst.Real, src.Real)
	}
	return nil
}

func (r *route) runOn(lease engine.Lease, dst, src unsafe.Pointer) {
	call := r.call
	call.Dst, call.Src = dst, src
	lease.Run(&call)
}

func (p *rawPlan) usualServes(dst, src rawplan.Array, isAligned bool) bool {
	switch through := p.usual.staging; {
	case through != nil && through.isWhole():
		return true
	case !isAligned:
		return false
	case through != nil:
		for _, to := range [...]unsafe.Pointer{dst.Real, dst.Imag} {
			for _, from := range [...]unsafe.Pointer{src.Real, src.Imag} {
				if to != nil && from != nil && (to != from || !p.servesInPlace) && !areApart(p.dst.part(to), p.src.part(from)) {
					return false
				}
			}
		}
		return true
	case p.dst.isSplit(dst) || p.src.isSplit(src):
		return false
	case dst.Real == src.Real:
		return p.servesInPlace
	}
	return p.servesApart && areApart(p.dst.elements(dst.Real), p.src.elements(src.Real))
}

func (p *rawPlan) String() string {
	switch r := &p.usual; {
	case r.secured == nil:
		return "nothing to do: the batch is empty"
	case r.staging == nil:
		return r.transform.String()
	case r.transform == nil:
		return r.staging.String()
	default:
		return r.staging.String() + ", and in that:\n" + r.transform.String()
	}
}
