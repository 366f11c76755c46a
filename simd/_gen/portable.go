package main

import "fmt"

// printGo prints a kernel as one generic Go function on a single complex number at a time.
func printGo(out *listing, k *kernel) {
	out.line("\nfunc %s[F float](%s) {", k.name(), signature)
	if k.has(opScale) {
		out.line("factor := F(scale)")
	}
	// Offsets, not pointers, advance: a pointer may not leave its object.
	out.line("var s, d, t int")
	for depth := nestDepth - 1; depth >= 0; depth-- {
		out.line("for range nest.Loops[%d].Count {", depth)
	}
	values := map[*node][2]string{}
	for i, n := range k.order {
		a, b, c := values[n.a], values[n.b], values[n.c]
		define := func(format string, args ...any) {
			values[n] = [2]string{fmt.Sprint("r", i), fmt.Sprint("i", i)}
			out.line("r%d, i%[1]d := %s", i, fmt.Sprintf(format, args...))
		}
		switch n.op {
		case opLoad:
			define("load[F](src, s+%d*nest.SrcStride)", n.at.row)
		case opLoadIndexed:
			define("load[F](src, s+index(table, t+%d)*nest.SrcStride)", n.at.elem*indexBytes)
		case opStore:
			out.line("store(dst, d+%d*nest.DstStride, %s, %s)", n.at.row, a[0], a[1])
		case opStoreIndexed:
			out.line("store(dst, d+index(table, t+%d)*nest.DstStride, %s, %s)", n.at.elem*indexBytes, a[0], a[1])
		case opConstant:
			define("load[F](constants, %d)", n.at.row*constantBytes)
		case opScale:
			values[n] = [2]string{"factor", "factor"}
		case opTableRe, opTableIm:
			out.line("w%d := component[F](table, t, %d)", i, 2*n.at.elem+int(n.op-opTableRe))
			values[n] = [2]string{fmt.Sprint("w", i), fmt.Sprint("w", i)}
		case opSwap:
			values[n] = [2]string{a[1], a[0]}
		case opAdd, opSub, opMul:
			define("%s %[5]c %[2]s, %[3]s %[5]c %[4]s", a[0], b[0], a[1], b[1], "+-*"[n.op-opAdd])
		case opMulAdd, opMulSub:
			define("%s %[7]c %[2]s*%[3]s, %[4]s %[7]c %[5]s*%[6]s", c[0], a[0], b[0], c[1], a[1], b[1], "+-"[n.op-opMulAdd])
		case opMulAddSub:
			define("%s*%s - %s, %s*%s + %s", a[0], b[0], c[0], a[1], b[1], c[1])
		}
	}
	for depth := range nestDepth {
		out.line("s, d, t = s+nest.Loops[%d].Src, d+nest.Loops[%[1]d].Dst, t+nest.Loops[%[1]d].Table\n}", depth)
	}
	out.line("}")
}
