package solver

import (
	"slices"

	"github.com/dlfft/dlfft/internal/strided"
)

// trips takes one buffered plane through its copy: down through the stages to the rows' own transform, and up again.
// A transform goes only one of those ways, and a filter both.
type trips struct {
	*Solver
	buffering

	at        pass // that of the rows, with the plane's ports
	copy      place
	copyBytes int
	digits    []digit // one for each stage, innermost first
}

// A digit is part of a row's number. Its stage changes it from a digit in time to one in frequency, or the reverse.
type digit struct {
	count  int // of its values that are in hand
	inCopy int // its stride there
	places int // the length of the transforms that its stage joins, which is also its step in outer stages' twiddles

	// Its steps in the caller's memory: on the side of the outer stage, and on that of the rows.
	atStage, atRows axis
}

// A leg is the stages on one side of the rows' own transform.
type leg struct {
	Direction
	dif bool
	riders
}

func (t trips) plan() (nodes []node) {
	if t.width%t.lanes != 0 {
		nodes = append(nodes, t.clearPadding())
	}
	return append(nodes, t.around(t.outerStage, t.blocks(len(t.digits)-1))...)
}

// around puts a stage before some nodes on the way down, and after them on the way up.
func (t trips) around(stage func(leg) node, inner []node) []node {
	if t.down != nil {
		inner = slices.Insert(inner, 0, stage(leg{Direction: *t.down, dif: true}))
	}
	if t.up != nil {
		inner = append(inner, stage(leg{Direction: *t.up}))
	}
	return inner
}

// clearPadding zeroes the last vector of each row. Stale numbers past a row's end could be slow denormals.
func (t trips) clearPadding() node {
	axes := []axis{{Len: t.lanes, Src: t.elemBytes, Dst: t.elemBytes}}
	for _, d := range t.digits {
		axes = append(axes, axis{Len: d.count, Src: d.inCopy, Dst: d.inCopy})
	}
	return t.Clear(t.copy.Plus(t.width/t.lanes*t.vectorBytes), t.elemBytes, axes...)
}

// outerStage is the trip from the source to the copy, or from that to the destination.
func (t trips) outerStage(l leg) node {
	at := Ports{From: t.at.From, To: t.copy}
	l.riders = riders{before: t.at.riders.before}
	if !l.dif {
		at = Ports{From: t.copy, To: t.at.To}
		l.riders = riders{after: t.at.riders.after}
	}
	var axes []axis
	for _, d := range t.digits {
		a := d.atStage
		a.Operand = d.places
		if l.dif {
			a.Dst = d.inCopy
		} else {
			a.Src = d.inCopy
		}
		axes = append(axes, a)
	}
	// The signs of the column's output follow the parity of this stage's, and ride on its twiddles.
	l.Signs = Signs{Input: l.Output}
	return t.stage(l, at, axes, len(axes)-1, t.width)
}

// innerStage gives the stage of digit i. It runs in place on the rows in hand, padding included.
func (t trips) innerStage(i int) func(leg) node {
	return func(l leg) node {
		var axes []axis
		for _, d := range t.digits {
			axes = append(axes, axis{Len: d.count, Src: d.inCopy, Dst: d.inCopy, Operand: d.places})
		}
		l.Direction = Direction{Inverse: l.Inverse}
		return t.stage(l, Ports{From: t.copy, To: t.copy}, axes, i, CeilDiv(t.width, t.lanes)*t.lanes)
	}
}

// stage plans that of digit i, given every digit's axis. It is cut into pieces that workers can share.
func (t trips) stage(l leg, at Ports, axes []axis, i, width int) node {
	pieceBytes := 128 << 10
	if l.riders != (riders{}) {
		pieceBytes = t.cachedBlockBytes()
	}
	for outer := i; outer < len(axes); outer++ {
		axes[outer].Operand = 0 // only the digits within its transforms choose a stage's twiddles
	}
	line, around := strided.Take(axes, i)
	butterflies := max(pieceBytes/(line.Len*width*t.elemBytes), 1)
	return t.Sequence(func() []node {
		at.With = t.Cursor()
		return []node{t.pieces(at, strided.Joined(around), butterflies, func(piece []axis) []node {
			return t.ride(l.riders, at, t.stageRow, slices.Insert(piece, 0, line), func(at Ports, rows []axis) []node {
				leaf := StreamedStage{Sweep: Sweep{at, rows[0], rows[1:]}, Direction: l.Direction, DIF: l.dif, Joined: t.digits[i].places, Width: width}
				return []node{t.streamedLeaf(leaf)}
			})
		})}
	})
}

// blocks loops over the blocks along digit i, and takes each through all that lies within that digit's stage.
// It goes depth first, until they fit the cache.
func (t trips) blocks(i int) []node {
	if i == 0 {
		return t.cachedBlocks(0)
	}
	fitting := t.cachedBlockBytes() / t.digits[i].inCopy
	each := CutInto(max(fitting, 1), []axis{t.besideRows(i)})
	return []node{t.Loop(t.rowsPass().Ports, each, func(count int) []node {
		t := t.narrowed(i, count)
		if fitting == 0 && i > 1 {
			return t.around(t.innerStage(i-1), t.blocks(i-1))
		}
		if i == 1 && count == 1 {
			t.prefetchRows()
		}
		return t.cachedBlocks(i)
	})}
}

// narrowed has only count values of digit i in hand.
func (t trips) narrowed(i, count int) trips {
	t.digits = slices.Clone(t.digits)
	t.digits[i].count = count
	return t
}

// cachedBlocks runs each stage within digit i on all the rows in hand.
func (t trips) cachedBlocks(i int) []node {
	nodes := []node{t.rowsInHand()}
	for inner := range i {
		if inner > 0 || !t.isFilter() { // a filter's innermost stages are one kernel, between its rows' transforms
			nodes = t.around(t.innerStage(inner), nodes)
		}
	}
	return nodes
}

// rowsInHand takes them through their own transform, those of one innermost butterfly at a time.
func (t trips) rowsInHand() node {
	ps := t.rowsPass()
	together := []axis{t.besideRows(0)}
	rider := t.ridersOfRows()
	if ps.Input {
		// To alternate the signs of a column's input is to rotate its output by half, which swaps the halves of this digit.
		half := together[0].Len / 2
		swap := together[0].Every(half, 2)
		ps.To = ps.To.Plus(swap.Dst)
		rider.after = rider.after.shifted(swap, 1)
		swap.Dst, swap.Step = -swap.Dst, -swap.Step
		together = []axis{together[0].Every(1, half), swap}
	}
	var others []axis
	for i := 1; i < len(t.digits); i++ {
		others = append(others, t.besideRows(i))
	}
	return t.Loop(ps.Ports, CutInto(1, strided.Joined(others)), func(int) []node {
		t.isPrefetched = true
		if rider == (riders{}) {
			return t.transformRows(ps, together)
		}
		return []node{t.rowsWithRider(ps, rider, together)}
	})
}

// rowsWithRider stages as few rows at a time as fill the lanes and repay their calls, so that they stay in the nearest cache.
func (t trips) rowsWithRider(ps pass, rider riders, together []axis) node {
	count := together[0].Len
	few := max(2, t.lanes, t.smallGroupBytes()/(t.width*t.elemBytes))
	for few < count && (count%few != 0 || few%2 == 1) { // odd rows of reals go in twos
		few++
	}
	return t.Loop(ps.Ports, CutInto(few, together), func(size int) []node {
		return t.ride(rider, ps.Ports, t.ownRow, []axis{together[0].Every(1, size)}, func(at Ports, rows []axis) []node {
			ps := ps
			ps.Ports = at
			return t.transformRows(ps, rows)
		})
	})
}

// ridersOfRows has that of each side where the rows' own transform meets the caller's memory.
func (t trips) ridersOfRows() riders {
	r := t.at.riders
	if t.down != nil {
		r.before = nil
	}
	if t.up != nil {
		r.after = nil
	}
	return r
}

// rowsPass is the rows' own. It reads the copy if stages come before it, and writes the copy if they follow.
func (t trips) rowsPass() pass {
	ps := t.at
	ps.riders = riders{}
	if t.down != nil {
		ps.From, ps.Scaled = t.copy, false
	}
	if t.up != nil {
		ps.To = t.copy
	}
	return ps
}

// besideRows is a digit's axis in that pass.
func (t trips) besideRows(i int) axis {
	d := t.digits[i]
	a := d.atRows.Every(1, d.count)
	if t.down != nil {
		a.Src = d.inCopy
	}
	if t.up != nil {
		a.Dst = d.inCopy
	}
	return a
}

// prefetchRows asks for the caller's rows that go with an innermost butterfly. They lie far apart, so the hardware cannot foresee them.
func (t trips) prefetchRows() {
	if t.isFilter() {
		return // its rows stay in the copy
	}
	rows := t.besideRows(0)
	span := runs(t.at.To, t.rowBytes, rows.Len, rows.Dst)
	span.OutOfPlace = t.copyBytes <= t.nearItemBytes()
	isDistant := t.copyBytes > t.cachedItemBytes()
	if t.up != nil { // the rows are read first, so these are the next butterfly's
		span = runs(t.at.From.Plus(t.besideRows(1).Src), t.rowBytes, rows.Len, rows.Src)
		isDistant = t.copyBytes > t.residentBytes()
	}
	wasJustRead := span.OutOfPlace && t.at.From.Buffer == t.at.To.Buffer
	if !wasJustRead && Decide(t.Solver, t.at.name("prefetch rows"), either(isDistant && !t.isPrefetched)...) {
		t.PrefetchSpan(span)
		r, axes := t.ridersOfRows(), slices.Concat(t.ownRow, []axis{rows})
		t.prefetchRider(r.before, axes, t.besideRows(1), 1)
		t.prefetchRider(r.after, axes, rows, 0)
	}
}
