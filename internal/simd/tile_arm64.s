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

// An entry takes 2^shift bytes.
#define START(shift) \
	MOVD depth+0(FP), R0; MOVD a+8(FP), R10; MOVD aRow+16(FP), R2; MOVD aStep+24(FP), R3; \
	MOVD b+32(FP), R4; MOVD c+40(FP), R5; MOVD bRow+48(FP), R6; MOVD cRow+56(FP), R7; \
	LSL $shift, R2; LSL $shift, R3; LSL $shift, R6; LSL $shift, R7; \
	ADD R2, R10, R11; ADD R2, R11, R12; ADD R2, R12, R13; ADD R2, R13, R14; ADD R2, R14, R15; \
	MOVD R5, R1; EACH_ROW(LOAD)

#define NEXT_B VLD1.P (R4)(R6), [V24.D2, V25.D2, V26.D2, V27.D2]

// Each precision has its own way to read an entry of a into every lane, to add a product, and to subtract.
#define NEXT_DOUBLE(row, entry) VLD1R.P (row)(R3), [entry.D2]
#define NEXT_SINGLE(row, entry) VLD1R.P (row)(R3), [entry.S4]
#define FMA_DOUBLE(x, y, sum) VFMLA x.D2, y.D2, sum.D2
#define FMA_SINGLE(x, y, sum) VFMLA x.S4, y.S4, sum.S4

#define PRODUCT(FMA, entry, c0, c1, c2, c3) \
	FMA(V24, entry, c0); FMA(V25, entry, c1); FMA(V26, entry, c2); FMA(V27, entry, c3)

// Entries of a are loaded well before their use, because the cores of small boards run in order.
#define PRODUCTS(NEXT_A, FMA) \
step: \
	NEXT_B; \
	NEXT_A(R10, V28); NEXT_A(R11, V29); NEXT_A(R12, V30); NEXT_A(R13, V31); \
	PRODUCT(FMA, V28, V0, V1, V2, V3); \
	NEXT_A(R14, V28); \
	PRODUCT(FMA, V29, V4, V5, V6, V7); \
	NEXT_A(R15, V29); \
	PRODUCT(FMA, V30, V8, V9, V10, V11); \
	PRODUCT(FMA, V31, V12, V13, V14, V15); \
	PRODUCT(FMA, V28, V16, V17, V18, V19); \
	PRODUCT(FMA, V29, V20, V21, V22, V23); \
	SUB $1, R0; CBNZ R0, step; \
	EACH_ROW(STORE); \
	RET

// V28 to V31 take the differences. The last of them replaces the entry of a.
#define SQUARED_DIFF(NEXT_A, FMA, FSUB, row, c0, c1, c2, c3) \
	NEXT_A(row, V31); \
	FSUB(24, 31, 28); FSUB(25, 31, 29); FSUB(26, 31, 30); FSUB(27, 31, 31); \
	FMA(V28, V28, c0); FMA(V29, V29, c1); FMA(V30, V30, c2); FMA(V31, V31, c3)

#define SQUARED_DIFFS(NEXT_A, FMA, FSUB) \
step: \
	NEXT_B; \
	SQUARED_DIFF(NEXT_A, FMA, FSUB, R10, V0, V1, V2, V3); \
	SQUARED_DIFF(NEXT_A, FMA, FSUB, R11, V4, V5, V6, V7); \
	SQUARED_DIFF(NEXT_A, FMA, FSUB, R12, V8, V9, V10, V11); \
	SQUARED_DIFF(NEXT_A, FMA, FSUB, R13, V12, V13, V14, V15); \
	SQUARED_DIFF(NEXT_A, FMA, FSUB, R14, V16, V17, V18, V19); \
	SQUARED_DIFF(NEXT_A, FMA, FSUB, R15, V20, V21, V22, V23); \
	SUB $1, R0; CBNZ R0, step; \
	EACH_ROW(STORE); \
	RET

TEXT ·productVector(SB), NOSPLIT, $0-64
	START(3)
	PRODUCTS(NEXT_DOUBLE, FMA_DOUBLE)

TEXT ·singleProductVector(SB), NOSPLIT, $0-64
	START(2)
	PRODUCTS(NEXT_SINGLE, FMA_SINGLE)

TEXT ·squaredDiffVector(SB), NOSPLIT, $0-64
	START(3)
	SQUARED_DIFFS(NEXT_DOUBLE, FMA_DOUBLE, FSUB_2D)

TEXT ·singleSquaredDiffVector(SB), NOSPLIT, $0-64
	START(2)
	SQUARED_DIFFS(NEXT_SINGLE, FMA_SINGLE, FSUB_4S)
