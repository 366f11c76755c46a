package solver

import (
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// Two neighbouring lines of one item can be the parts of a complex line, of their own length.
// Then one map of a cosine transform only permutes, and the other takes each bin with its mirror image:
//
//	y[k] = w_4n^k · Z[k] + w_4n^−k · Z[n−k]
//
// Both fit into a stage, and an odd length costs no more than an even one. Items never mix.

// A PairedMap is the leaf for one of those maps, with the stage of Radix beside it, or alone if that is 1.
type PairedMap struct {
	BinMap
	Kind  kernel.Kind
	Radix int
}

func (m PairedMap) String() string {
	return fmt.Sprint(m.Map, ", lines in pairs", note(m.Radix > 1, fmt.Sprint("with a stage of ", m.Radix)))
}

// InnerStages is the leaf for the stages from First to before End.
type InnerStages struct {
	Columns
	First, End int
}

func (s InnerStages) String() string {
	return fmt.Sprintf("stages %d to %d of %v", s.First+1, s.End, s.Columns)
}

// pairedPass pairs the lines along partner, another axis of their item, or returns nil.
func (p *Solver) pairedPass(ps pass, m Map, line, partner axis, around []axis) node {
	const longRow = 256 // vectors, from which a transposed tile crowds the second-level cache
	whole := p.chooseLanes(line, []axis{partner})
	canPair := m.N > 1 && m.Type != 1 && (m.Type != 4 || m.N%2 == 1)
	if !canPair || whole.in == copied || whole.out == copied {
		return nil
	}
	outgrowsPanel := whole.in != direct && m.N > 2*p.l2/p.vectorBytes
	isLongRow := outgrowsPanel || p.takesLanesAlong(m, line) && m.N >= longRow*p.lanes
	if !settle(p, ps.name("lines in pairs"), func() []bool { return either(!isLongRow) }) {
		return nil
	}
	first, last := kernel.Gather, kernel.MirrorScatter
	if m.Type == 3 {
		first, last = kernel.MirrorGather, kernel.Scatter
	}
	stages := settle(p, ps.name("paired radices"), func() []factoring { return p.pairedFactorings(m, first, last) }).radices
	whole.blocks, whole.others = strided.Take(around, 0)
	return p.tilesOfReals(ps, whole, func(e Extent, src, dst View) []node {
		defer p.using(complexElement(p.kernels))()
		radices := slices.DeleteFunc(slices.Clone(stages), func(r int) bool { return r == 1 })
		inner := stages[1 : len(stages)-1]
		c := p.columnsInPanel(ps.Direction, radices, e)
		elements := m.N * e.count() * p.lanes
		to := PairedMap{BinMap{m, e, src, c.Work, radices}, first, stages[0]}
		from := PairedMap{BinMap{m.back(), e, dst, c.Work, radices}, last, stages[len(stages)-1]}
		nodes := []node{p.Leaf(to, src.Place, c.Work.Place, elements, p.pairedCost(first, to.Radix), transformFlops(to.Radix))}
		if len(inner) > 0 {
			skipped := min(to.Radix-1, 1) // a map without a stage has none among the radices
			leaf := InnerStages{c, skipped, skipped + len(inner)}
			nodes = append(nodes, p.Leaf(leaf, c.Work.Place, c.Work.Place, elements, p.stagesCost(inner), transformFlops(Product(inner))))
		}
		return append(nodes, p.Leaf(from, c.Work.Place, dst.Place, elements, p.pairedCost(last, from.Radix), transformFlops(from.Radix)))
	})
}

func (p *Solver) pairedCost(kind kernel.Kind, radix int) float64 {
	if kind == kernel.MirrorGather || kind == kernel.MirrorScatter {
		return (p.kernelCost(kind, radix) + sweepCost) / 2
	}
	return p.kernelCost(kind, radix)
}

// pairedFactorings lists radices whose first and last are those of the maps, and may be 1.
func (p *Solver) pairedFactorings(m Map, first, last kernel.Kind) (found []factoring) {
	const tripCost = 4 // of each stage through a panel, which seldom fits the nearest cache
	for _, head := range append([]int{1}, p.length(m.N).factors...) {
		for _, tail := range append([]int{1}, p.length(m.N/head).factors...) {
			inner := p.length(m.N / head / tail).twiddled
			cost := p.pairedCost(first, head) + inner.cost + p.pairedCost(last, tail) + tripCost*float64(len(inner.radices))
			if m.Type == 4 && head > 1 { // its factors are not real
				cost = math.Inf(1)
			}
			found = append(found, factoring{slices.Concat([]int{head}, inner.radices, []int{tail}), cost})
		}
	}
	return cheapestFirst(found)
}
