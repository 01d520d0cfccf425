//go:build !purego

#include "textflag.h"
#include "neon.h"

// state brings top, own and the least curvature, and takes each lane's best gain and then its largest rise.
TEXT ·gainsVector(SB), NOSPLIT, $0-56
	MOVD  n+0(FP), R0
	MOVD  pull+8(FP), R1
	MOVD  barred+16(FP), R2
	MOVD  diag+24(FP), R3
	MOVD  row+32(FP), R4
	MOVD  out+40(FP), R5
	MOVD  state+48(FP), R6
	VLD3R (R6), [V0.D2, V1.D2, V2.D2]
	VMOV  V0.B16, V8.B16              // top
	VMOV  V0.B16, V9.B16
	VMOV  V1.B16, V10.B16             // own
	VMOV  V1.B16, V11.B16
	VMOV  V2.B16, V12.B16             // the least curvature
	VMOV  V2.B16, V13.B16
	CLEAR2(V14, V15)
	CLEAR4(V16, V17, V18, V19)

next:
	VLD1.P 32(R1), [V0.D2, V1.D2]
	VLD1.P 32(R2), [V2.D2, V3.D2]
	VLD1.P 32(R3), [V4.D2, V5.D2]
	VLD1.P 32(R4), [V6.D2, V7.D2]
	ON_FOUR(FADD_2D, 2, 0, 0)
	ON_FOUR(FADD_2D, 10, 4, 4)
	ON_FOUR(FADD_2D, 6, 6, 6)
	ON_FOUR(FSUB_2D, 0, 8, 0)
	ON_FOUR(FSUB_2D, 6, 4, 4)
	ON_FOUR(FMAXNM_2D, 14, 0, 0)  // rise
	ON_FOUR(FMAXNM_2D, 12, 4, 4)  // curvature
	ON_FOUR(FMAXNM_2D, 0, 18, 18)
	ON_FOUR(FMUL_2D, 0, 0, 0)
	ON_FOUR(FDIV_2D, 4, 0, 0)
	ON_FOUR(FMAXNM_2D, 0, 16, 16)
	VST1.P [V0.D2, V1.D2], 32(R5)
	SUB    $4, R0
	CBNZ   R0, next
	VST1   [V16.D2, V17.D2, V18.D2, V19.D2], (R6)
	RET
