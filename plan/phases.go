package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
)

// solve deals the transform axes into phases, innermost first. The first pass
// reads the source, and all later ones work in the destination.
func (p *planner) solve(problem Problem) *recipe.Recipe {
	r := &recipe.Recipe{Kernels: p.kernels, L1: p.l1, Repeated: problem.Repeat.Src != 0}
	todo, rest := sorted(problem.Transform), sorted(problem.Batch)
	if len(todo) == 0 {
		todo = []axis{single}
	}
	p.volume = recipe.Volume(todo) * recipe.Volume(rest)
	var repeat []axis
	if r.Repeated {
		repeat = []axis{{Len: 1, Src: problem.Repeat.Src, Dst: problem.Repeat.Dst}}
	}
	for from := recipe.Source; len(todo) > 0; from = recipe.Destination {
		count := p.phaseLength(todo, slices.Concat(rest, supposed(repeat, todo[0].Len)))
		others := merged(rest, todo[max(count, 1):])
		switch {
		case count == 0:
			count, r.Phases = 1, append(r.Phases, p.linePhase(todo[0], slices.Concat(others, repeat), from))
		case p.folds(todo[:count]):
			r.Phases = append(r.Phases, p.foldedPhases(todo[0], todo[1], others, repeat, from)...)
		default:
			r.Phases = append(r.Phases, p.tiledPhase(todo[:count], others, repeat, from))
		}
		if phase := &r.Phases[len(r.Phases)-1]; len(phase.Items) == 0 {
			phase.Items = []axis{single}
		}
		todo, rest = inPlace(todo[count:]), inPlace(slices.Concat(rest, todo[:count]))
	}
	for _, group := range r.Phases[len(r.Phases)-1].Groups {
		group.Passes[len(group.Passes)-1].Scales = true
	}
	return r
}

// supposed guesses the length of a batch that only the call will know. The
// arithmetic must not depend on it, so it has to suit one item as well as many.
func supposed(repeat []axis, lineLength int) []axis {
	const shortLine = 64 // cheap even when it fills one lane alone
	if repeat == nil {
		return nil
	}
	guess := repeat[0]
	guess.Len = 2
	if lineLength <= shortLine {
		guess.Len = shortLine
	}
	return []axis{guess}
}

// phaseLength counts the leading axes that share a phase: a plane, or more if
// it stays in cache. It is 0 if the first has to go a line at a time.
func (p *planner) phaseLength(todo, rest []axis) int {
	for i := range todo {
		a, others := take(todo, i)
		if i >= 2 && recipe.Volume(todo[:i+1])*p.elemBytes > p.l2/2 || p.goesByLine(a, merged(others, rest)) {
			return i
		}
	}
	return len(todo)
}

// tiledPhase plans one pass for each of axes.
func (p *planner) tiledPhase(axes, others, repeat []axis, from recipe.Buffer) recipe.Phase {
	// One pass gains nothing from finishing an item early, so its tiles span the batch.
	inner := len(others)
	if i := slices.IndexFunc(others, func(a axis) bool { return abs(a.Dst) > abs(axes[len(axes)-1].Dst) }); i >= 0 && len(axes) > 1 {
		inner = i
	}
	phase := recipe.Phase{Items: slices.Concat(others[inner:], repeat)}
	along, _ := take(phase.Items, 0)
	unknown := repeat != nil && inner == len(others)
	sizes := p.groupSizes(recipe.Volume(axes)*recipe.Volume(others[:inner]), along, len(axes) == 1, unknown)

	// surroundings gives axis i and the axes around it, in a group of that size.
	surroundings := func(i, size int) (axis, []axis) {
		all := slices.Concat(axes, others[:inner], []axis{{Len: size, Src: along.Src, Dst: along.Dst}})
		if i > 0 {
			all = inPlace(all)
		}
		a, around := take(all, i)
		return a, merged(around)
	}
	phase.Groups = make([]recipe.Group, len(sizes))
	for i := range axes {
		typical := sizes[0]
		if unknown {
			typical = min(typical, supposed(repeat, axes[i].Len)[0].Len)
		}
		// Every group does the same arithmetic, so that an item's place cannot change its bits.
		pass := p.choosePass(surroundings(i, typical))
		pass.From, pass.To, from = from, recipe.Destination, recipe.Destination
		for g, size := range sizes {
			_, around := surroundings(i, size)
			phase.Groups[g].Size = size
			phase.Groups[g].Passes = append(phase.Groups[g].Passes, p.tile(pass, around))
		}
	}
	return phase
}

// groupSizes says how many items to take at once, then how to finish the batch.
// Small items go together, to share the cost of calls and to fill the lanes.
func (p *planner) groupSizes(itemVolume int, along axis, isLine, unknown bool) []int {
	size := max(1, p.l1/2/p.elemBytes/itemVolume)
	if size >= p.lanes || itemVolume <= p.l2/p.vectorBytes && (isLine || itemVolume%p.lanes != 0) {
		size = max(size/p.lanes, 1) * p.lanes
	}
	size = decide(p, "group", along, size, 2*size, max(size/2, 1), max(size/4, 1))
	if unknown {
		sizes := []int{size}
		for _, smaller := range []int{16 * p.lanes, 4 * p.lanes, p.lanes, 2, 1} {
			if smaller < sizes[len(sizes)-1] {
				sizes = append(sizes, smaller)
			}
		}
		return sizes
	}
	if size = min(size, along.Len); along.Len%size != 0 {
		return []int{size, along.Len % size}
	}
	return []int{size}
}
