//go:build !purego

#include "textflag.h"
#include "neon.h"

// V4 to V7 hold eight words of a. R2 to R5 walk the four strings, and V0 to V3 hold their counts.
#define COUNT(words, sum) \
	VLD1.P 64(words), [V8.B16, V9.B16, V10.B16, V11.B16]; \
	VEOR V4.B16, V8.B16, V8.B16; VEOR V5.B16, V9.B16, V9.B16; \
	VEOR V6.B16, V10.B16, V10.B16; VEOR V7.B16, V11.B16, V11.B16; \
	VCNT V8.B16, V8.B16; VCNT V9.B16, V9.B16; VCNT V10.B16, V10.B16; VCNT V11.B16, V11.B16; \
	VADD V9.B16, V8.B16, V8.B16; VADD V11.B16, V10.B16, V10.B16; VADD V10.B16, V8.B16, V8.B16; \
	VUADDLV V8.B16, V8; VADD V8, sum

TEXT ·hammingVector(SB), NOSPLIT, $0-40
	MOVD n+0(FP), R0
	MOVD a+8(FP), R1
	MOVD b+16(FP), R2
	MOVD stride+24(FP), R6
	MOVD counts+32(FP), R7
	ADD  R6<<3, R2, R3
	ADD  R6<<3, R3, R4
	ADD  R6<<3, R4, R5
	CLEAR4(V0, V1, V2, V3)

step:
	VLD1.P 64(R1), [V4.B16, V5.B16, V6.B16, V7.B16]
	COUNT(R2, V0)
	COUNT(R3, V1)
	COUNT(R4, V2)
	COUNT(R5, V3)
	SUBS   $8, R0
	BGT    step
	FSTPD  (F0, F1), (R7)
	FSTPD  (F2, F3), 16(R7)
	RET
