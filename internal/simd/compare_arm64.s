//go:build !purego

#include "textflag.h"
#include "neon.h"

// V2 and V3 hold the bit that stands for each of four values, and V0 and V1 gather those bits.
TEXT ·classifyVector(SB), NOSPLIT, $0-32
	MOVD  n+0(FP), R0
	MOVD  x+8(FP), R1
	CLEAR2(V0, V1)
	VMOVQ $1, $2, V2
	VSHL  $2, V2.D2, V3.D2
	MOVD  $0x7fffffffffffffff, R2 // all but the sign
	VDUP  R2, V4.D2
	MOVD  $0x3ff0000000000000, R2 // 1
	VDUP  R2, V5.D2

next:
	VLD1.P 32(R1), [V6.D2, V7.D2]
	VCMTST V4.D2, V6.D2, V8.D2
	VCMTST V4.D2, V7.D2, V9.D2
	VCMEQ  V5.D2, V6.D2, V6.D2
	VCMEQ  V5.D2, V7.D2, V7.D2
	VBIT   V2.B16, V8.B16, V0.B16
	VBIT   V2.B16, V6.B16, V1.B16
	VBIT   V3.B16, V9.B16, V0.B16
	VBIT   V3.B16, V7.B16, V1.B16
	VSHL   $4, V2.D2, V2.D2
	VSHL   $4, V3.D2, V3.D2
	SUB    $4, R0
	CBNZ   R0, next

	VADDP V1.D2, V0.D2, V0.D2
	VMOV  V0.D[0], R2
	VMOV  V0.D[1], R3
	MOVD  R2, nonZero+16(FP)
	MOVD  R3, one+24(FP)
	RET

TEXT ·reachesVector(SB), NOSPLIT, $0-32
	MOVD  n+0(FP), R0
	MOVD  dst+8(FP), R1
	MOVD  x+16(FP), R2
	FMOVD level+24(FP), F2
	FMOVD $1.0, F3
	VDUP  V2.D[0], V2.D2
	VDUP  V3.D[0], V3.D2

next:
	VLD1.P 32(R2), [V0.D2, V1.D2]
	FCMGE_2D(2, 0, 0)
	FCMGE_2D(2, 1, 1)
	VAND   V3.B16, V0.B16, V0.B16
	VAND   V3.B16, V1.B16, V1.B16
	VST1.P [V0.D2, V1.D2], 32(R1)
	SUB    $4, R0
	CBNZ   R0, next
	RET
