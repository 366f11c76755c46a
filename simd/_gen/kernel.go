package main

import (
	"fmt"
	"slices"
)

// A kernel is one loop body, ready to print.
type kernel struct {
	kind      kind
	radix     int
	target    target
	constants *constantPool

	order      []*node
	allocation // empty for portable Go
}

func compile(k kind, radix int, t target, constants *constantPool) *kernel {
	g := newGraph(t, constants)
	g.unfused = k.unfused
	k.build(g, radix)
	result := &kernel{kind: k, radix: radix, target: t, constants: constants, order: schedule(g)}
	if t.registers > 0 {
		result.order = interleave(result.order, t)
		result.allocation = allocate(result.order, t)
	}
	return result
}

func (k *kernel) name() string {
	name := fmt.Sprintf("%s%s%d", k.target.name(), k.kind.name, k.radix)
	for _, n := range []int{k.kind.gridding.vectors, k.kind.gridding.degree} {
		if n > 0 {
			name += fmt.Sprint("x", n)
		}
	}
	return name
}

func (k *kernel) has(ops ...op) bool {
	return slices.ContainsFunc(k.order, func(n *node) bool { return slices.Contains(ops, n.op) })
}

func (k *kernel) readsTable() bool {
	return k.has(opTableRe, opTableIm, opLanesRe, opTable, opLoadTableRow, opLoadIndexed, opStoreIndexed)
}

// places lists those that nodes of one op reach, row by row.
func (k *kernel) places(o op) (places []place) {
	for _, n := range k.order {
		if n.op == o {
			places = append(places, n.at)
		} else if n.op == opLoadHalves && o == opLoad {
			places = append(places, n.at, place{n.at.row + k.target.chunkLanes(), n.at.elem})
		}
	}
	slices.SortStableFunc(places, func(a, b place) int { return a.row - b.row })
	return places
}

// cost counts the body's arithmetic operations, and all of its instructions.
func (k *kernel) cost() (arithmetic, instructions int) {
	for _, n := range k.order {
		if n.op.isArithmetic() {
			arithmetic++
		} else if n.op == opLoadHalves {
			instructions++ // it takes two
		}
	}
	if k.code == nil {
		return arithmetic, len(k.order)
	}
	return arithmetic, instructions + len(k.code)
}
