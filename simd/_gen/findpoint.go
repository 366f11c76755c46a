package main

// The start of a gridding kind's body, on each architecture. One that weighs finds the rows of its point's pieces, and
// writes its headers. One that visits a footprint moves its source and destination as its header says.
// The addresses go in registers that these kinds leave unused: that of the constants, and those of three strides.

import (
	"fmt"
	"math/bits"
)

func (t target) vectorShift() int { return bits.TrailingZeros(uint(t.vectorBytes())) }

// A headerField is one that a weighing writes, with the variable or register that it takes.
type headerField struct {
	offset int
	from   string
}

// headerFields lists them. In a volume the value belongs to the line across the planes, and the cell to each plane.
func (g gridding) headerFields(cell, value, wanted, zero string) []headerField {
	if g.lineHeader == 0 {
		return []headerField{{headerCell, cell}, {headerValue, value}, {headerWanted, wanted}}
	}
	return []headerField{
		{headerCell, cell}, {headerValue, zero}, {headerWanted, wanted},
		{g.lineHeader + headerCell, zero}, {g.lineHeader + headerValue, value}, {g.lineHeader + headerWanted, zero},
	}
}

func (p *amd64Printer) findPoint() {
	out, g := p.out, p.kind.gridding
	if g.visitsFootprint() {
		grid, values := &p.src, &p.dst
		if g.spreads {
			grid, values = values, grid
		}
		out.code("MOVQ %d(BX), CX\n\tPREFETCHT0 (R12)(CX*1)", headerWanted)
		out.code("MOVQ %d(BX), CX\n\tADDQ %s, CX", headerCell, grid.base)
		out.code("MOVQ %d(BX), %s\n\tADDQ %s, %[2]s", headerValue, values.stride3, values.base)
		grid.base, values.base = "CX", values.stride3
	}
	if g.axes == 0 {
		return
	}
	p.pieces = []string{"CX", p.src.stride3, p.dst.stride3}[:g.axes]
	for axis, piece := range p.pieces {
		out.code("MOVBLZX %d(BX), %s\n\tIMULQ R8, %[2]s\n\tADDQ SI, %[2]s", p.target.placeOffset(axis), piece)
	}
	out.code("MOVL %d(BX), R13\n\tSHLQ $%d, R13", pointCell, p.target.vectorShift())
	out.code("MOVL %d(BX), R14\n\tIMULQ R10, R14", pointIndex)
	out.code("MOVQ %d(DX), R15\n\tMOVL %d(BX)(R15*1), R15\n\tIMULQ R10, R15", nestSrcAhead, pointIndex)
	for _, f := range g.headerFields("R13", "R14", "R15", "$0") {
		out.code("MOVQ %s, %d(DI)", f.from, f.offset)
	}
}

func (p *arm64Printer) findPoint(g gridding) {
	if g.visitsFootprint() {
		grid, values := &p.src, &p.dst
		if g.spreads {
			grid, values = values, grid
		}
		p.code("MOVD %d(R2), R3\n\tADD %s, R3", headerCell, grid.base)
		p.code("MOVD %d(R2), %s\n\tADD %s, %[2]s", headerValue, values.stride3, values.base)
		grid.base, values.base = "R3", values.stride3
	}
	if g.axes == 0 {
		return
	}
	p.pieces = []string{"R3", p.src.stride3, p.dst.stride3}[:g.axes]
	for axis, piece := range p.pieces {
		p.code("MOVBU %d(R2), %s\n\tMADD R5, R1, %[2]s, %[2]s", p.target.placeOffset(axis), piece)
	}
	p.code("MOVWU %d(R2), R13\n\tLSL $%d, R13", pointCell, p.target.vectorShift())
	p.code("MOVWU %d(R2), R14\n\tMUL R7, R14", pointIndex)
	for _, f := range g.headerFields("R13", "R14", "ZR", "ZR") {
		p.code("MOVD %s, %d(R0)", f.from, f.offset)
	}
}

// findPointInGo names the variables that hold a body's offsets in the source and the destination.
func findPointInGo(out *listing, k *kernel) (s, d string) {
	g := k.kind.gridding
	read := func(bits, offset int) string { return fmt.Sprintf("*(*uint%d)(unsafe.Add(table, t+%d))", bits, offset) }
	if g.visitsFootprint() {
		inSource, inDestination := headerCell, headerValue
		if g.spreads {
			inSource, inDestination = inDestination, inSource
		}
		out.line("from, to := s+int(%s), d+int(%s)", read(64, inSource), read(64, inDestination))
		return "from", "to"
	}
	if g.axes == 0 {
		return "s", "d"
	}
	for axis := range g.axes {
		out.line("piece%d := int(uint8(%s))", axis, read(k.target.realBits(), k.target.placeOffset(axis)))
	}
	cell := fmt.Sprintf("int64(%s) << %d", read(32, pointCell), k.target.vectorShift())
	value := fmt.Sprintf("int64(%s) * int64(nest.DstStride)", read(32, pointIndex))
	for _, f := range g.headerFields(cell, value, "0", "0") {
		out.line("*(*int64)(unsafe.Add(dst, d+%d)) = %s", f.offset, f.from)
	}
	return "s", "d"
}
