package plan

import "slices"

// Copy is the step that only copies. No step before it writes the destination,
// and along its dimensions those steps have read all before it writes anything.
type Copy struct{ Along []int }

func (Copy) result(s shape) shape { return s }

func (c Copy) spans(d int) bool { return slices.Contains(c.Along, d) }

func (Copy) plan(p part, from, to array) []node { return []node{p.copied(from, to)} }

// protect ends steps with a copy if there are none, or if they could overwrite an element of the destination before they have read it.
// That takes an input in the destination's memory, and either a step that moves elements or other strides by dimension.
func (p part) protect(s steps, from, to array) steps {
	var shared [][]int // the strides of each such input
	if p.problem.InPlace {
		shared = append(shared, from.Strides)
	}
	for i, o := range p.problem.Operands {
		if o.IsDestination {
			shared = append(shared, p.inputs[i+1].Strides)
		}
	}
	var last Copy
	for d, stride := range to.Strides {
		hasOtherStride := slices.ContainsFunc(shared, func(strides []int) bool { return strides[d] != stride })
		isSeenAsAnother := p.problem.InPlace && slices.ContainsFunc(s, func(step Step) bool { return is[Keep](step) && step.spans(d) })
		if hasOtherStride || isSeenAsAnother {
			last.Along = append(last.Along, d)
		}
	}
	moves := func(step Step) bool {
		if keep, isKeep := step.(Keep); isKeep {
			return keep.Dimensions != nil
		}
		return !is[stationary](step)
	}
	isExposed := shared != nil && (last.Along != nil || slices.ContainsFunc(s, moves))
	if isExposed || len(s) == 0 {
		return append(s, last)
	}
	return s
}
