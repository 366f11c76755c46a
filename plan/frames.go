package plan

import "slices"

// Frames is the step that cuts a Dimension into frames, which lie Across another that had length 1:
//
//	frames[f][j] = x[f·Hop + j],  j < Len
type Frames struct{ Dimension, Across, Len, Hop int }

func (f Frames) spans(d int) bool { return d == f.Dimension || d == f.Across }

func (f Frames) result(s shape) shape {
	count := (s.Lens[f.Dimension]-f.Len)/f.Hop + 1
	return s.With(f.Dimension, f.Len).With(f.Across, count)
}

func (Frames) repeats() {}

func (f Frames) nests() (inner, outer int) { return f.Dimension, f.Across }

func (f Frames) view(a array) (array, bool) {
	a.Shape = f.result(a.Shape)
	a.Strides = slices.Clone(a.Strides)
	a.Strides[f.Across] = f.Hop * a.Strides[f.Dimension]
	return a, true
}

func (f Frames) plan(p part, from, to array) []node {
	frames, _ := f.view(from)
	return []node{p.copied(frames, to)}
}

// nestFrames puts frames just outside their own dimension, in an order that has the innermost first.
// A few interleaved channels come between the two, so that each has rows of its own in scratch.
func nestFrames(order []int, s steps, source shape) []int {
	const fewChannels = 32 // more of them go faster side by side, in the lanes of a vector
	var placed []int
	for _, step := range s {
		n, isNester := step.(nester)
		if !isNester {
			continue
		}
		inner, outer := n.nests()
		if slices.Contains(placed, outer) {
			continue
		}
		placed = append(placed, outer)
		order = slices.DeleteFunc(order, func(d int) bool { return d == outer })
		at, channels := slices.Index(order, inner), 1
		for _, d := range order[:at] {
			channels *= source.Lens[d]
		}
		order = slices.Insert(order, at+1, outer)
		if channels <= fewChannels {
			order = slices.Concat([]int{inner}, order[:at], order[at+1:])
		}
	}
	return order
}

// frameBeforeConverting lets a narrow source be converted a few frames at a time, and never as a whole.
func frameBeforeConverting(s steps, from shape) steps {
	if !from.Format.IsNarrow() || len(s) < 2 || !is[Frames](s[1]) {
		return s
	}
	conversion, isFormula := s[0].(Formula)
	if !isFormula || !conversion.isIdentity() {
		return s
	}
	return slices.Concat(steps{s[1], conversion}, s[2:])
}
