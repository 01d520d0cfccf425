//go:build !purego

#include "textflag.h"

#define ROW(left, right) VLD1.P (R5)(R4), [left.D2, right.D2]

// COLUMN writes one lane of eight registers as a row of the result: the first with VZIP1, the second with VZIP2.
#define COLUMN(ZIP, r0, r1, r2, r3, r4, r5, r6, r7) \
	ZIP r1.D2, r0.D2, V16.D2; ZIP r3.D2, r2.D2, V17.D2; ZIP r5.D2, r4.D2, V18.D2; ZIP r7.D2, r6.D2, V19.D2; \
	VST1.P [V16.D2, V17.D2, V18.D2, V19.D2], (R1)(R3)

// Eight rows of n values, a positive multiple of 4.
TEXT ·transposeVector(SB), NOSPLIT, $0-40
	MOVD n+0(FP), R0
	MOVD dst+8(FP), R1
	MOVD src+16(FP), R2
	MOVD dstStride+24(FP), R3
	MOVD srcStride+32(FP), R4
	LSL  $3, R3
	LSL  $3, R4

next:
	MOVD R2, R5
	ROW(V0, V1); ROW(V2, V3); ROW(V4, V5); ROW(V6, V7)
	ROW(V8, V9); ROW(V10, V11); ROW(V12, V13); ROW(V14, V15)
	COLUMN(VZIP1, V0, V2, V4, V6, V8, V10, V12, V14)
	COLUMN(VZIP2, V0, V2, V4, V6, V8, V10, V12, V14)
	COLUMN(VZIP1, V1, V3, V5, V7, V9, V11, V13, V15)
	COLUMN(VZIP2, V1, V3, V5, V7, V9, V11, V13, V15)
	ADD  $32, R2
	SUB  $4, R0
	CBNZ R0, next
	RET

// The same in single precision. TURN puts the columns of four rows in four registers, by way of V8 to V11.
#define SINGLE_ROW(r) VLD1.P (R5)(R4), [r.S4]
#define TURN(r0, r1, r2, r3, c0, c1, c2, c3) \
	SINGLE_ROW(r0); SINGLE_ROW(r1); SINGLE_ROW(r2); SINGLE_ROW(r3); \
	VZIP1 r1.S4, r0.S4, V8.S4; VZIP2 r1.S4, r0.S4, V9.S4; VZIP1 r3.S4, r2.S4, V10.S4; VZIP2 r3.S4, r2.S4, V11.S4; \
	VZIP1 V10.D2, V8.D2, c0.D2; VZIP2 V10.D2, V8.D2, c1.D2; VZIP1 V11.D2, V9.D2, c2.D2; VZIP2 V11.D2, V9.D2, c3.D2
#define SINGLE_COLUMN(upper, lower) VST1.P [upper.S4, lower.S4], (R1)(R3)

TEXT ·singleTransposeVector(SB), NOSPLIT, $0-40
	MOVD n+0(FP), R0
	MOVD dst+8(FP), R1
	MOVD src+16(FP), R2
	MOVD dstStride+24(FP), R3
	MOVD srcStride+32(FP), R4
	LSL  $2, R3
	LSL  $2, R4

next:
	MOVD R2, R5
	TURN(V0, V1, V2, V3, V16, V18, V20, V22)
	TURN(V4, V5, V6, V7, V17, V19, V21, V23)
	SINGLE_COLUMN(V16, V17); SINGLE_COLUMN(V18, V19); SINGLE_COLUMN(V20, V21); SINGLE_COLUMN(V22, V23)
	ADD  $16, R2
	SUB  $4, R0
	CBNZ R0, next
	RET
