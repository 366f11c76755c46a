package plan

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
)

// Where one item is too large for the cache, its steps are split into runs that span fewer dimensions.
// Each run takes one sweep of the item, in chunks of its own. So a formula shares the sweep of a pass beside it.

// mostLive bounds the scratch buffers around a chunk, and so leaves enough numbers for those within.
const mostLive = 24

// inRuns takes a chunk that has no outer batch through some steps.
func (p part) inRuns(s steps, from, to array) []node {
	fitsCache := p.peakBytes(s, from.Shape) <= p.idealBytes()
	if fitsCache || len(s) == 1 || p.Depth() > mostLive {
		return p.oneByOne(s, from, to)
	}
	outermost := p.outermostSpanned(s, from.Shape)
	first := slices.IndexFunc(s, func(step Step) bool { return step.spans(outermost) })
	gathersOutermost := func(step Step) bool {
		g, isGatherer := step.(gatherer)
		return isGatherer && g.gathers() == outermost
	}
	var runs []steps
	switch {
	case outermost == none:
		runs = []steps{s}
	case gathersOutermost(s[first]) && first == len(s)-1:
		// Only the last step spans it, so that step can take each place through the others and add it at once.
		return s[first].(gatherer).planAfter(p, s[:first], from, to)
	case gathersOutermost(s[first]):
		// Ending a run at the gatherer gives the case above.
		runs = splitWhere(s, func(i int) bool { return i == first+1 })
	case is[repeater](s[first]) && slices.ContainsFunc(s[first:], gathersOutermost):
		// Alone in its run, the repeater stays a view, as frames do that are later added up.
		runs = splitWhere(s, func(i int) bool { return i == first || i == first+1 })
	default:
		runs = splitBySpan(s, outermost, p.peakBytes(s, from.Shape) > float64(p.L2()))
	}
	if len(runs) == 1 {
		if strips := p.inStrips(s, from, to); strips != nil {
			return []node{strips}
		}
		runs = splitWhere(s, func(i int) bool { return !isElementwise(s[i-1]) || !isElementwise(s[i]) })
	}
	if len(runs) == 1 {
		return p.oneByOne(s, from, to)
	}
	return p.route(isolateKeeps(runs), from, to, true, func(p part, run steps, from, to array) []node {
		return []node{p.inChunks(run, from, to)}
	})
}

// outermostSpanned gives a dimension that some step spans, or none.
func (p part) outermostSpanned(s steps, from shape) int {
	shapes := s.shapes(from)
	for _, d := range slices.Backward(p.order) {
		if s.spans(d) && slices.ContainsFunc(shapes, func(a shape) bool { return a.Lens[d] > 1 }) {
			return d
		}
	}
	return none
}

// inStrips cuts items that lie side by side, such as columns. It returns nil if they are too few for that.
func (p part) inStrips(s steps, from, to array) node {
	wanted, least := p.StripLines()
	if s.items(from.Shape) < 2*least {
		return nil
	}
	defer p.follow(s)()
	defer p.Within(p.scope + "strip ")()
	b := p.batchOf(s, from, to)
	inner := len(b.axes) - 1
	if b.steps.items(b.narrowed(inner, 1).from.Shape) >= 2*wanted {
		least = 1 // there are enough side by side along the inner axes
	}
	return b.cut(inner, wanted, least)
}

// splitWhere starts a new run at each step, after the first, for whose index starts holds.
func splitWhere(s steps, starts func(i int) bool) (runs []steps) {
	first := 0
	for i := 1; i <= len(s); i++ {
		if i == len(s) || starts(i) {
			runs = append(runs, s[first:i:i])
			first = i
		}
	}
	return runs
}

// splitBySpan parts the steps that span d from those that span only inner dimensions.
//
// An elementwise step joins a neighbour of the second sort, which has whole rows. If it has no such neighbour,
// it takes a sweep of its own, unless the array is large. A step that repeats along d stays by itself, as a view.
func splitBySpan(s steps, d int, isLarge bool) []steps {
	// nearestIsInner looks past elementwise steps, from index i in a direction.
	nearestIsInner := func(i, direction int) bool {
		for ; 0 <= i && i < len(s); i += direction {
			if !isElementwise(s[i]) {
				return !s[i].spans(d)
			}
		}
		return false
	}
	isInner := make([]bool, len(s))
	for i, step := range s {
		isInner[i] = nearestIsInner(i, 1) || nearestIsInner(i, -1) || isElementwise(step) && !isLarge
	}
	repeats := func(step Step) bool { return is[repeater](step) && step.spans(d) }
	gathers := func(step Step) bool { return is[gatherer](step) && step.spans(d) }
	return splitWhere(s, func(i int) bool {
		return isInner[i] != isInner[i-1] || repeats(s[i-1]) || repeats(s[i]) || gathers(s[i-1])
	})
}

// isolateKeeps makes a run of each [Keep] whose value a later run reads, since that value has to be whole.
func isolateKeeps(runs []steps) []steps {
	for i, run := range runs {
		readLater := steps(slices.Concat(runs[i+1:]...)).reads()
		k := slices.IndexFunc(run, func(step Step) bool {
			keep, isKeep := step.(Keep)
			return isKeep && slices.Contains(readLater, keep.Input)
		})
		if k >= 0 && len(run) > 1 {
			pieces := splitWhere(run, func(j int) bool { return j == k || j == k+1 })
			return isolateKeeps(slices.Concat(runs[:i], pieces, runs[i+1:]))
		}
	}
	return runs
}

// oneByOne takes the whole chunk through each step in turn.
func (p part) oneByOne(s steps, from, to array) []node {
	isLarge := p.itemBytes(s, from.Shape) > float64(p.L2()/2)
	each := splitWhere(s, func(int) bool { return true })
	return p.route(each, from, to, isLarge, func(p part, run steps, from, to array) []node {
		if t, isTransform := run[0].(Transform); isTransform {
			if inLanes := t.chunkInLanes(p, from, to); inLanes != nil {
				return inLanes
			}
		}
		return run[0].plan(p, from, to)
	})
}

// route finds an array for the result of each run, and has plan take the chunk there. The first of these that applies is taken:
//
//  1. a view of the run's source, if nothing has to move;
//  2. the last array, if the remaining steps work in place there. That spares scratch, so it is for chunks that outgrow the cache;
//  3. the run's source, if that may be overwritten and the run works in place;
//  4. the run's source, if the run only pads it, and it was laid out with room for that;
//  5. scratch, of which two buffers take turns.
func (p part) route(runs []steps, from, to array, prefersLast bool, plan func(p part, run steps, from, to array) []node) (nodes []node) {
	var spares []recipe.Place
	var room shape // that the last of those was laid out for
	scope := p.scope
	for i, run := range runs {
		rest := steps(slices.Concat(runs[i+1:]...))
		if keep, isKeep := lone[Keep](run); isKeep && len(rest) > 0 {
			p = keep.record(p, from)
			spares = slices.DeleteFunc(spares, func(at recipe.Place) bool { return at.Buffer == from.Buffer })
			from.isOwn = false
			continue
		}
		if view, isView := run.view(from); isView && len(rest) > 0 {
			from, room = view, shape{}
			continue
		}
		result := run.result(from.Shape)
		var next array
		switch {
		case len(rest) == 0, prefersLast && rest.worksInPlace(result):
			next = to
		case from.isOwn && run.worksInPlace(from.Shape):
			next = from
		case from.isOwn && onlyPadsEnd(run) && room.Equals(result):
			next = from
			next.Shape = result
		default:
			room = roomFor(result, runs[i+1:], prefersLast)
			next = p.inSpare(&spares, from, room)
			next.Shape = result
		}
		p.scope = fmt.Sprintf("%srun %d ", scope, i+1)
		nodes = append(nodes, p.Sequence(func() []node { return plan(p, run, from, next) }))
		from = next
		from.isOwn = true
	}
	return nodes
}

// inSpare lays out an array in one of the spare buffers that another array is not in, and adds one if there is none.
func (p part) inSpare(spares *[]recipe.Place, other array, s shape) array {
	strides, bytes := p.layOut(s)
	i := slices.IndexFunc(*spares, func(at recipe.Place) bool { return at.Buffer != other.Buffer })
	if i < 0 {
		i = len(*spares)
		*spares = append(*spares, p.Scratch(bytes))
	}
	return array{Array: solver.Array{Place: p.Enlarge((*spares)[i], bytes), Shape: s, Strides: strides}}
}
