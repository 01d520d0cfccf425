//go:build !purego

#include "textflag.h"
#include "neon.h"

// A routine takes four values at a time and then scalars, and both round alike. R0 is the length, and R4 counts down.

TEXT ·dotAxpyVector(SB), NOSPLIT, $0-88
	FMOVD alpha+0(FP), F8
	MOVD  x_base+8(FP), R1
	MOVD  x_len+16(FP), R0
	MOVD  y_base+32(FP), R2
	MOVD  z_base+56(FP), R3
	VDUP  V8.D[0], V8.D2
	CLEAR2(V0, V1)
	LSR   $2, R0, R4
	CBZ   R4, rest

wide:
	VLD1.P 32(R1), [V2.D2, V3.D2]
	VLD1   (R2), [V4.D2, V5.D2]
	VLD1.P 32(R3), [V6.D2, V7.D2]
	VFMLA  V8.D2, V2.D2, V4.D2
	VFMLA  V8.D2, V3.D2, V5.D2
	VFMLA  V6.D2, V2.D2, V0.D2
	VFMLA  V7.D2, V3.D2, V1.D2
	VST1.P [V4.D2, V5.D2], 32(R2)
	SUB    $1, R4
	CBNZ   R4, wide
	FADD_2D(1, 0, 0)
	FADDP_D(0, 0)

rest:
	AND $3, R0, R4
	CBZ R4, done

scalar:
	FMOVD.P 8(R1), F2
	FMOVD   (R2), F4
	FMOVD.P 8(R3), F6
	FMADDD  F8, F4, F2, F4
	FMADDD  F6, F0, F2, F0
	FMOVD.P F4, 8(R2)
	SUB     $1, R4
	CBNZ    R4, scalar

done:
	FMOVD F0, ret+80(FP)
	RET

TEXT ·rotateVector(SB), NOSPLIT, $0-64
	FMOVD c+0(FP), F8
	FMOVD s+8(FP), F9
	MOVD  x_base+16(FP), R1
	MOVD  x_len+24(FP), R0
	MOVD  y_base+40(FP), R2
	VDUP  V8.D[0], V8.D2
	VDUP  V9.D[0], V9.D2
	LSR   $2, R0, R4
	CBZ   R4, rest

wide:
	VLD1   (R1), [V0.D2, V1.D2]
	VLD1   (R2), [V2.D2, V3.D2]
	FMUL_2D(8, 0, 4)
	FMUL_2D(8, 1, 5)
	FMUL_2D(9, 0, 6)
	FMUL_2D(9, 1, 7)
	VFMLS  V9.D2, V2.D2, V4.D2
	VFMLS  V9.D2, V3.D2, V5.D2
	VFMLA  V8.D2, V2.D2, V6.D2
	VFMLA  V8.D2, V3.D2, V7.D2
	VST1.P [V4.D2, V5.D2], 32(R1)
	VST1.P [V6.D2, V7.D2], 32(R2)
	SUB    $1, R4
	CBNZ   R4, wide

rest:
	AND $3, R0, R4
	CBZ R4, done

scalar:
	FMOVD   (R1), F0
	FMOVD   (R2), F2
	FMULD   F8, F0, F4
	FMULD   F9, F0, F6
	FMSUBD  F9, F4, F2, F4
	FMADDD  F8, F6, F2, F6
	FMOVD.P F4, 8(R1)
	FMOVD.P F6, 8(R2)
	SUB     $1, R4
	CBNZ    R4, scalar

done:
	RET

TEXT ·widenVector(SB), NOSPLIT, $0-24
	MOVD n+0(FP), R0
	MOVD dst+8(FP), R1
	MOVD x+16(FP), R2

next:
	VLD1.P 16(R2), [V0.S4]
	FCVTL_2D(0, 1)
	FCVTL2_2D(0, 2)
	VST1.P [V1.D2, V2.D2], 32(R1)
	SUB    $4, R0
	CBNZ   R0, next
	RET

TEXT ·narrowVector(SB), NOSPLIT, $0-24
	MOVD n+0(FP), R0
	MOVD dst+8(FP), R1
	MOVD x+16(FP), R2

next:
	VLD1.P 32(R2), [V0.D2, V1.D2]
	FCVTN_2S(0, 2)
	FCVTN2_4S(1, 2)
	VST1.P [V2.S4], 16(R1)
	SUB    $4, R0
	CBNZ   R0, next
	RET
