//go:build !purego

#include "textflag.h"
#include "neon.h"

// V14 to V31 hold expTerms in their order, and V13 the factor. Four values go through in pairs of registers.

// One step of Horner's rule: next = sum · r + term. The sum of an FMLA lands on the term, so that is copied first.
#define TERM(term, sum0, sum1, next0, next1) \
	VMOV term.B16, next0.B16; VMOV term.B16, next1.B16; \
	VFMLA V0.D2, sum0.D2, next0.D2; VFMLA V1.D2, sum1.D2, next1.D2
#define TWO_TERMS(first, second) TERM(first, V8, V9, V10, V11); TERM(second, V10, V11, V8, V9)

TEXT ·gaussiansVector(SB), NOSPLIT, $0-40
	MOVD    n+0(FP), R0
	MOVD    dst+8(FP), R1
	MOVD    dists+16(FP), R2
	FMOVD   factor+24(FP), F13
	MOVD    terms+32(FP), R3
	VDUP    V13.D[0], V13.D2
	VLD4R.P 32(R3), [V14.D2, V15.D2, V16.D2, V17.D2]
	VLD4R.P 32(R3), [V18.D2, V19.D2, V20.D2, V21.D2]
	VLD4R.P 32(R3), [V22.D2, V23.D2, V24.D2, V25.D2]
	VLD4R.P 32(R3), [V26.D2, V27.D2, V28.D2, V29.D2]
	VLD2R   (R3), [V30.D2, V31.D2]

next:
	VLD1.P 32(R2), [V2.D2, V3.D2]
	FMUL_2D(13, 2, 0)
	FMUL_2D(13, 3, 1)
	ON_FOUR(FMUL_2D, 2, 0, 0)     // x
	FCMGE_2D(14, 0, 6)            // x ≥ the least; whatever comes of any other x is masked out
	FCMGE_2D(14, 1, 7)
	VMOV   V18.B16, V2.B16
	VMOV   V18.B16, V3.B16
	VFMLA  V15.D2, V0.D2, V2.D2   // k, in the lowest bits
	VFMLA  V15.D2, V1.D2, V3.D2
	FSUB_2D(18, 2, 4)             // k
	FSUB_2D(18, 3, 5)
	VFMLS  V16.D2, V4.D2, V0.D2
	VFMLS  V16.D2, V5.D2, V1.D2
	VFMLS  V17.D2, V4.D2, V0.D2   // r
	VFMLS  V17.D2, V5.D2, V1.D2
	TERM(V20, V19, V19, V8, V9)
	TWO_TERMS(V21, V22)
	TWO_TERMS(V23, V24)
	TWO_TERMS(V25, V26)
	TWO_TERMS(V27, V28)
	TWO_TERMS(V29, V30)
	TERM(V31, V8, V9, V10, V11)
	VSHL   $52, V2.D2, V2.D2
	VSHL   $52, V3.D2, V3.D2
	VADD   V2.D2, V10.D2, V10.D2  // times 2^k
	VADD   V3.D2, V11.D2, V11.D2
	VAND   V6.B16, V10.B16, V10.B16
	VAND   V7.B16, V11.B16, V11.B16
	VST1.P [V10.D2, V11.D2], 32(R1)
	SUB    $4, R0
	CBNZ   R0, next
	RET
