//go:build !purego

#include "textflag.h"

// More than any kernel's frame.
#define STACK_NEEDED 8192

// Between calls into Go, a thread's g describes the thread's own stack. Each kernel compares SP with its guard.
TEXT canCall<>(SB), NOSPLIT|NOFRAME, $0
	XORL  AX, AX
	MOVQ  TLS, CX
	MOVQ  0(CX)(TLS*1), CX
	TESTQ CX, CX
	JZ    done
	LEAQ  -STACK_NEEDED(SP), DX
	CMPQ  DX, 16(CX)
	SETHI AX

done:
	RET

// Go's assembly takes its arguments on the stack, and keeps no register.
TEXT call<>(SB), NOSPLIT|NOFRAME, $0
	ADJSP $104
	MOVQ  BX, 56(SP)
	MOVQ  BP, 64(SP)
	MOVQ  R12, 72(SP)
	MOVQ  R13, 80(SP)
	MOVQ  R14, 88(SP)
	MOVQ  R15, 96(SP)

#define PASS(offset) MOVQ offset(DI), AX; MOVQ AX, offset(SP)
	PASS(0)
	PASS(8)
	PASS(16)
	PASS(24)
	PASS(32)
	PASS(40)
	PASS(48)
	MOVQ 56(DI), AX
	CALL AX

	MOVQ  56(SP), BX
	MOVQ  64(SP), BP
	MOVQ  72(SP), R12
	MOVQ  80(SP), R13
	MOVQ  88(SP), R14
	MOVQ  96(SP), R15
	ADJSP $-104
	RET

TEXT ·EntriesForC(SB), NOSPLIT, $0-16
	LEAQ canCall<>(SB), AX
	MOVQ AX, canCall+0(FP)
	LEAQ call<>(SB), AX
	MOVQ AX, call+8(FP)
	RET

TEXT ·entryOfRunInGo(SB), NOSPLIT, $0-8
	LEAQ ·runInGo(SB), AX
	MOVQ AX, ret+0(FP)
	RET
