package main

import (
	"bytes"
	"fmt"
	"strings"
)

// A target is an instruction set at one precision.
type target struct {
	isa       string
	arch      string // empty for portable Go
	double    bool
	lanes     int // complex numbers per vector
	registers int // 0 leaves allocation to the Go compiler

	// constantRegisters are kept from interleaving, for the constants and a spare copy of an operand.
	constantRegisters int

	hasMulAddSub bool
	readsMemory  bool // one operand may be in memory, and fused operations may overwrite any other
	broadcasts   bool // that operand may be one number, for all lanes

	print func(*listing, *kernel)
}

var targets = []target{
	{isa: "portable", lanes: 1, hasMulAddSub: true, print: printGo},
	{isa: "portable", double: true, lanes: 1, hasMulAddSub: true, print: printGo},
	{isa: "avx2", arch: "amd64", lanes: 4, registers: 16, constantRegisters: 1, hasMulAddSub: true, readsMemory: true, print: printAMD64},
	{isa: "avx2", arch: "amd64", double: true, lanes: 2, registers: 16, constantRegisters: 1, hasMulAddSub: true, readsMemory: true, print: printAMD64},
	{isa: "avx512", arch: "amd64", lanes: 8, registers: 32, constantRegisters: 10, hasMulAddSub: true, readsMemory: true, broadcasts: true, print: printAMD64},
	{isa: "avx512", arch: "amd64", double: true, lanes: 4, registers: 32, constantRegisters: 10, hasMulAddSub: true, readsMemory: true, broadcasts: true, print: printAMD64},
	{isa: "neon", arch: "arm64", lanes: 2, registers: 32, constantRegisters: 10, print: printARM64},
	{isa: "neon", arch: "arm64", double: true, lanes: 1, registers: 32, constantRegisters: 10, print: printARM64},
}

// pick returns the choice for the target's precision.
func pick[T any](t target, single, double T) T {
	if t.double {
		return double
	}
	return single
}

func (t target) elemBytes() int   { return pick(t, 8, 16) }
func (t target) vectorBytes() int { return t.lanes * t.elemBytes() }

func (t target) chunkLanes() int { return pick(t, 2, 1) } // in 128 bits

func (t target) name() string { return t.isa + pick(t, "Single", "Double") }

// Byte offsets in kernel.Nest, kernel.diversion and kernel.Stream on a 64-bit machine, and between the entries of kernel.Set.Constants.
const (
	nestSrcStride   = 0
	nestDstStride   = 8
	nestSrcAhead    = 16
	nestDstAhead    = 24
	nestLoops       = 32
	nestDepth       = 3
	nestStrideSteps = nestLoops + nestDepth*loopBytes
	nestStreamShare = nestStrideSteps + nestDepth*strideStepBytes
	strideStepBytes = 16

	diversionLeft    = nestStreamShare + 8
	diversionMask    = diversionLeft + 8
	diversionResults = diversionMask + cacheLineBytes

	streamNext   = 0
	streamEnd    = 8
	streamMore   = 16
	streamRun    = 24
	streamStride = 32
	streamAlso   = 40
	streamNear   = 48
	streamBytes  = 56
	burstBytes   = 4 * cacheLineBytes

	loopCount = 0
	loopSrc   = 8
	loopDst   = 16
	loopTable = 24
	loopBytes = 32

	constantBytes = 64
)

const (
	cacheLineBytes = 64
	indexBytes     = 4
)

func loopField(depth, field int) int { return nestLoops + depth*loopBytes + field }

// A listing is the text of a generated file.
type listing struct{ bytes.Buffer }

func (l *listing) line(format string, args ...any) {
	l.WriteString(fmt.Sprintf(format, args...) + "\n")
}

// asOneLine prints instructions through a macro. They then share a line number,
// which spares a binary two bytes of line table for each.
func (l *listing) asOneLine(print func()) {
	start := l.Len()
	print()
	body := strings.ReplaceAll(strings.TrimSuffix(string(l.Bytes()[start:]), "\n"), "\n", " \\\n")
	l.Truncate(start)
	l.line("#define BODY \\\n%s\n\tBODY\n#undef BODY", body)
}

func (l *listing) code(format string, args ...any) { l.line("\t"+format, args...) }
