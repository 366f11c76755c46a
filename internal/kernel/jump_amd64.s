//go:build !purego

#include "textflag.h"

TEXT ·Jump(SB), NOSPLIT|NOFRAME, $0-64
	MOVQ entry+56(FP), AX
	JMP  AX
