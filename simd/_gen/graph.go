package main

import "slices"

// An op is an operation on vectors of interleaved complex numbers. Arithmetic
// is per component, so only opSwap and opMulAddSub tell real from imaginary.
type op int

const (
	opLoad            op = iota // from the source, at the node's place
	opLoadDestination           // from the destination
	opLoadTableRow              // from the table, whose rows are the destination's stride apart
	opLoadIndexed               // vector at.row of the source row that table entry at.elem names
	opLoadParts                 // real parts from one row of reals, imaginary parts from the next
	opLoadHalves                // half a vector from a row, and half from the next row that starts a 128-bit chunk
	opLoadNarrow                // a vector of reals, from numbers in the kind's narrow format
	opLoadFirst                 // the source's first number, in every lane
	opConstant                  // entry at.row of the constants
	opScale                     // the call's scale factor
	opTableRe                   // the real part of table entry at.elem, in both components
	opTableIm
	opLanesRe // as opTableRe, with consecutive entries in consecutive lanes
	opLanesIm
	opTable // the vector at table entry at.elem

	opAdd
	opSub
	opMul
	opDiv
	opSqrt
	opMax // NaN if b is, and anything if only a is
	opMin
	opAnd
	opOr
	opXor
	opLess // a mask: every bit set where it holds, and none elsewhere
	opLessOrEqual
	opEqual
	opAddBits // of each real, as an integer
	opSubBits
	opShiftLeft // by at.row bits
	opShiftRight
	opChoose    // b where the mask c is set, and elsewhere a
	opMulAdd    // c + a·b
	opMulSub    // c − a·b
	opMulAddSub // a·b − c in real parts, a·b + c in imaginary parts

	opSwap       // exchanges real and imaginary parts
	opReverse    // reverses the lanes
	opShift      // a's lanes from the second on, and then b's first
	opDealHalves // each 128-bit chunk takes 64 bits from the low half, and then 64 from the high one
	opRealParts  // a's real parts, with b's as the imaginary ones
	opPairLow    // in each 128-bit chunk, the low half's reals of a and b in turn
	opPairHigh
	opFirsts // the a that the last two were made from
	opSeconds
	opZipLow     // in each 128-bit chunk, the low halves of a and b
	opZipHigh    // likewise the high halves
	opEvenChunks // the even 128-bit chunks of a, then those of b
	opOddChunks

	opStore
	opDivert // unless all of the mask a is set, sends the stores after it to a kernel.diversion, and ends the call with this body
	opStoreIndexed
	opStoreFirst // lane 0 alone
	opStoreParts // undoes opLoadParts, and spoils its operand
)

func (o op) isLeaf() bool       { return o <= opTable }
func (o op) isTableEntry() bool { return o == opTableRe || o == opTableIm }
func (o op) isArithmetic() bool { return opAdd <= o && o <= opMulAddSub }
func (o op) isFused() bool      { return opMulAdd <= o && o <= opMulAddSub }
func (o op) overwrites() bool   { return o.isFused() || o == opChoose }
func (o op) isShuffle() bool    { return opSwap <= o && o < opStore }
func (o op) isStore() bool      { return o >= opStore }

// needsRegisters says that no operand may stay in memory.
func (o op) needsRegisters() bool {
	return o.isStore() || o == opShift || o == opShiftLeft || o == opShiftRight
}

// A place is row strides and elem complex elements past a base pointer.
type place struct{ row, elem int }

type expr struct {
	op      op
	a, b, c *node
	at      place
}

type node struct {
	expr
	eager bool // wants to run as soon as its operands are ready
}

func (n *node) operands() []*node {
	return slices.DeleteFunc([]*node{n.a, n.b, n.c}, func(x *node) bool { return x == nil })
}

// tableOffset is where in the table a leaf's bytes start.
func (n *node) tableOffset(t target) int {
	if n.op == opTableIm {
		return n.at.elem*t.elemBytes() + t.elemBytes()/2
	}
	return n.at.elem * t.elemBytes()
}

// A graph is the body of one kernel. Equal expressions share a node.
type graph struct {
	target    target
	constants *constantPool
	nodes     []*node
	known     map[expr]*node
	eager     bool // given to new nodes
	unfused   bool // see kind
}

func newGraph(t target, constants *constantPool) *graph {
	return &graph{target: t, constants: constants, known: map[expr]*node{}}
}

func (g *graph) intern(e expr) *node {
	n := g.known[e]
	if n == nil {
		n = &node{expr: e, eager: g.eager}
		g.known[e] = n
		g.nodes = append(g.nodes, n)
	}
	return n
}

func (g *graph) leaf(o op, at place) *node       { return g.intern(expr{op: o, at: at}) }
func (g *graph) swap(a *node) *node              { return g.intern(expr{op: opSwap, a: a}) }
func (g *graph) sqrt(a *node) *node              { return g.intern(expr{op: opSqrt, a: a}) }
func (g *graph) binary(o op, a, b *node) *node   { return g.intern(expr{op: o, a: a, b: b}) }
func (g *graph) fused(o op, a, b, c *node) *node { return g.intern(expr{op: o, a: a, b: b, c: c}) }
func (g *graph) store(a *node, at place)         { g.intern(expr{op: opStore, a: a, at: at}) }

func (g *graph) reverse(a *node) *node {
	if g.target.lanes == 1 {
		return a
	}
	return g.intern(expr{op: opReverse, a: a})
}

func (g *graph) constant(c constant) *node {
	return g.leaf(opConstant, place{row: g.constants.index(c)})
}

// product multiplies x by the complex number re + i·im. An unfused one, going back, takes its conjugate.
func (g *graph) product(x, re, im *node) *node {
	if g.unfused { // adding a product with ±1 rounds alike, fused or not
		return g.fused(opMulSub, g.binary(opMul, g.swap(x), im), g.constant(constant{re: 1, im: -1, directed: true}), g.binary(opMul, x, re))
	}
	if g.target.hasMulAddSub {
		return g.fused(opMulAddSub, x, re, g.binary(opMul, g.swap(x), im))
	}
	signed := g.binary(opMul, im, g.constant(constant{re: -1, im: 1}))
	return g.fused(opMulAdd, x, re, g.binary(opMul, g.swap(x), signed))
}

// transpose exchanges vectors and lanes in a square block.
func (g *graph) transpose(rows []*node) []*node {
	if len(rows) == 1 || g.target.double {
		return g.transposeChunks(rows)
	}
	low, high := g.pairUp(rows, opZipLow, opZipHigh)
	low, high = g.transposeChunks(low), g.transposeChunks(high)
	var columns []*node
	for i := range low {
		columns = append(columns, low[i], high[i])
	}
	return columns
}

func (g *graph) transposeChunks(rows []*node) []*node {
	for span := 1; span < len(rows); span *= 2 {
		even, odd := g.pairUp(rows, opEvenChunks, opOddChunks)
		rows = append(even, odd...)
	}
	return rows
}

func (g *graph) pairUp(rows []*node, first, second op) (firsts, seconds []*node) {
	for pair := range slices.Chunk(rows, 2) {
		firsts = append(firsts, g.binary(first, pair[0], pair[1]))
		seconds = append(seconds, g.binary(second, pair[0], pair[1]))
	}
	return firsts, seconds
}

// A constant fills every lane. A directed one is negated for the inverse transform.
type constant struct {
	re, im   float64
	directed bool
	bits     uint64 // of each part, in place of the rest, unless 0
}

// constantPool numbers the constants of all kernels, which share one table.
type constantPool []constant

func (p *constantPool) index(c constant) int {
	i := slices.Index(*p, c)
	if i < 0 {
		i = len(*p)
		*p = append(*p, c)
	}
	return i
}
