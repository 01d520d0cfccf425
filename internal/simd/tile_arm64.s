//go:build !purego

#include "textflag.h"
#include "neon.h"

// V0 to V23 hold six rows of four vectors, and V24 to V27 one row of b.
// R10 to R15 walk the six rows of a, in steps of R3 bytes.

#define EACH_ROW(DO) \
	DO(V0, V1, V2, V3); DO(V4, V5, V6, V7); DO(V8, V9, V10, V11); \
	DO(V12, V13, V14, V15); DO(V16, V17, V18, V19); DO(V20, V21, V22, V23)
#define LOAD(c0, c1, c2, c3) VLD1.P (R1)(R7), [c0.D2, c1.D2, c2.D2, c3.D2]
#define STORE(c0, c1, c2, c3) VST1.P [c0.D2, c1.D2, c2.D2, c3.D2], (R5)(R7)

#define START \
	MOVD depth+0(FP), R0; MOVD a+8(FP), R10; MOVD aRow+16(FP), R2; MOVD aStep+24(FP), R3; \
	MOVD b+32(FP), R4; MOVD c+40(FP), R5; MOVD bRow+48(FP), R6; MOVD cRow+56(FP), R7; \
	LSL $3, R2; LSL $3, R3; LSL $3, R6; LSL $3, R7; \
	ADD R2, R10, R11; ADD R2, R11, R12; ADD R2, R12, R13; ADD R2, R13, R14; ADD R2, R14, R15; \
	MOVD R5, R1; EACH_ROW(LOAD)

#define NEXT_B VLD1.P (R4)(R6), [V24.D2, V25.D2, V26.D2, V27.D2]
#define NEXT_A(row, entry) VLD1R.P (row)(R3), [entry.D2]

#define PRODUCT(entry, c0, c1, c2, c3) \
	VFMLA V24.D2, entry.D2, c0.D2; VFMLA V25.D2, entry.D2, c1.D2; \
	VFMLA V26.D2, entry.D2, c2.D2; VFMLA V27.D2, entry.D2, c3.D2

// Entries of a are loaded well before their use, because the cores of small boards run in order.
TEXT ·productVector(SB), NOSPLIT, $0-64
	START

step:
	NEXT_B
	NEXT_A(R10, V28)
	NEXT_A(R11, V29)
	NEXT_A(R12, V30)
	NEXT_A(R13, V31)
	PRODUCT(V28, V0, V1, V2, V3)
	NEXT_A(R14, V28)
	PRODUCT(V29, V4, V5, V6, V7)
	NEXT_A(R15, V29)
	PRODUCT(V30, V8, V9, V10, V11)
	PRODUCT(V31, V12, V13, V14, V15)
	PRODUCT(V28, V16, V17, V18, V19)
	PRODUCT(V29, V20, V21, V22, V23)
	SUB  $1, R0
	CBNZ R0, step
	EACH_ROW(STORE)
	RET

// V28 to V31 take the differences. The last of them replaces the entry of a.
#define SQUARED_DIFF(row, c0, c1, c2, c3) \
	NEXT_A(row, V31); \
	FSUB_2D(24, 31, 28); FSUB_2D(25, 31, 29); FSUB_2D(26, 31, 30); FSUB_2D(27, 31, 31); \
	VFMLA V28.D2, V28.D2, c0.D2; VFMLA V29.D2, V29.D2, c1.D2; \
	VFMLA V30.D2, V30.D2, c2.D2; VFMLA V31.D2, V31.D2, c3.D2

TEXT ·squaredDiffVector(SB), NOSPLIT, $0-64
	START

step:
	NEXT_B
	SQUARED_DIFF(R10, V0, V1, V2, V3)
	SQUARED_DIFF(R11, V4, V5, V6, V7)
	SQUARED_DIFF(R12, V8, V9, V10, V11)
	SQUARED_DIFF(R13, V12, V13, V14, V15)
	SQUARED_DIFF(R14, V16, V17, V18, V19)
	SQUARED_DIFF(R15, V20, V21, V22, V23)
	SUB  $1, R0
	CBNZ R0, step
	EACH_ROW(STORE)
	RET
