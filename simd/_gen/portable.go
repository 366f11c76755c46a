package main

import (
	"cmp"
	"fmt"
	"slices"
)

// printGo prints a kernel as a Go function on a single complex number at a time.
// It uses neither helpers nor type parameters: the records that those leave in
// a binary would take more room than the instructions.
func printGo(out *listing, k *kernel) {
	out.line("\nfunc %s(%s) {", k.name(), signature)
	out.line("type F = %s", pick(k.target, "float32", "float64"))
	if k.has(opScale) {
		out.line("factor := F(scale)")
	}
	// Offsets, not pointers, advance: a pointer may not leave its object.
	out.line("var s, d, t int")
	srcStride, dstStride := "nest.SrcStride", "nest.DstStride"
	if k.kind.stepsStrides {
		out.line("srcStride, dstStride := %s, %s", srcStride, dstStride)
		srcStride, dstStride = "srcStride", "dstStride"
	}
	// Any store might change the nest, so a body short enough to leave registers free keeps its inner steps and constants there.
	steps := [nestDepth]string{"nest.Loops[0]", "nest.Loops[1]", "nest.Loops[2]"}
	if k.radix == 1 {
		out.line("inner := %s", steps[0])
		steps[0] = "inner"
	}
	constantAt := func(n *node) string { return fmt.Sprintf("(*[2]F)(unsafe.Add(constants, %d))", n.at.row*constantBytes) }
	held := map[*node][2]string{}
	for i, n := range k.order {
		if k.kind.unfused && n.op == opConstant && (*k.constants)[n.at.row].directed {
			held[n] = [2]string{fmt.Sprint("cr", i), fmt.Sprint("ci", i)}
			out.line("%s, %s := %s[0], %[3]s[1]", held[n][0], held[n][1], constantAt(n))
		}
	}
	for depth := nestDepth - 1; depth >= 0; depth-- {
		out.line("for range nest.Loops[%d].Count {", depth)
	}
	s, d := findPointInGo(out, k)
	values, names := map[*node][2]string{}, nameVariables(k.order)
	declared := map[int]bool{}
	for _, n := range k.order {
		a, b, c := values[n.a], values[n.b], values[n.c]
		define := func(format string, args ...any) {
			v := names[n]
			values[n] = [2]string{fmt.Sprint("r", v), fmt.Sprint("i", v)}
			assign := map[bool]string{false: ":=", true: "="}[declared[v]]
			out.line("r%d, i%[1]d %s %s", v, assign, fmt.Sprintf(format, args...))
			declared[v] = true
		}
		row, further := fmt.Sprint(n.at.row), ""
		if n.op == opLoadIndexed || n.op == opStoreIndexed {
			row = fmt.Sprintf("int(*(*int32)(unsafe.Add(table, t+%d)))", n.at.elem*indexBytes)
			if n.at.row > 0 {
				further = fmt.Sprint("+", n.at.row*k.target.elemBytes())
			}
		} else if n.at.elem > 0 {
			further = fmt.Sprint("+", n.at.elem*k.target.elemBytes())
		}
		if n.op == opLoad && k.kind.gridding.axes > 0 {
			row = fmt.Sprint("piece", n.at.row)
		}
		switch n.op {
		case opLoad, opLoadIndexed:
			define("%s[0], %[1]s[1]", fmt.Sprintf("(*[2]F)(unsafe.Add(src, %s+%s*%s%s))", s, row, srcStride, further))
		case opLoadDestination:
			define("%s[0], %[1]s[1]", fmt.Sprintf("(*[2]F)(unsafe.Add(dst, %s+%s*%s%s))", d, row, dstStride, further))
		case opLoadTableRow:
			define("%s[0], %[1]s[1]", fmt.Sprintf("(*[2]F)(unsafe.Add(table, t+%s*%s%s))", row, dstStride, further))
		case opStore, opStoreIndexed:
			out.line("*(*[2]F)(unsafe.Add(dst, %s+%s*%s%s)) = [2]F{%s, %s}", d, row, dstStride, further, a[0], a[1])
		case opLoadParts:
			define("*(*F)(unsafe.Add(src, s)), *(*F)(unsafe.Add(src, s+nest.SrcStride))")
		case opStoreParts:
			out.line("*(*F)(unsafe.Add(dst, d)), *(*F)(unsafe.Add(dst, d+nest.DstStride)) = %s, %s", a[0], a[1])
		case opConstant:
			values[n] = cmp.Or(held[n], [2]string{constantAt(n) + "[0]", constantAt(n) + "[1]"})
			if c := (*k.constants)[n.at.row]; !c.directed && !k.has(opStoreIndexed) { // there, it is the bias
				values[n] = [2]string{fmt.Sprintf("F(%v)", c.re), fmt.Sprintf("F(%v)", c.im)}
			}
		case opScale:
			values[n] = [2]string{"factor", "factor"}
		case opTableRe, opTableIm:
			w := fmt.Sprintf("*(*F)(unsafe.Add(table, t+%d))", n.tableOffset(k.target))
			values[n] = [2]string{"(" + w + ")", "(" + w + ")"}
		case opTable:
			w := fmt.Sprintf("(*[2]F)(unsafe.Add(table, t+%d))", n.tableOffset(k.target))
			values[n] = [2]string{w + "[0]", w + "[1]"}
		case opSwap:
			values[n] = [2]string{a[1], a[0]}
		case opRealParts:
			out.line("_, _ = %s, %s", a[1], b[1])
			values[n] = [2]string{a[0], b[0]}
		case opPairLow, opFirsts:
			values[n] = [2]string{a[0], b[0]}
		case opPairHigh, opSeconds:
			values[n] = [2]string{a[1], b[1]}
		case opAdd, opSub, opMul:
			format := "%s %[5]c %[2]s, %[3]s %[5]c %[4]s"
			if n.op == opMul && k.kind.unfused { // only a conversion keeps the compiler from fusing
				format = "F(%s %[5]c %[2]s), F(%[3]s %[5]c %[4]s)"
			}
			define(format, a[0], b[0], a[1], b[1], "+-*"[n.op-opAdd])
		case opMulAdd, opMulSub:
			define("%s %[7]c %[2]s*%[3]s, %[4]s %[7]c %[5]s*%[6]s", c[0], a[0], b[0], c[1], a[1], b[1], "+-"[n.op-opMulAdd])
		case opMulAddSub:
			define("%s*%s - %s, %s*%s + %s", a[0], b[0], c[0], a[1], b[1], c[1])
		}
	}
	for depth := range nestDepth {
		if k.kind.stepsStrides {
			out.line("srcStride, dstStride = srcStride+nest.StrideSteps[%d].Src, dstStride+nest.StrideSteps[%[1]d].Dst", depth)
		}
		out.line("s, d, t = s+%s.Src, d+%[1]s.Dst, t+%[1]s.Table\n}", steps[depth])
	}
	out.line("}")
}

// nameVariables numbers the values so that those not alive at once share a
// variable, since each variable adds to a binary's debugging information.
func nameVariables(order []*node) map[*node]int {
	lastUse := map[*node]int{}
	for i, n := range slices.Backward(order) {
		if n.op.isShuffle() { // which only renames
			i = lastUse[n]
		}
		for _, x := range n.operands() {
			lastUse[x] = max(lastUse[x], i)
		}
	}
	names := map[*node]int{}
	var busyUntil []int
	for i, n := range order {
		if n.op > opLoadParts && !n.op.isArithmetic() {
			continue
		}
		v := slices.IndexFunc(busyUntil, func(until int) bool { return until <= i })
		if v < 0 {
			v, busyUntil = len(busyUntil), append(busyUntil, 0)
		}
		names[n], busyUntil[v] = v, lastUse[n]
	}
	return names
}
