package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
)

// transforms deals the axes of a complex transform into phases, innermost
// first. The first pass reads from, and all later ones work in the destination.
func (p *planner) transforms(todo, rest, repeat []axis, from recipe.Buffer) []recipe.Phase {
	var phases []recipe.Phase
	for ; len(todo) > 0; from = recipe.Destination {
		count := p.phaseLength(todo, slices.Concat(rest, p.supposed(repeat, todo[0].Len)))
		others := merged(rest, todo[max(count, 1):])
		switch {
		case count == 0:
			count, phases = 1, append(phases, p.linePhase(todo[0], slices.Concat(others, repeat), from))
		case p.folds(todo[:count]):
			phases = append(phases, p.foldedPhases(todo[0], todo[1], others, repeat, from)...)
		default:
			phases = append(phases, p.tiledPhase(todo[:count], others, repeat, from))
		}
		todo, rest, repeat = inPlace(todo[count:]), inPlace(slices.Concat(rest, todo[:count])), inPlace(repeat)
	}
	return phases
}

// scaled has the last transform in phases apply the call's scale.
func scaled(phases ...recipe.Phase) []recipe.Phase {
	for _, group := range phases[len(phases)-1].Groups {
		i := len(group.Passes) - 1
		for group.Passes[i].Method.IsElementwise() {
			i--
		}
		group.Passes[i].Scales = true
	}
	return phases
}

// opposite turns phases around, to run against the call's direction.
func opposite(phases ...recipe.Phase) []recipe.Phase {
	for _, phase := range phases {
		for _, group := range phase.Groups {
			for i := range group.Passes {
				group.Passes[i].Opposite = !group.Passes[i].Opposite
			}
		}
	}
	return phases
}

// supposed guesses the length of a batch that only the call will know. The
// arithmetic must not depend on it, so it has to suit one item as well as many.
func (p *planner) supposed(repeat []axis, lineLength int) []axis {
	const shortLine = 64 // cheap even when it fills one lane alone
	switch {
	case len(repeat) == 0:
		return nil
	case p.chunk > 0:
		return []axis{every(repeat[0], 1, p.chunk)}
	case lineLength <= shortLine:
		return []axis{every(repeat[0], 1, shortLine)}
	}
	return []axis{every(repeat[0], 1, 2)}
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
	unknown := len(repeat) > 0 && inner == len(others)
	sizes := p.groupSizes(recipe.Volume(axes)*recipe.Volume(others[:inner]), along, len(axes) == 1, unknown)

	// surroundings gives axis i and the axes around it, in a group of that size.
	surroundings := func(i, size int) (axis, []axis) {
		all := slices.Concat(axes, others[:inner], []axis{every(along, 1, size)})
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
			typical = min(typical, p.supposed(repeat, axes[i].Len)[0].Len)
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
	return p.coveringSizes(decide(p, "group", along, size, 2*size, max(size/2, 1), max(size/4, 1)), along, unknown)
}

// coveringSizes gives the usual size of a group, and smaller ones that cover what it leaves of an axis.
func (p *planner) coveringSizes(size int, along axis, unknown bool) []int {
	if unknown {
		if p.chunk > 0 {
			size = min(size, p.chunk)
		}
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
