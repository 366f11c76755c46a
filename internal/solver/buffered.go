package solver

import (
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/strided"
)

// A buffered plane is read once and written once, in whole rows. All else happens in a padded
// copy, so its speed depends little on the caller's strides and alignment, or on a cache's ways.
//
// A column of n = A·B·C is decimated in frequency, with w the n-th root of unity:
//
//	X[a + A·q] = Σj w^(A·jq) · w^(ja) · Σi w^(B·C·ia) · x[j + B·C·i]
//
//  1. The sum over i is the outer stage. It reads A rows of the source side by side, and writes its output a to block a of the copy.
//  2. Each block of B·C rows takes the inner stages while it is in cache. As soon as C rows have had the
//     last one, each goes through its own transform, straight to row a + A·(b + B·c) of the destination.
//
// So no trip only permutes. Where the rows have to come first, as reals do, the same two trips run
// backwards, and decimate in time. A volume is a plane whose rows are planes.

const (
	// maxCopyBytes leaves 4 MiB for the rows' own transform, of the 16 MiB that a worker may take
	// for a plane. Larger planes are streamed, which needs no copy, and is as fast by then.
	maxCopyBytes = 12 << 20
	// leastPaddedBytes is the stride from which a butterfly's rows would crowd into a few cache sets.
	leastPaddedBytes = 512
)

// A buffering is the columns of a plane on their way through a copy.
type buffering struct {
	column   axis  // with its strides in the source, the destination and the operand
	width    int   // the elements of a row, which are contiguous where the outer stage meets them
	rowBytes int   // that a row covers where its own transform meets it, or 0 if it has gaps there
	radices  []int // innermost first, so C, B, A

	// The axes of a row where the outer stage meets it, and where its own transform does. Only riders need them.
	stageRow, ownRow []axis

	// The stages that run before the rows' own transform, in frequency, and after it, in time. One may be nil.
	down, up *Direction

	// transformRows plans that transform, for the rows along some axes.
	transformRows func(ps pass, along []axis) []node
	// operandStrides, if not nil, has those of each digit, for an operand that is not in the column's order.
	operandStrides []int
}

func (b buffering) isFilter() bool { return b.down != nil && b.up != nil }

// bufferedRadices decides whether to buffer a plane, and on the radices if so. The function innermost gives the
// cost of the innermost stage and of the rows' own transform, which depends on how many rows go together.
func (p *Solver) bufferedRadices(ps pass, b buffering, innermost func(radix int) float64) []int {
	if b.width < p.lanes {
		return nil
	}
	fitsCopy := b.width <= maxCopyBytes/p.elemBytes/b.column.Len
	if !fitsCopy {
		return nil
	}
	return settle(p, ps.name("buffered radices"), func() []factoring {
		return orNone(p.bufferedFactorings(b, ps.Signs, innermost), p.repaysBuffering(ps, b))
	}).radices
}

// smallPlaneBytes is the size of a plane that stays in the first-level cache, with room for its twiddles and a panel.
func (p *Solver) smallPlaneBytes() int { return p.l1 * 5 / 8 }

func (p *Solver) repaysBuffering(ps pass, b buffering) bool {
	rowBytes := b.width * p.elemBytes
	planeBytes := b.column.Len * rowBytes
	staysInScratch := p.isCached(ps.From) && p.isCached(ps.To) && ps.riders == riders{}
	switch {
	case planeBytes <= p.smallPlaneBytes(), staysInScratch:
		return false // it is in cache already, where a copy would only crowd it
	case b.width < 2*p.lanes:
		return false // its rows are too short to be worth keeping whole
	case rowBytes > p.cachedItemBytes():
		return false // not even one butterfly's rows would stay in cache
	case b.isFilter():
		return planeBytes <= p.nearItemBytes() // beyond that, the copy would push out the response
	case b.up != nil && planeBytes > maxCopyBytes/2:
		// Its rows come from memory out of order, as streamed ones do, so it gains less on those.
		return !p.repaysStreaming(b.column.Len, b.width, splitsCacheLines(b.column))
	}
	return true
}

// bufferedFactorings lists the ways to split the columns into stages, cheapest first.
// It tries each innermost radix with each outer one. The stages between stay in the copy, so they are always the cheapest.
func (p *Solver) bufferedFactorings(b buffering, signs Signs, innermost func(radix int) float64) (found []factoring) {
	n := b.column.Len
	consider := func(cost float64, radices ...int) {
		outer := radices[len(radices)-1]
		takesSigns := len(radices) > 1 && radices[0]%2 == 0 && outer%2 == 0
		losesSigns := signs != (Signs{}) && !takesSigns
		_, bytes := p.layOutCopy(radices, b.width)
		if bytes > maxCopyBytes || losesSigns {
			return
		}
		if b.down != nil {
			cost += p.crowding(outer, n/outer*b.column.Src)
		}
		if b.up != nil {
			cost += p.crowding(outer, n/outer*b.column.Dst)
		}
		found = append(found, factoring{radices, cost})
	}
	legs := 1.0 // of the two that a round trip's cost counts
	if b.isFilter() {
		legs = 2
	}
	for _, inner := range p.length(n).factors {
		if p.isRader(inner) {
			continue
		}
		cost := innermost(inner)
		if inner == n && !b.isFilter() {
			consider(cost, n)
		}
		for _, outer := range p.length(n / inner).factors {
			middle := p.thereAndBack(roundTrip{n: n / inner / outer})
			twiddled := (middle.cost + p.roundTripCost(outer)) * legs / 2
			if !math.IsInf(twiddled, 1) {
				consider(cost+twiddled, slices.Concat([]int{inner}, middle.radices, []int{outer})...)
			}
		}
	}
	return cheapestFirst(found)
}

// rowCost is that of the rows' own transform, as far as it depends on how many go together. It does not for rows of several axes.
func (p *Solver) rowCost(row []axis, together int, signs Signs) float64 {
	if len(row) > 1 {
		return 0
	}
	line := axis{Len: row[0].Len, Src: p.elemBytes, Dst: p.elemBytes}
	return p.methods(line, []axis{line.Every(line.Len, together)}, signs)[0].cost
}

// layOutCopy gives the stride of each digit of a row's number, and the size of the copy.
func (p *Solver) layOutCopy(radices []int, width int) (strides []int, bytes int) {
	bytes = CeilDiv(width, p.lanes) * p.vectorBytes
	for _, radix := range radices {
		if bytes >= leastPaddedBytes {
			bytes = SpreadPitch(bytes)
		}
		strides = append(strides, bytes)
		bytes *= radix
	}
	return strides, bytes
}

// buffered plans the trips of each plane along the other axes. The pass is that of the rows.
func (p *Solver) buffered(ps pass, b buffering, others []axis) node {
	strides, bytes := p.layOutCopy(b.radices, b.width)
	var digits []digit
	for i, radix := range b.radices {
		d := digit{count: radix, inCopy: strides[i], places: Product(b.radices[:i])}
		d.atStage = b.column.Every(d.places, radix)
		d.atRows = b.column.Every(Product(b.radices[i+1:]), radix)
		if b.operandStrides != nil {
			d.atRows.Operand = b.operandStrides[i]
		}
		digits = append(digits, d)
	}
	return p.Loop(ps.Ports, CutInto(1, strided.Merged(others)), func(int) []node {
		return trips{p, b, ps, p.Scratch(float64(bytes)), bytes, digits}.plan()
	})
}

// bufferedBlock plans a complex transform along some axes, of which the last is buffered and the others make its rows. It may return nil.
func (p *Solver) bufferedBlock(ps pass, block, rest []axis) node {
	last := len(block) - 1
	row, others := p.wholeRow(block[:last], rest)
	b := buffering{column: block[last], stageRow: row, ownRow: row, down: &ps.Direction}
	b.width = runOf(row, p.elemBytes, 0) / p.elemBytes
	b.rowBytes = runOf(inPlace(row), p.elemBytes, 0)
	b.transformRows = func(ps pass, along []axis) []node {
		return p.transforms(ps, row[:last], slices.Concat(row[last:], along))
	}
	b.radices = p.bufferedRadices(ps.after(last), b, func(radix int) float64 {
		together := radix
		if ps.Input { // their halves are swapped, and so go apart
			together = CeilDiv(radix, 2)
		}
		return p.stageCost(radix, false) + p.rowCost(row, together, ps.Signs)
	})
	if b.radices == nil {
		return nil
	}
	return p.buffered(ps, b, others)
}

// wholeRow adds to a row's axes any others that lie in its gaps in the source, such as a picture's channels.
func (p *Solver) wholeRow(axes, rest []axis) (row, others []axis) {
	if runOf(axes, p.elemBytes, 0) > 0 {
		return axes, rest
	}
	row = slices.Clone(axes)
	widest := 0
	for _, a := range axes {
		widest = max(widest, a.Src)
	}
	for _, a := range strided.Sorted(rest) {
		if 0 < a.Src && a.Src < widest {
			row = append(row, a)
		} else {
			others = append(others, a)
		}
	}
	return row, others
}
