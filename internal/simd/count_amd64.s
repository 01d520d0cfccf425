//go:build !purego

#include "textflag.h"

// A comparison that holds gives −1, so subtracting it counts.
TEXT ·countSumsVector(SB), NOSPLIT, $0-56
	MOVQ         n+0(FP), CX
	MOVQ         a+8(FP), SI
	MOVQ         b+16(FP), DI
	MOVQ         c+24(FP), R8
	MOVQ         d+32(FP), R9
	VBROADCASTSS level+40(FP), Y0
	VPXOR        Y1, Y1, Y1
	XORQ         AX, AX

next:
	VMOVUPS (SI)(AX*4), Y2
	VMOVUPS (R8)(AX*4), Y3
	VADDPS  (DI)(AX*4), Y2, Y2
	VADDPS  (R9)(AX*4), Y3, Y3
	VADDPS  Y3, Y2, Y2
	VCMPPS  $1, Y2, Y0, Y2     // level < sum
	VPSUBD  Y2, Y1, Y1
	ADDQ    $8, AX
	CMPQ    AX, CX
	JLT     next

	VEXTRACTI128 $1, Y1, X2
	VPADDD       X2, X1, X1
	VPHADDD      X1, X1, X1
	VPHADDD      X1, X1, X1
	VMOVD        X1, AX
	MOVQ         AX, ret+48(FP)
	VZEROUPPER
	RET
