//go:build !purego

#include "textflag.h"
#include "neon.h"

// A comparison that holds gives −1, so subtracting it counts.
TEXT ·countSumsVector(SB), NOSPLIT, $0-56
	MOVD  n+0(FP), R0
	MOVD  a+8(FP), R1
	MOVD  b+16(FP), R2
	MOVD  c+24(FP), R3
	MOVD  d+32(FP), R4
	FMOVS level+40(FP), F8
	VDUP  V8.S[0], V8.S4
	CLEAR2(V9, V10)

next:
	VLD1.P 32(R1), [V0.S4, V1.S4]
	VLD1.P 32(R2), [V2.S4, V3.S4]
	VLD1.P 32(R3), [V4.S4, V5.S4]
	VLD1.P 32(R4), [V6.S4, V7.S4]
	FADD_4S(2, 0, 0)
	FADD_4S(3, 1, 1)
	FADD_4S(6, 4, 4)
	FADD_4S(7, 5, 5)
	FADD_4S(4, 0, 0)
	FADD_4S(5, 1, 1)
	FCMGT_4S(8, 0, 0)
	FCMGT_4S(8, 1, 1)
	VSUB   V0.S4, V9.S4, V9.S4
	VSUB   V1.S4, V10.S4, V10.S4
	SUB    $8, R0
	CBNZ   R0, next

	VADD    V10.S4, V9.S4, V9.S4
	VUADDLV V9.S4, V9
	FMOVD   F9, ret+48(FP)
	RET
