package main

import "fmt"

// General registers in arm64 kernels:
//
//	R1, R5, R6  source, its stride, three strides
//	R0, R7, R8  likewise the destination
//	R2, R3, R4  table, constants, nest
//	R9–R11      loop counts
//	R12         aligned spill slots
//	R13, R14    temporaries
var (
	arm64Src   = side{"R1", "R5", "R6"}
	arm64Dst   = side{"R0", "R7", "R8"}
	arm64Table = side{"R2", "R7", "R8"}
)

type arm64Printer struct {
	*listing
	target   target
	narrow   narrowFormat
	src, dst side     // as the body reaches them
	pieces   []string // where the source's rows start, if not a stride apart
}

func printARM64(out *listing, k *kernel) {
	p := arm64Printer{out, k.target, k.kind.narrow, arm64Src, arm64Dst, nil}
	p.line("\nTEXT ·%s(SB), 0, $%d-56", k.name(), (k.slots+1)*16)
	for i, arg := range []string{"dst", "src", "table", "constants", "nest"} {
		p.code("MOVD %s+%d(FP), R%d", arg, 8*i, i)
	}
	p.code("MOVD %d(R4), R5\n\tADD R5<<1, R5, R6", nestSrcStride)
	p.code("MOVD %d(R4), R7\n\tADD R7<<1, R7, R8", nestDstStride)
	p.code("ADD $16, RSP, R12") // past the saved link register
	if k.has(opScale) {
		p.code("FMOVD scale+40(FP), F0")
		p.code("%s", pick(k.target, "FCVTDS F0, F0\n\tVDUP V0.S[0], V0.S4", "VDUP V0.D[0], V0.D2"))
		p.code("FMOVQ F0, (R12)")
	}
	for _, in := range k.setup {
		p.instruction(in)
	}
	for depth := nestDepth - 1; depth >= 0; depth-- {
		p.code("MOVD %d(R4), R%d", loopField(depth, loopCount), 9+depth)
		p.line("loop%d:", depth)
	}
	out.asOneLine(func() {
		p.findPoint(k.kind.gridding)
		for _, in := range k.code {
			p.instruction(in)
		}
	})
	for depth := range nestDepth {
		p.code("LDP %d(R4), (R13, R14)\n\tADD R13, R1\n\tADD R14, R0", loopField(depth, loopSrc))
		if k.readsTable() {
			p.code("MOVD %d(R4), R13\n\tADD R13, R2", loopField(depth, loopTable))
		}
		if k.kind.stepsStrides {
			p.code("LDP %d(R4), (R13, R14)\n\tADD R13, R5\n\tADD R14, R7", nestStrideSteps+depth*strideStepBytes)
		}
		p.code("SUBS $1, R%d\n\tBNE loop%d", 9+depth, depth)
	}
	p.code("RET")
}

func (p arm64Printer) instruction(in instruction) {
	n, t, d := in.node, p.target, in.dst.register
	if n == nil {
		p.move(in.dst, in.args[0])
		return
	}
	var a, b int
	if len(in.args) > 0 {
		a, b = in.args[0].register, in.args[min(1, len(in.args)-1)].register
	}
	lanes := pick(t, "S4", "D2")
	entry := n.tableOffset(t)
	switch n.op {
	case opLoad:
		p.move(in.dst, location{leaf: n})
	case opLoadDestination:
		p.code("FMOVQ %s, F%d", p.address(p.dst, n.at), d)
	case opLoadTableRow:
		p.code("FMOVQ %s, F%d", p.address(arm64Table, n.at), d)
	case opStore:
		p.code("FMOVQ F%d, %s", a, p.address(p.dst, n.at))
	case opLoadFirst:
		p.code("VLD1R (%s), [V%d.D2]", p.src.base, d)
	case opStoreFirst:
		p.code("FMOVD F%d, (%s)", a, p.dst.base)
	case opLoadParts:
		p.eachPart(arm64Src, n.at, d, "%[1]s %[2]s, R14\n\tVMOV R14, %[3]s")
	case opStoreParts:
		p.eachPart(arm64Dst, n.at, a, "VMOV %[3]s, R14\n\t%[1]s R14, %[2]s")
	case opLoadIndexed:
		p.code("MOVW %d(R2), R13\n\tMADD R5, R1, R13, R13\n\tFMOVQ %d(R13), F%d", n.at.elem*indexBytes, n.at.row*t.vectorBytes(), d)
	case opStoreIndexed:
		p.code("MOVW %d(R2), R13\n\tMADD R7, R0, R13, R13\n\tFMOVQ F%d, %d(R13)", n.at.elem*indexBytes, a, n.at.row*t.vectorBytes())
	case opTableRe, opTableIm:
		p.code("ADD $%d, R2, R13\n\tVLD1R (R13), [V%d.%s]", entry, d, lanes)
	case opTable:
		p.code("FMOVQ %d(R2), F%d", entry, d)
	case opLanesRe, opLanesIm:
		p.code("FMOVQ %d(R2), F%d\n\tVTRN%d V%[2]d.S4, V%[2]d.S4, V%[2]d.S4", entry, d, 1+n.op-opLanesRe)
	case opAdd, opSub, opMul, opDiv, opMax, opMin:
		p.binary(map[op]string{opAdd: "FADD", opSub: "FSUB", opMul: "FMUL", opDiv: "FDIV", opMax: "FMAX", opMin: "FMIN"}[n.op], a, b, d)
	case opLess, opLessOrEqual, opEqual:
		p.binary(map[op]string{opLess: "FCMGT", opLessOrEqual: "FCMGE", opEqual: "FCMEQ"}[n.op], b, a, d)
	case opAddBits, opSubBits:
		p.code("%s V%d.%[5]s, V%[3]d.%[5]s, V%[4]d.%[5]s", map[op]string{opAddBits: "VADD", opSubBits: "VSUB"}[n.op], b, a, d, lanes)
	case opShiftLeft, opShiftRight:
		p.code("%s $%d, V%d.%[5]s, V%[4]d.%[5]s", map[op]string{opShiftLeft: "VSHL", opShiftRight: "VUSHR"}[n.op], n.at.row, a, d, lanes)
	case opChoose:
		p.code("VBSL V%d.B16, V%d.B16, V%d.B16", a, b, d)
	case opDivert:
		p.divert(a)
	case opSqrt:
		p.unary("FSQRT", uint32(pick(t, 0, 1)<<22), a, d)
	case opAnd, opOr, opXor:
		p.code("%s V%d.B16, V%d.B16, V%d.B16", map[op]string{opAnd: "VAND", opOr: "VORR", opXor: "VEOR"}[n.op], b, a, d)
	case opLoadNarrow:
		p.loadNarrow(d)
	case opMulAdd, opMulSub:
		p.code("%s V%d.%[5]s, V%[3]d.%[5]s, V%[4]d.%[5]s", map[op]string{opMulAdd: "VFMLA", opMulSub: "VFMLS"}[n.op], b, a, d, lanes)
	case opSwap:
		p.code(pick(t, "VREV64 V%d.S4, V%d.S4", "VEXT $8, V%[1]d.B16, V%[1]d.B16, V%[2]d.B16"), a, d)
	case opReverse:
		p.code("VEXT $8, V%[1]d.B16, V%[1]d.B16, V%[2]d.B16", a, d)
	case opShift:
		p.code("VEXT $8, V%d.B16, V%d.B16, V%d.B16", b, a, d)
	case opRealParts, opPairLow, opPairHigh, opFirsts, opSeconds:
		name := map[op]string{opRealParts: "VTRN1", opPairLow: "VZIP1", opPairHigh: "VZIP2", opFirsts: "VUZP1", opSeconds: "VUZP2"}[n.op]
		p.code("%s V%d.%[5]s, V%[3]d.%[5]s, V%[4]d.%[5]s", name, b, a, d, lanes)
	case opZipLow, opZipHigh:
		p.code("VZIP%d V%d.D2, V%d.D2, V%d.D2", 1+n.op-opZipLow, b, a, d)
	}
}

// arm64Words encodes the instructions that Go's assembler has no mnemonics for.
var arm64Words = map[string]uint32{
	"FADD": 0x4e20d400, "FSUB": 0x4ea0d400, "FMUL": 0x6e20dc00, "FDIV": 0x6e20fc00, "FMAX": 0x4e20f400, "FMIN": 0x4ea0f400,
	"FCMGT": 0x6ea0e400, "FCMGE": 0x6e20e400, "FCMEQ": 0x4e20e400,
	"FSQRT": 0x6ea1f800, "SCVTF": 0x4e21d800, "FCVTL": 0x0e217800, "SHLL": 0x2e613800, "SXTL": 0x0f00a400, "UXTL": 0x2f00a400,
}

func (p arm64Printer) binary(name string, a, b, dst int) {
	p.code("WORD $0x%08x /* %s V%d, V%d, V%d */", arm64Words[name]|uint32(pick(p.target, 0, 1)<<22|b<<16|a<<5|dst), name, b, a, dst)
}

func (p arm64Printer) divert(mask int) {
	p.code("VMOV V%d.D[0], R13\n\tVMOV V%[1]d.D[1], R14\n\tAND R14, R13\n\tCMN $1, R13\n\tBEQ usual", mask)
	p.code("MOVD R9, %d(R4)\n\tFMOVQ F%d, %d(R4)", diversionLeft, mask, diversionMask)
	p.code("ADD $%d, R4, R0\n\tMOVD $1, R9\nusual:", diversionResults)
}

func (p arm64Printer) unary(name string, size uint32, src, dst int) {
	p.code("WORD $0x%08x /* %s V%d, V%d */", arm64Words[name]|size|uint32(src<<5|dst), name, src, dst)
}

func (p arm64Printer) loadNarrow(register int) {
	f := p.narrow
	p.code("FMOV%c (R1), F%d", "SD"[f.bytes-1], register)
	if !f.integer {
		p.unary(map[bool]string{false: "FCVTL", true: "SHLL"}[f.truncate], 0, register, register)
		return
	}
	for bytes := f.bytes; bytes < 4; bytes *= 2 {
		p.unary(map[bool]string{false: "UXTL", true: "SXTL"}[f.signed], uint32(bytes<<19), register, register)
	}
	p.unary("SCVTF", 0, register, register)
}

// eachPart prints format for each real number in a register, with a move of its size, its address and its element.
func (p arm64Printer) eachPart(s side, at place, register int, format string) {
	t := p.target
	for row, base := range []string{s.base, "R13"} {
		if row == 1 {
			p.code("ADD %s, %s, R13", s.stride, s.base)
		}
		for lane := range t.lanes {
			element := fmt.Sprintf("V%d.%s[%d]", register, pick(t, "S", "D"), 2*lane+row)
			p.code(format, pick(t, "MOVWU", "MOVD"), fmt.Sprintf("%d(%s)", (2*at.elem+lane)*t.elemBytes()/2, base), element)
		}
	}
}

func (p arm64Printer) move(dst, src location) {
	switch {
	case dst.inMemory():
		p.code("FMOVQ F%d, %s", src.register, p.memory(dst))
	case src.inMemory():
		p.code("FMOVQ %s, F%d", p.memory(src), dst.register)
	default:
		p.code("VMOV V%d.B16, V%d.B16", src.register, dst.register)
	}
}

func (p arm64Printer) memory(l location) string {
	switch {
	case l.leaf == nil || l.leaf.op == opScale:
		return fmt.Sprintf("%d(R12)", l.slot*16)
	case l.leaf.op == opConstant:
		return fmt.Sprintf("%d(R3)", l.leaf.at.row*constantBytes)
	}
	return p.address(p.src, l.leaf.at)
}

// address returns a memory operand for a place, adding its row in base-4 digits.
func (p arm64Printer) address(s side, at place) string {
	base := s.base
	if p.pieces != nil && s == p.src {
		base, at.row = p.pieces[at.row], 0
	}
	for row, shift := at.row, 0; row > 0; row, shift = row/4, shift+2 {
		switch digit := row % 4; digit {
		case 0:
			continue
		case 3:
			p.code("ADD %s<<%d, %s, R13", s.stride3, shift, base)
		default:
			p.code("ADD %s<<%d, %s, R13", s.stride, shift+digit-1, base)
		}
		base = "R13"
	}
	return fmt.Sprintf("%d(%s)", at.elem*p.target.elemBytes(), base)
}
