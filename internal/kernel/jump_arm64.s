//go:build !purego

#include "textflag.h"

TEXT ·Jump(SB), NOSPLIT|NOFRAME, $0-64
	MOVD entry+56(FP), R0
	JMP  (R0)
