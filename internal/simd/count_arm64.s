//go:build !purego

#include "textflag.h"
#include "neon.h"

// Each step reads the nine taps of eight moments once, and puts them in a frame at R7, from which the patterns
// pick theirs. V0 and V1 are the rest, V16 to V21 the counts, V22 to V27 the levels, and V28 a third.
#define TAP \
	VLD1.P (R5)(R2), [V2.S4, V3.S4]; VST1.P [V2.S4, V3.S4], 32(R6); ON_FOUR(FSUB_4S, 2, 0, 0)

#define PICK(offset, low, high) MOVD (offset)(R3), R5; ADD R5<<5, R7, R5; VLD1 (R5), [low.S4, high.S4]

// A comparison that holds gives −1, so subtracting it counts.
#define FILTER(k, count) \
	PICK(k*24, V2, V3); PICK(k*24+8, V4, V5); PICK(k*24+16, V6, V7); \
	ON_FOUR(FADD_4S, 4, 2, 2); ON_FOUR(FADD_4S, 0, 6, 6); ON_FOUR(FADD_4S, 6, 2, 2); \
	FCMGT_4S(22+k, 2, 2); FCMGT_4S(22+k, 3, 3); \
	VSUB V2.S4, count.S4, count.S4; VSUB V3.S4, count.S4, count.S4

#define LEVEL(r) VLD1R.P 4(R5), [r.S4]

TEXT ·countAnswersVector(SB), NOSPLIT, $288-48
	MOVD n+0(FP), R0
	MOVD x+8(FP), R1
	MOVD dilation+16(FP), R2
	MOVD group+24(FP), R3
	MOVD starts+32(FP), R4
	MOVD $taps-288(SP), R7
	LSL  $2, R2
	ADD  $64, R4 // where −∞ begins
	ADD  $144, R3, R5
	LEVEL(V22); LEVEL(V23); LEVEL(V24); LEVEL(V25); LEVEL(V26); LEVEL(V27)
	MOVW $0x3eaaaaab, R5
	VDUP R5, V28.S4
	CLEAR4(V16, V17, V18, V19); CLEAR2(V20, V21)
	MOVD $8, R8

next:
	CMP  R8, R0
	CSEL LT, R0, R8, R5
	SUB  R5<<2, R4, R5
	VLD1 (R5), [V0.S4, V1.S4]
	MOVD R1, R5
	MOVD R7, R6
	TAP; TAP; TAP; TAP; TAP; TAP; TAP; TAP; TAP
	FMUL_4S(28, 0, 0)
	FMUL_4S(28, 1, 1)
	FILTER(0, V16); FILTER(1, V17); FILTER(2, V18); FILTER(3, V19); FILTER(4, V20); FILTER(5, V21)
	ADD  $32, R1
	SUBS $8, R0
	BGT  next

	CLEAR2(V0, V1)
	VADDP V17.S4, V16.S4, V16.S4
	VADDP V19.S4, V18.S4, V18.S4
	VADDP V21.S4, V20.S4, V20.S4
	VADDP V18.S4, V16.S4, V2.S4
	VADDP V0.S4, V20.S4, V3.S4
	MOVD  counts+40(FP), R5
	VST1  [V2.S4, V3.S4], (R5)
	RET
