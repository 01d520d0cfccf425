//go:build !purego

#include "textflag.h"
#include "neon.h"

// An entry is four doubles, 32 bytes, in a pair of registers.

#define GET(from, r0, r1) VLD1 (from), [r0.D2, r1.D2]
#define GET_NEXT(from, r0, r1) VLD1.P 32(from), [r0.D2, r1.D2]
#define PUT_NEXT(r0, r1, to) VST1.P [r0.D2, r1.D2], 32(to)

// sum += a b, and sum −= a b.
#define ADD_PRODUCT(a0, a1, b0, b1, sum0, sum1) VFMLA a0.D2, b0.D2, sum0.D2; VFMLA a1.D2, b1.D2, sum1.D2
#define SUB_PRODUCT(a0, a1, b0, b1, sum0, sum1) VFMLS a0.D2, b0.D2, sum0.D2; VFMLS a1.D2, b1.D2, sum1.D2

TEXT ·laneSpreadVector(SB), NOSPLIT, $0-24
	MOVD n+0(FP), R0
	MOVD dst+8(FP), R1
	MOVD src+16(FP), R2

next:
	VLD1R.P 8(R2), [V0.D2]
	FSTPQ.P (F0, F0), 32(R1)
	SUB     $1, R0
	CBNZ    R0, next
	RET

TEXT ·laneDotVector(SB), NOSPLIT, $0-32
	MOVD n+0(FP), R0
	MOVD out+8(FP), R1
	MOVD x+16(FP), R2
	MOVD y+24(FP), R3
	CLEAR2(V0, V1)

next:
	GET_NEXT(R2, V2, V3)
	GET_NEXT(R3, V4, V5)
	ADD_PRODUCT(V2, V3, V4, V5, V0, V1)
	SUB  $1, R0
	CBNZ R0, next
	PUT_NEXT(V0, V1, R1)
	RET

TEXT ·laneSubtractVector(SB), NOSPLIT, $0-32
	MOVD n+0(FP), R0
	MOVD alpha+8(FP), R1
	MOVD x+16(FP), R2
	MOVD y+24(FP), R3
	GET(R1, V0, V1)

next:
	GET_NEXT(R2, V2, V3)
	GET(R3, V4, V5)
	SUB_PRODUCT(V0, V1, V2, V3, V4, V5)
	PUT_NEXT(V4, V5, R3)
	SUB  $1, R0
	CBNZ R0, next
	RET

// V0 to V23 hold the block by rows, V24 to V29 a column of a, and V30 and V31 an entry of b.
// R10 to R12 walk the rows of a, and R13 to R16 the columns of b.
#define COLUMN(from, top0, top1, middle0, middle1, bottom0, bottom1) \
	VLD1.P (from)(R4), [V30.D2, V31.D2]; \
	ADD_PRODUCT(V24, V25, V30, V31, top0, top1); \
	ADD_PRODUCT(V26, V27, V30, V31, middle0, middle1); \
	ADD_PRODUCT(V28, V29, V30, V31, bottom0, bottom1)
#define PUT_ROW(r0, r1, r2, r3, r4, r5, r6, r7) \
	ADD $64, R1, R5; VST1.P [r0.D2, r1.D2, r2.D2, r3.D2], (R1)(R2); VST1 [r4.D2, r5.D2, r6.D2, r7.D2], (R5)

TEXT ·laneTileVector(SB), NOSPLIT, $0-56
	MOVD n+0(FP), R0
	MOVD a+8(FP), R10
	MOVD b+16(FP), R13
	MOVD c+24(FP), R1
	MOVD stride+32(FP), R2
	MOVD bCol+40(FP), R3
	MOVD bStep+48(FP), R4
	LSL  $5, R2
	LSL  $5, R3
	LSL  $5, R4
	ADD  R2, R10, R11
	ADD  R2, R11, R12
	ADD  R3, R13, R14
	ADD  R3, R14, R15
	ADD  R3, R15, R16
	CLEAR_V0_TO_V23

next:
	GET_NEXT(R10, V24, V25)
	GET_NEXT(R11, V26, V27)
	GET_NEXT(R12, V28, V29)
	COLUMN(R13, V0, V1, V8, V9, V16, V17)
	COLUMN(R14, V2, V3, V10, V11, V18, V19)
	COLUMN(R15, V4, V5, V12, V13, V20, V21)
	COLUMN(R16, V6, V7, V14, V15, V22, V23)
	SUB  $1, R0
	CBNZ R0, next
	PUT_ROW(V0, V1, V2, V3, V4, V5, V6, V7)
	PUT_ROW(V8, V9, V10, V11, V12, V13, V14, V15)
	PUT_ROW(V16, V17, V18, V19, V20, V21, V22, V23)
	RET

// The row has its u, p, v and sum in V0 to V7, and the column its u, p, v and y in V8 to V15. R7 is the row's length.
// The diagonal goes through the loop like any column, and then the row's sum replaces what it left in y.
TEXT ·laneSweepVector(SB), NOSPLIT, $0-56
	MOVD n+0(FP), R0
	MOVD a+8(FP), R1
	MOVD stride+16(FP), R2
	MOVD u+24(FP), R3
	MOVD p+32(FP), R4
	MOVD v+40(FP), R5
	MOVD $1, R7

row:
	GET_NEXT(R3, V0, V1)
	GET_NEXT(R4, V2, V3)
	GET_NEXT(R5, V4, V5)
	CLEAR2(V6, V7)
	MOVD R1, R9
	MOVD u+24(FP), R10
	MOVD p+32(FP), R11
	MOVD v+40(FP), R12
	MOVD y+48(FP), R13
	MOVD R7, R8

column:
	GET(R9, V16, V17)
	GET_NEXT(R11, V10, V11)
	GET_NEXT(R10, V8, V9)
	SUB_PRODUCT(V0, V1, V10, V11, V16, V17)
	GET_NEXT(R12, V12, V13)
	SUB_PRODUCT(V2, V3, V8, V9, V16, V17)
	GET(R13, V14, V15)
	ADD_PRODUCT(V16, V17, V4, V5, V14, V15)
	ADD_PRODUCT(V16, V17, V12, V13, V6, V7)
	PUT_NEXT(V16, V17, R9)
	PUT_NEXT(V14, V15, R13)
	SUB  $1, R8
	CBNZ R8, column

	FSTPQ (F6, F7), -32(R13)
	ADD   R2<<5, R1
	ADD   $1, R7
	CMP   R0, R7
	BLE   row
	RET

// V0 to V7 are the minors, and V8 to V15 those before. V16 and V17 are the two t, and V18 is 1.
// V20 and V21 are d, and V22 and V23 are e. V24 and V25 take the factor of m, and V26 and V27 the coupling t² e.
// Macros from neon.h need the numbers of registers, so t and m are given by number as well as by name.
#define ADVANCE(coupling0, coupling1, m, m0, m1, before0, before1) \
	ON_FOUR(FMUL_2D, m, 24, 24); SUB_PRODUCT(coupling0, coupling1, before0, before1, V24, V25); \
	VMOV m0.B16, before0.B16; VMOV m1.B16, before1.B16; VMOV V24.B16, m0.B16; VMOV V25.B16, m1.B16
#define SHIFTED(t) FADD_2D(t, 20, 24); FADD_2D(t, 21, 25)
#define SCALED(t, name) \
	VMOV V18.B16, V24.B16; VMOV V18.B16, V25.B16; ADD_PRODUCT(name, name, V20, V21, V24, V25); \
	FMUL_2D(t, 22, 26); FMUL_2D(t, 23, 27); FMUL_2D(t, 26, 26); FMUL_2D(t, 27, 27)
#define EACH_STATE(DO) DO(V0, V1, V2, V3); DO(V4, V5, V6, V7); DO(V8, V9, V10, V11); DO(V12, V13, V14, V15)
#define GET_STATE(r0, r1, r2, r3) VLD1.P 64(R4), [r0.D2, r1.D2, r2.D2, r3.D2]
#define PUT_STATE(r0, r1, r2, r3) VST1.P [r0.D2, r1.D2, r2.D2, r3.D2], 64(R5)

TEXT ·laneMinorsVector(SB), NOSPLIT, $0-40
	MOVD  n+0(FP), R0
	MOVD  d+8(FP), R1
	MOVD  e+16(FP), R2
	MOVD  t+24(FP), R3
	MOVD  state+32(FP), R4
	MOVD  R4, R5
	VLD2R (R3), [V16.D2, V17.D2]
	FMOVD $1.0, F18
	VDUP  V18.D[0], V18.D2
	EACH_STATE(GET_STATE)

next:
	GET_NEXT(R1, V20, V21)
	GET_NEXT(R2, V22, V23)
	SHIFTED(16)
	ADVANCE(V22, V23, 0, V0, V1, V8, V9)
	SCALED(16, V16)
	ADVANCE(V26, V27, 2, V2, V3, V10, V11)
	SHIFTED(17)
	ADVANCE(V22, V23, 4, V4, V5, V12, V13)
	SCALED(17, V17)
	ADVANCE(V26, V27, 6, V6, V7, V14, V15)
	SUB  $1, R0
	CBNZ R0, next
	EACH_STATE(PUT_STATE)
	RET
