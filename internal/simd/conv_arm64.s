//go:build !purego

#include "textflag.h"
#include "neon.h"

// V0 to V23 hold four channels of six vectors, V24 to V29 one run of the image, and V30 a weight for each channel.
#define CHANNEL(c) \
	FMLA_4S_LANE(30, c, 24, 6*c); FMLA_4S_LANE(30, c, 25, 6*c+1); FMLA_4S_LANE(30, c, 26, 6*c+2); \
	FMLA_4S_LANE(30, c, 27, 6*c+3); FMLA_4S_LANE(30, c, 28, 6*c+4); FMLA_4S_LANE(30, c, 29, 6*c+5)
#define PUT(r0, r1, r2, r3, r4, r5) \
	VST1 [r0.S4, r1.S4, r2.S4, r3.S4], (R4); FSTPQ (r4, r5), 64(R4); ADD R5<<2, R4

TEXT ·convTileVector(SB), NOSPLIT, $0-48
	MOVD n+0(FP), R0
	MOVD weights+8(FP), R1
	MOVD offsets+16(FP), R2
	MOVD image+24(FP), R3
	MOVD out+32(FP), R4
	MOVD stride+40(FP), R5
	CLEAR_V0_TO_V23

step:
	MOVW.P 4(R2), R6
	VLD1.P 16(R1), [V30.S4]
	ADD    R6<<2, R3, R6
	VLD1   (R6), [V24.S4, V25.S4, V26.S4, V27.S4]
	FLDPQ  64(R6), (F28, F29)
	CHANNEL(0)
	CHANNEL(1)
	CHANNEL(2)
	CHANNEL(3)
	SUB    $1, R0
	CBNZ   R0, step
	PUT(V0, V1, V2, V3, F4, F5)
	PUT(V6, V7, V8, V9, F10, F11)
	PUT(V12, V13, V14, V15, F16, F17)
	PUT(V18, V19, V20, V21, F22, F23)
	RET

// A row goes in eights, then a four, then scalars. R6 and R7 walk it, and R8 counts down.
TEXT ·patchAxpyVector(SB), NOSPLIT, $0-56
	FMOVS alpha+0(FP), F0
	MOVD  rows+8(FP), R0
	MOVD  n+16(FP), R1
	MOVD  src+24(FP), R2
	MOVD  srcStride+32(FP), R3
	MOVD  dst+40(FP), R4
	MOVD  dstStride+48(FP), R5
	VDUP  V0.S[0], V0.S4

row:
	MOVD R2, R6
	MOVD R4, R7
	LSR  $3, R1, R8
	CBZ  R8, half

wide:
	VLD1.P 32(R6), [V1.S4, V2.S4]
	VLD1   (R7), [V3.S4, V4.S4]
	VFMLA  V0.S4, V1.S4, V3.S4
	VFMLA  V0.S4, V2.S4, V4.S4
	VST1.P [V3.S4, V4.S4], 32(R7)
	SUB    $1, R8
	CBNZ   R8, wide

half:
	TBZ    $2, R1, rest
	VLD1.P 16(R6), [V1.S4]
	VLD1   (R7), [V3.S4]
	VFMLA  V0.S4, V1.S4, V3.S4
	VST1.P [V3.S4], 16(R7)

rest:
	AND $3, R1, R8
	CBZ R8, next

scalar:
	FMOVS.P 4(R6), F1
	FMOVS   (R7), F3
	FMADDS  F0, F3, F1, F3
	FMOVS.P F3, 4(R7)
	SUB     $1, R8
	CBNZ    R8, scalar

next:
	ADD  R3<<2, R2
	ADD  R5<<2, R4
	SUB  $1, R0
	CBNZ R0, row
	RET
