//go:build !purego

#include "textflag.h"

// Each kernel compares its stack pointer with a guard in g. This one's is zero.
GLOBL unguarded<>(SB), RODATA|NOPTR, $32

TEXT canCall<>(SB), NOSPLIT|NOFRAME, $0
	MOVD $1, R0
	RET

// Go's assembly takes its arguments on the stack, from the second word on, and keeps no register.
TEXT call<>(SB), NOSPLIT|NOFRAME, $0
	SUB   $240, RSP
	STP   (R19, R20), 80(RSP)
	STP   (R21, R22), 96(RSP)
	STP   (R23, R24), 112(RSP)
	STP   (R25, R26), 128(RSP)
	STP   (R27, g), 144(RSP)
	STP   (R29, R30), 160(RSP)
	FSTPD (F8, F9), 176(RSP)
	FSTPD (F10, F11), 192(RSP)
	FSTPD (F12, F13), 208(RSP)
	FSTPD (F14, F15), 224(RSP)

#define PASS(offset) LDP offset(R0), (R1, R2); STP (R1, R2), (offset+8)(RSP)
	PASS(0)
	PASS(16)
	PASS(32)
	PASS(48)
	MOVD $unguarded<>(SB), g
	CALL (R2)

	LDP   80(RSP), (R19, R20)
	LDP   96(RSP), (R21, R22)
	LDP   112(RSP), (R23, R24)
	LDP   128(RSP), (R25, R26)
	LDP   144(RSP), (R27, g)
	LDP   160(RSP), (R29, R30)
	FLDPD 176(RSP), (F8, F9)
	FLDPD 192(RSP), (F10, F11)
	FLDPD 208(RSP), (F12, F13)
	FLDPD 224(RSP), (F14, F15)
	ADD   $240, RSP
	RET

TEXT ·EntriesForC(SB), NOSPLIT, $0-16
	MOVD $canCall<>(SB), R0
	MOVD R0, canCall+0(FP)
	MOVD $call<>(SB), R0
	MOVD R0, call+8(FP)
	RET

TEXT ·entryOfRunInGo(SB), NOSPLIT, $0-8
	MOVD $·runInGo(SB), R0
	MOVD R0, ret+0(FP)
	RET
