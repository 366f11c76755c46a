package plan

import (
	"slices"
)

// splitIntoPasses gives each axis of a transform a step of its own, where its neighbours gain from that.
//
// Beside a resize, each axis is padded just before its own pass and cropped just after it. So no line of zeros is
// transformed, nor any that is dropped. Beside a formula that cannot ride on the whole transform, a pass can share its sweep.
func (p part) splitIntoPasses(s steps, from shape) (done steps) {
	for len(s) > 0 {
		step := s[0]
		s = s[1:]
		t, isTransform := step.(Transform)
		if !isTransform || t.middle != nil {
			done = append(done, step)
			continue
		}
		var pads, crops steps
		for len(done) > 0 && t.isPaddedBy(done[len(done)-1]) {
			pads = slices.Insert(pads, 0, done[len(done)-1])
			done = done[:len(done)-1]
		}
		for len(s) > 0 && t.isCroppedBy(s[0]) {
			crops = append(crops, s[0])
			s = s[1:]
		}
		item := pads.result(done.result(from))
		bytes := p.itemBytes(steps{t}, item)
		followsFormula := len(done) > 0 && is[Formula](done[len(done)-1])
		precedesFormula := len(s) > 0 && (is[Formula](s[0]) || is[gatherer](s[0]))
		carriesBefore, carriesAfter := p.MayCarry(t.Kind, t.lens(item))
		sharesSweeps := (followsFormula || precedesFormula) && bytes > p.idealBytes() && !carriesBefore && !carriesAfter
		if len(pads)+len(crops) == 0 && !sharesSweeps {
			done = append(done, t)
			continue
		}
		// The rows go where the lines are most, after the pads. Otherwise they go beside the formula, which likes whole rows.
		rowsLast := len(pads) > 0 || len(crops) == 0 && !followsFormula && bytes > float64(p.L2())
		for _, d := range p.passOrder(t, rowsLast) {
			done = slices.Concat(done, p.withPads(pads.along(d), t.along(d)), crops.along(d))
			t.Scale = 1
		}
	}
	return done
}

func (t Transform) isPaddedBy(step Step) bool {
	r, isResize := step.(Resize)
	return isResize && t.spans(r.Dimension) && r.To > r.From
}

func (t Transform) isCroppedBy(step Step) bool {
	r, isResize := step.(Resize)
	return isResize && t.spans(r.Dimension) && r.To < r.From
}

// along keeps the steps that span a dimension.
func (s steps) along(d int) steps {
	return slices.DeleteFunc(slices.Clone(s), func(step Step) bool { return !step.spans(d) })
}

// along gives the transform's pass along one dimension.
func (t Transform) along(d int) Transform {
	switch {
	case t.Kind == RealToReal:
		t.Bases = t.Bases[slices.Index(t.Along, d):][:1]
	case t.Kind.Source() != Complex && d != t.last():
		t.Inverse = t.Kind == InverseRealDFT
		t.Kind = DFT
	}
	t.Along = []int{d}
	return t
}

// passOrder lists the dimensions with the rows first or last, but for a halved one, whose place is fixed.
func (p part) passOrder(t Transform, rowsLast bool) []int {
	halves := t.Kind == RealDFT || t.Kind == InverseRealDFT
	order := slices.DeleteFunc(slices.Clone(p.order), func(d int) bool { return !t.spans(d) || halves && d == t.last() })
	if rowsLast {
		slices.Reverse(order)
	}
	switch t.Kind {
	case RealDFT:
		return slices.Insert(order, 0, t.last())
	case InverseRealDFT:
		return append(order, t.last())
	}
	return order
}

// withPads gives the steps for a pass and the pads before it. Where the second half
// of each line is zeros, the first stage's kernel leaves them out, and they are never written.
func (p part) withPads(pads steps, t Transform) steps {
	if len(pads) == 0 || t.Kind != DFT {
		return append(pads, t)
	}
	last := pads[len(pads)-1].(Resize)
	if !last.padsEnd() || 2*last.From > last.To || !p.SkipsPadding(last.To) {
		return append(pads, t)
	}
	pads = pads[:len(pads)-1]
	last.To /= 2
	if last.From < last.To {
		pads = append(pads, last)
	}
	t.padded = true
	return append(pads, t)
}
