package plan

import "slices"

// attachRiders gives a large transform the formulas beside it, to take along on its first and last trips through memory.
func (p part) attachRiders(s steps, from shape) (attached steps) {
	for len(s) > 0 {
		step := s[0]
		s = s[1:]
		t, isTransform := step.(Transform)
		if !isTransform || t.padded {
			attached = append(attached, step)
			continue
		}
		takesBefore, takesAfter := p.MayCarry(t.Kind, t.lens(attached.result(from)))
		if last := len(attached) - 1; takesBefore && last >= 0 && is[Formula](attached[last]) {
			t.before = new(attached[last].(Formula))
			attached = attached[:last]
		}
		if takesAfter && len(s) > 0 && is[Formula](s[0]) {
			t.after = new(s[0].(Formula))
			s = s[1:]
		}
		attached = append(attached, t)
	}
	return attached
}

// planWithRiders takes the steps apart again where the solver has no method for them, as for awkward lengths.
func (t Transform) planWithRiders(p part, from, to array) []node {
	upToTransform := t.apart()
	if t.after != nil {
		upToTransform = upToTransform[:len(upToTransform)-1]
	}
	transformed := upToTransform.result(from.Shape)
	before, after := p.bind(t.before, from.Format), p.bind(t.after, transformed.Format)
	if before != nil {
		before.Inputs[0] = from.Array
	}
	hasDestination := true
	if after != nil {
		after.Result = to.Array
		hasDestination = t.after.worksInPlace(transformed)
	}
	request, done := t.request(p, from, to, slices.Concat(before.Arrays(), after.Arrays()))
	carried := t.call(p, func() []node { return p.Carry(request, before, after, hasDestination) })
	done()
	if carried != nil {
		return carried
	}
	alone := t
	alone.scope += "alone "
	return p.oneByOne(alone.apart(), from, to)
}
