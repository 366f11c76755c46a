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
		result.allocation = allocate(result.order, t)
	}
	return result
}

func (k *kernel) name() string {
	return fmt.Sprintf("%s%s%d", k.target.name(), k.kind.name, k.radix)
}

func (k *kernel) has(ops ...op) bool {
	return slices.ContainsFunc(k.order, func(n *node) bool { return slices.Contains(ops, n.op) })
}

func (k *kernel) readsTable() bool {
	return k.has(opTableRe, opLanesRe, opLoadIndexed, opStoreIndexed)
}

// rows counts the rows that nodes of one op reach.
func (k *kernel) rows(o op) int {
	rows := 0
	for _, n := range k.order {
		if n.op == o {
			rows = max(rows, n.at.row+1)
		}
	}
	return rows
}

// cost counts the body's arithmetic operations, and all of its instructions.
func (k *kernel) cost() (arithmetic, instructions int) {
	for _, n := range k.order {
		if n.op.isArithmetic() {
			arithmetic++
		}
	}
	if k.code == nil {
		return arithmetic, len(k.order)
	}
	return arithmetic, len(k.code)
}
