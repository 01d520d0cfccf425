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
