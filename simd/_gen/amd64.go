package main

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// General registers in amd64 kernels:
//
//	SI, R8, R9    source, its stride, three strides
//	DI, R10, R11  likewise the destination
//	BX, CX, DX    table, constants, nest
//	AX, R12       innermost count, aligned spill slots
//	BP            bytes of the stream that have been prefetched ahead of their share
//	R13–R15       anchors: addresses of every fourth row
type side struct{ base, stride, stride3 string }

var (
	amd64Src     = side{"SI", "R8", "R9"}
	amd64Dst     = side{"DI", "R10", "R11"}
	amd64Table   = side{"BX", "R10", "R11"}
	amd64Anchors = []string{"R13", "R14", "R15"}
)

type anchor struct {
	register string
	side     side
	row      int
}

type amd64Printer struct {
	out *listing
	*kernel
	src, dst side     // as the body reaches them
	pieces   []string // where the source's rows start, if not a stride apart
	anchors  []anchor // least recently used first
	named    []anchor // in their place, the offsets of the rows that the table names
}

// counterBytes is the room on the stack for the outer loops' counts.
const counterBytes = 8 * (nestDepth - 1)

// A smaller frame needs no check of the stack. The assembler knows that only of a function that calls nothing.
const smallFrameBytes = 120

func printAMD64(out *listing, k *kernel) {
	p := amd64Printer{out: out, kernel: k, src: amd64Src, dst: amd64Dst}
	frameBytes, flags := counterBytes+(k.slots+1)*k.target.vectorBytes(), "0"
	if frameBytes < smallFrameBytes {
		flags = "NOSPLIT"
	}
	out.line("\nTEXT ·%s(SB), %s, $%d-56", k.name(), flags, frameBytes)
	counter := [nestDepth]string{"AX", "0(SP)", "8(SP)"}
	var prefetches []prefetch
	if k.kind.prefetchSrc {
		prefetches = append(prefetches, prefetch{"src", amd64Src, nestSrcAhead, opLoad})
	}
	if k.kind.prefetchDst {
		prefetches = append(prefetches, prefetch{"dst", amd64Dst, nestDstAhead, opStore})
	}
	if k.kind.prefetchTable {
		prefetches = append(prefetches, prefetch{"table", side{base: "BX"}, nestSrcAhead, opLanesRe})
	}
	out.asOneLine(func() {
		p.enter(counter)
		out.code("SUBQ %d(DX), BP\n\tJLT stream\nstreamed:", nestStreamShare)
		for _, f := range prefetches {
			out.code("CMPQ %d(DX), $0\n\tJNE %sAhead\n%[2]sReady:", f.distance, f.label)
		}
		p.body()
		p.advance(counter)
	})
	out.code("VZEROUPPER\n\tRET")
	out.asOneLine(func() {
		for _, f := range prefetches {
			p.prefetch(f)
		}
		out.line("stream:")
		out.code("MOVQ stream+48(FP), R14\n\tCALL prefetchStreams<>(SB)")
		out.code("ADDQ R15, BP\n\tJGE streamed\n\tJMP stream") // until the bodies so far have had their shares
	})
}

// enter takes the arguments, and opens the loops.
func (p *amd64Printer) enter(counter [nestDepth]string) {
	out, k, vector := p.out, p.kernel, p.target.vectorBytes()
	for i, arg := range [][2]string{{"dst", "DI"}, {"src", "SI"}, {"table", "BX"}, {"constants", "CX"}, {"nest", "DX"}} {
		out.code("MOVQ %s+%d(FP), %s", arg[0], 8*i, arg[1])
	}
	out.code("MOVQ %d(DX), R8\n\tLEAQ (R8)(R8*2), R9", nestSrcStride)
	out.code("MOVQ %d(DX), R10\n\tLEAQ (R10)(R10*2), R11", nestDstStride)
	// Starting half a burst ahead rounds a call's bursts to the nearest whole number.
	out.code("MOVQ $%d, BP", burstBytes/2)
	if k.slots > 1 || k.has(opScale) { // the first slot is the scale's
		out.code("LEAQ %d(SP), R12\n\tANDQ $-%d, R12", counterBytes+vector-1, vector)
	}
	if k.kind.gridding.visitsFootprint() {
		if k.slots > 1 {
			panic(k.name() + " has no register for its spills")
		}
		out.code("MOVQ CX, R12")
	}
	if k.has(opScale) {
		out.code("VMOVSD scale+40(FP), X0")
		if !k.target.double {
			out.code("VCVTSD2SS X0, X0, X0")
		}
		out.code("VBROADCASTS%s X0, %s", pick(k.target, "S", "D"), p.register(0))
		out.code("VMOVUPS %s, (R12)", p.register(0))
	}
	for _, in := range k.setup {
		p.instruction(in)
	}

	for depth := nestDepth - 1; depth >= 0; depth-- {
		out.code("MOVQ %d(DX), AX", loopField(depth, loopCount))
		if depth > 0 {
			out.code("MOVQ AX, %s", counter[depth])
		}
		out.line("loop%d:", depth)
	}
}

// printStreamPrefetcher prints the routine that a file's kernels call to prefetch a burst from each stream.
// R14 has the first. No anchor is set at that point. It gives in R15 the bytes that count as prefetched.
func printStreamPrefetcher(out *listing) {
	// If no stream has any left, as in a call too small to need them, the kernel need not ask again.
	const endlessBytes = 1 << 30
	burst := func(instruction string) {
		for offset := 0; offset < burstBytes; offset += cacheLineBytes {
			out.code("%s %d(R13)", instruction, offset)
		}
	}
	out.line("\nTEXT prefetchStreams<>(SB), NOSPLIT|NOFRAME, $0")
	out.code("MOVQ $%d, R15", endlessBytes)
	out.line("share:")
	out.code("MOVQ %d(R14), R13\n\tCMPQ R13, %d(R14)\n\tJCC nextRun", streamNext, streamEnd)
	out.line("burst:")
	out.code("CMPQ %d(R14), $0\n\tJNE near", streamNear)
	burst("PREFETCHT1")
	out.line("asked:")
	out.code("ADDQ $%d, R13\n\tMOVQ R13, %d(R14)", burstBytes, streamNext)
	out.code("MOVQ $%d, R15", burstBytes)
	out.line("also:")
	out.code("ADDQ $%d, R14\n\tCMPQ %d(R14), $0\n\tJNE share", streamBytes, streamAlso-streamBytes)
	out.code("RET")

	out.line("near:")
	burst("PREFETCHT0")
	out.code("JMP asked")
	out.line("nextRun:")
	out.code("CMPQ %d(R14), $0\n\tJEQ also\n\tDECQ %[1]d(R14)", streamMore)
	out.code("MOVQ %d(R14), R13\n\tADDQ %d(R14), R13\n\tMOVQ R13, %[1]d(R14)", streamEnd, streamStride)
	out.code("SUBQ %d(R14), R13\n\tJMP burst", streamRun)
}

// body prints the instructions, and takes the inner loop's step in the source and the table as soon as it has
// read all of each. A step comes from memory. At the end of the body, the next one's loads would wait for it.
func (p *amd64Printer) body() {
	start := p.out.Len()
	p.findPoint()
	for _, in := range p.code {
		p.instruction(in)
	}
	lines := slices.Collect(strings.Lines(string(p.out.Bytes()[start:])))
	p.out.Truncate(start)
	for _, s := range p.inputSteps(0) {
		lastUse := -1
		for i, line := range lines {
			if slices.Contains(strings.FieldsFunc(line, isPunctuation), s.register) {
				lastUse = i
			}
		}
		lines = slices.Insert(lines, lastUse+1, fmt.Sprintf("\t%v\n", s))
	}
	p.out.WriteString(strings.Join(lines, ""))
}

func isPunctuation(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// A loopStep adds a field of the nest to a register.
type loopStep struct {
	field    int
	register string
}

func (s loopStep) String() string { return fmt.Sprintf("ADDQ %d(DX), %s", s.field, s.register) }

// inputSteps lists those of a loop that move what a body reads.
func (p *amd64Printer) inputSteps(depth int) []loopStep {
	steps := []loopStep{{loopField(depth, loopSrc), amd64Src.base}}
	if p.readsTable() {
		steps = append(steps, loopStep{loopField(depth, loopTable), "BX"})
	}
	if p.kind.stepsStrides { // such a kernel has two rows, so it never needs three strides
		steps = append(steps, loopStep{nestStrideSteps + depth*strideStepBytes, amd64Src.stride})
	}
	return steps
}

// advance ends a round of each loop.
func (p *amd64Printer) advance(counter [nestDepth]string) {
	for depth := range nestDepth {
		var steps []loopStep
		if depth > 0 {
			steps = p.inputSteps(depth)
		}
		steps = append(steps, loopStep{loopField(depth, loopDst), amd64Dst.base})
		if p.kind.stepsStrides {
			steps = append(steps, loopStep{nestStrideSteps + depth*strideStepBytes + 8, amd64Dst.stride})
		}
		for _, s := range steps {
			p.out.code("%v", s)
		}
		p.out.code("DECQ %s\n\tJNZ loop%d", counter[depth], depth)
	}
}

// A prefetch asks for the cache lines that the body would touch further on, if the nest says how far.
type prefetch struct {
	label    string
	side     side
	distance int // its field in the nest
	access   op
}

// prefetch prints its block out of line, which spares a taken branch where it is off.
func (p *amd64Printer) prefetch(f prefetch) {
	out, s, field, access := p.out, f.side, f.distance, f.access
	p.anchors = nil
	out.line("%sAhead:", f.label)
	out.code("ADDQ %d(DX), %s", field, s.base)
	for _, at := range p.places(access) {
		if at.elem*p.target.elemBytes()%cacheLineBytes == 0 {
			out.code("PREFETCHT0 %s", p.address(s, at))
		}
	}
	out.code("SUBQ %d(DX), %s", field, s.base)
	out.code("JMP %sReady", f.label)
}

func (p *amd64Printer) instruction(in instruction) {
	out, n := p.out, in.node
	var args []any // in the assembler's order, last operand first
	for _, arg := range slices.Backward(in.args) {
		args = append(args, p.location(arg))
	}
	args = append(args, p.location(in.dst))
	if n == nil {
		out.code("VMOVUPS %s, %s", args...)
		return
	}
	t, wide := p.target, p.target.vectorBytes() == 64
	packed := pick(t, "PS", "PD")
	if slices.ContainsFunc(in.args, func(l location) bool { return l.leaf != nil && l.leaf.op.isTableEntry() }) {
		packed += ".BCST"
	}
	entry := n.tableOffset(t)
	switch n.op {
	case opLoad:
		out.code("VMOVUPS %s, %s", p.address(p.src, n.at), args[0])
	case opLoadDestination:
		out.code("VMOVUPS %s, %s", p.address(p.dst, n.at), args[0])
	case opLoadTableRow:
		out.code("VMOVUPS %s, %s", p.address(amd64Table, n.at), args[0])
	case opStore:
		out.code("VMOVUPS %s, %s", args[0], p.address(p.dst, n.at))
	case opLoadFirst:
		out.code("VBROADCAST%s (%s), %s", pick(t, "SD", p.chunk()), p.src.base, args[0])
	case opStoreFirst:
		if t.double && wide { // a plain move would need AVX-512VL
			out.code("VEXTRACTF32X4 $0, %s, (%s)", args[0], p.dst.base)
			break
		}
		out.code("%s X%d, (%s)", pick(t, "VMOVSD", "VMOVUPS"), in.args[0].register, p.dst.base)
	case opLoadHalves:
		p.loadHalves(in.dst.register, n.at, t.chunkLanes())
	case opLoadParts:
		p.loadParts(in.dst.register, n.at)
	case opTable:
		out.code("VMOVUPS %d(BX), %s", entry, args[0])
	case opStoreParts:
		p.storeParts(in.args[0].register, n.at)
	case opLoadIndexed:
		out.code("VMOVUPS %s, %s", p.indexedAddress(amd64Src, n.at), args[0])
	case opStoreIndexed:
		out.code("VMOVUPS %s, %s", args[0], p.indexedAddress(amd64Dst, n.at))
	case opTableRe, opTableIm:
		out.code("VBROADCASTS%s %s, %s", pick(t, "S", "D"), p.location(location{leaf: n}), args[0])
	case opLanesRe:
		out.code("%s %d(BX), %s", pick(t, "VMOVSLDUP", "VMOVDDUP"), entry, args[0])
	case opLanesIm:
		if t.double && p.kind.borrowsTable {
			out.code("VPERMILPD $0xff, %d(BX), %s", entry, args[0])
			break
		}
		out.code("%s %d(BX), %s", pick(t, "VMOVSHDUP", "VMOVDDUP"), entry+pick(t, 0, 8), args[0])
	case opAdd, opSub, opMul, opDiv, opMax, opMin:
		name := map[op]string{opAdd: "VADD", opSub: "VSUB", opMul: "VMUL", opDiv: "VDIV", opMax: "VMAX", opMin: "VMIN"}[n.op]
		out.code(name+packed+" %s, %s, %s", args...)
	case opSqrt:
		out.code("VSQRT"+packed+" %s, %s", args...)
	case opAnd, opOr, opXor: // their forms for floats would need AVX-512DQ
		out.code(map[op]string{opAnd: "VPAND", opOr: "VPOR", opXor: "VPXOR"}[n.op]+map[bool]string{true: "D"}[wide]+" %s, %s, %s", args...)
	case opAddBits, opSubBits:
		out.code(map[op]string{opAddBits: "VPADD", opSubBits: "VPSUB"}[n.op]+pick(t, "D", "Q")+" %s, %s, %s", args...)
	case opShiftLeft, opShiftRight:
		out.code("%s%s $%d, %s, %s", map[op]string{opShiftLeft: "VPSLL", opShiftRight: "VPSRL"}[n.op], pick(t, "D", "Q"), n.at.row, args[0], args[1])
	case opLess, opLessOrEqual, opEqual:
		p.compare(n.op, args[1], args[0], args[2])
	case opChoose:
		if wide { // the table of a function of the destination, a and b, whose bits count 4, 2 and 1
			out.code("VPTERNLOGD $0xac, %s, %s, %s", args[1:]...)
		} else {
			out.code("VBLENDVPS %s, %s, %s, %s", args...)
		}
	case opDivert:
		p.divert(args[0])
	case opLoadNarrow:
		p.loadNarrow(p.register(in.dst.register))
	case opMulAdd, opMulSub, opMulAddSub:
		name := map[op]string{opMulAdd: "VFMADD", opMulSub: "VFNMADD", opMulAddSub: "VFMADDSUB"}[n.op]
		c, b, a, dst := args[0], args[1], args[2], args[3]
		if dst == c {
			out.code("%s231%s %s, %s, %s", name, packed, b, a, dst)
		} else {
			out.code("%s132%s %s, %s, %s", name, packed, b, c, dst)
		}
	case opSwap:
		if in.args[0].inMemory() {
			out.code("VPERMIL%s $0x%x, %s, %s", packed, pick(t, 0xb1, 0x55), args[0], args[1])
		} else { // more ports run this one
			out.code("VSHUF%s $0x%x, %s, %[3]s, %s", packed, pick(t, 0xb1, 0x55), args[0], args[1])
		}
	case opReverse:
		out.code("VPERMPD $0x%x, %s, %s", pick(t, 0x1b, 0x4e), args[0], args[1])
		if wide {
			out.code("VSHUFF64X2 $0x4e, %[1]s, %[1]s, %[1]s", args[1])
		}
	case opShift:
		if wide {
			out.code("VALIGNQ $%d, %s, %s, %s", t.elemBytes()/8, args[1], args[0], args[2])
		} else {
			out.code(pick(t, "VBLENDPD $1, %s, %s, %s\n\tVPERMPD $0x39, %[3]s, %[3]s", "VPERM2F128 $0x21, %s, %s, %s"), args...)
		}
	case opDealHalves:
		if wide {
			out.code("VMOVUPS %s, %s\n\tVSHUFF64X2 $0xd8, %[2]s, %[2]s, %[2]s", args[0], args[1])
			args[0] = args[1]
		}
		out.code("VPERMPD $0xd8, %s, %s", args[0], args[1])
	case opRealParts:
		out.code(pick(t, "VSHUFPS $0x88, %s, %s, %s\n\tVSHUFPS $0xd8, %[3]s, %[3]s, %[3]s", "VUNPCKLPD %s, %s, %s"), args...)
	case opPairLow:
		out.code("VUNPCKL"+packed+" %s, %s, %s", args...)
	case opPairHigh:
		out.code("VUNPCKH"+packed+" %s, %s, %s", args...)
	case opFirsts:
		out.code(pick(t, "VSHUFPS $0x88,", "VUNPCKLPD")+" %s, %s, %s", args...)
	case opSeconds:
		out.code(pick(t, "VSHUFPS $0xdd,", "VUNPCKHPD")+" %s, %s, %s", args...)
	case opZipLow:
		out.code("VUNPCKLPD %s, %s, %s", args...)
	case opZipHigh:
		out.code("VUNPCKHPD %s, %s, %s", args...)
	case opEvenChunks:
		out.code(map[bool]string{false: "VPERM2F128 $0x20", true: "VSHUFF64X2 $0x88"}[wide]+", %s, %s, %s", args...)
	case opOddChunks:
		out.code(map[bool]string{false: "VPERM2F128 $0x31", true: "VSHUFF64X2 $0xdd"}[wide]+", %s, %s, %s", args...)
	}
}

// compare makes a mask in a vector, also where the instruction gives only a bit for each real.
func (p *amd64Printer) compare(o op, a, b, dst any) {
	predicate := map[op]int{opEqual: 0x00, opLess: 0x11, opLessOrEqual: 0x12}[o] // each is false for NaN
	packed := pick(p.target, "PS", "PD")
	if p.target.vectorBytes() < 64 {
		p.out.code("VCMP%s $0x%02x, %s, %s, %s", packed, predicate, b, a, dst)
		return
	}
	p.out.code("VCMP%s $0x%02x, %s, %s, K1", packed, predicate, b, a)
	p.out.code("VPTERNLOG%s.Z $0xff, %s, %[2]s, K1, %s", pick(p.target, "D", "Q"), a, dst)
}

func (p *amd64Printer) divert(mask any) {
	if p.target.vectorBytes() < 64 {
		p.out.code("VMOVMSKPS %s, R13\n\tCMPQ R13, $0xff", mask)
	} else {
		p.out.code("VPTESTNMD %s, %[1]s, K1\n\tKORTESTW K1, K1", mask)
	}
	p.out.code("JEQ usual")
	p.out.code("MOVQ AX, %d(DX)\n\tVMOVUPS %s, %d(DX)", diversionLeft, mask, diversionMask)
	p.out.code("LEAQ %d(DX), DI\n\tMOVQ $1, AX\nusual:", diversionResults)
}

// unzip lists the shuffles that bring a vector's real parts into its low half.
// Each exchanges the middle two of four ever larger units, so is its own inverse.
func (p *amd64Printer) unzip(r int) []string {
	var shuffles []string
	if !p.target.double {
		shuffles = append(shuffles, fmt.Sprintf("VPERMILPS $0xd8, %[1]s, %[1]s", p.register(r)))
	}
	shuffles = append(shuffles, fmt.Sprintf("VPERMPD $0xd8, %[1]s, %[1]s", p.register(r)))
	if p.target.vectorBytes() == 64 {
		shuffles = append(shuffles, fmt.Sprintf("VSHUFF64X2 $0xd8, %[1]s, %[1]s, %[1]s", p.register(r)))
	}
	return shuffles
}

// half is the suffix of instructions that move half a vector.
func (p *amd64Printer) half() string {
	return map[int]string{32: "F128", 64: "F64X4"}[p.target.vectorBytes()]
}

// chunk is the suffix of instructions that move 128 bits.
func (p *amd64Printer) chunk() string {
	return map[int]string{32: "F128", 64: "F32X4"}[p.target.vectorBytes()]
}

// loadHalves fills a register from a place, and from that many rows further on.
func (p *amd64Printer) loadHalves(r int, at place, rows int) {
	p.out.code("VBROADCAST%s %s, %s", p.half(), p.address(p.src, at), p.register(r)) // a plain move of half would need AVX-512VL
	p.out.code("VINSERT%s $1, %s, %[3]s, %[3]s", p.half(), p.address(p.src, place{at.row + rows, at.elem}), p.register(r))
}

// indexedAddress is that of a vector in a row that the table names. The offsets of the last few such rows stay in registers.
func (p *amd64Printer) indexedAddress(s side, at place) string {
	i := slices.IndexFunc(p.named, func(a anchor) bool { return a.side == s && a.row == at.elem })
	if i < 0 {
		fresh := anchor{side: s, row: at.elem}
		if len(p.named) < len(amd64Anchors) {
			fresh.register = amd64Anchors[len(p.named)]
		} else {
			fresh.register, p.named = p.named[0].register, p.named[1:]
		}
		p.out.code("MOVLQSX %d(BX), %s\n\tIMULQ %s, %[2]s", at.elem*indexBytes, fresh.register, s.stride)
		i = len(p.named)
		p.named = append(p.named, fresh)
	}
	return fmt.Sprintf("%d(%s)(%s*1)", at.row*p.target.vectorBytes(), s.base, p.named[i].register)
}

func (p *amd64Printer) loadParts(r int, at place) {
	p.loadHalves(r, at, 1)
	for _, shuffle := range slices.Backward(p.unzip(r)) {
		p.out.code("%s", shuffle)
	}
}

func (p *amd64Printer) loadNarrow(register string) {
	f := p.kind.narrow
	if !f.integer && !f.truncate {
		p.out.code("VCVTPH2PS (SI), %s", register)
		return
	}
	p.out.code("VPMOV%s%cD (SI), %s", map[bool]string{false: "ZX", true: "SX"}[f.signed], "BW"[f.bytes-1], register)
	p.out.code(map[bool]string{false: "VPSLLD $16,", true: "VCVTDQ2PS"}[f.integer]+" %s, %[1]s", register)
}

func (p *amd64Printer) storeParts(r int, at place) {
	for _, shuffle := range p.unzip(r) {
		p.out.code("%s", shuffle)
	}
	for row := range 2 {
		p.out.code("VEXTRACT%s $%d, %s, %s", p.half(), row, p.register(r), p.address(p.dst, place{row, at.elem}))
	}
}

func (p *amd64Printer) register(r int) string {
	if p.target.vectorBytes() == 64 {
		return fmt.Sprint("Z", r)
	}
	return fmt.Sprint("Y", r)
}

func (p *amd64Printer) location(l location) string {
	switch {
	case !l.inMemory():
		return p.register(l.register)
	case l.leaf == nil || l.leaf.op == opScale:
		return fmt.Sprintf("%d(R12)", l.slot*p.target.vectorBytes())
	case l.leaf.op == opConstant:
		return fmt.Sprintf("%d(CX)", l.leaf.at.row*constantBytes)
	case l.leaf.op == opLoadDestination:
		return p.address(p.dst, l.leaf.at)
	case l.leaf.op.isTableEntry(), l.leaf.op == opTable:
		return fmt.Sprintf("%d(BX)", l.leaf.tableOffset(p.target))
	}
	return p.address(p.src, l.leaf.at)
}

// index spells a number of rows as a scaled index register, if one does.
func (s side) index(rows int) (string, bool) {
	for scale := 1; scale <= 8; scale *= 2 {
		switch rows {
		case 0:
			return "", true
		case scale:
			return fmt.Sprintf("(%s*%d)", s.stride, scale), true
		case 3 * scale:
			return fmt.Sprintf("(%s*%d)", s.stride3, scale), true
		}
	}
	return "", false
}

// address returns a memory operand for a place, first setting an anchor if none is near.
func (p *amd64Printer) address(s side, at place) string {
	offset := at.elem * p.target.elemBytes()
	if p.pieces != nil && s == p.src {
		return fmt.Sprintf("%d(%s)", offset, p.pieces[at.row])
	}
	if index, ok := s.index(at.row); ok {
		return fmt.Sprintf("%d(%s)%s", offset, s.base, index)
	}
	for i, a := range p.anchors {
		if index, ok := s.index(at.row - a.row); ok && a.side == s {
			p.anchors = append(slices.Delete(p.anchors, i, i+1), a)
			return fmt.Sprintf("%d(%s)%s", offset, a.register, index)
		}
	}
	row := at.row &^ 3
	if row == at.row {
		row -= 4
	}
	near := p.address(s, place{row: row})
	var register string
	if len(p.anchors) < len(amd64Anchors) {
		register = amd64Anchors[len(p.anchors)]
	} else {
		register, p.anchors = p.anchors[0].register, p.anchors[1:]
	}
	p.out.code("LEAQ %s, %s", near, register)
	p.anchors = append(p.anchors, anchor{register, s, row})
	return p.address(s, at)
}
