//go:build !purego

#include "textflag.h"

// TURN writes the 4 x 4 block at from as four columns at DI + off.
// Rows of the source lie R8 bytes apart (R9 = 3 R8), and those of the result R10 (R11 = 3 R10).
#define TURN(from, off) \
	VMOVUPD (from), Y0; VMOVUPD (from)(R8*1), Y1; VMOVUPD (from)(R8*2), Y2; VMOVUPD (from)(R9*1), Y3; \
	VUNPCKLPD Y1, Y0, Y4; VUNPCKHPD Y1, Y0, Y5; VUNPCKLPD Y3, Y2, Y6; VUNPCKHPD Y3, Y2, Y7; \
	VPERM2F128 $0x20, Y6, Y4, Y0; VPERM2F128 $0x20, Y7, Y5, Y1; \
	VPERM2F128 $0x31, Y6, Y4, Y2; VPERM2F128 $0x31, Y7, Y5, Y3; \
	VMOVUPD Y0, off(DI); VMOVUPD Y1, off(DI)(R10*1); VMOVUPD Y2, off(DI)(R10*2); VMOVUPD Y3, off(DI)(R11*1)

// Eight rows of n values, a positive multiple of 4.
TEXT ·transposeVector(SB), NOSPLIT, $0-40
	MOVQ n+0(FP), CX
	MOVQ dst+8(FP), DI
	MOVQ src+16(FP), SI
	MOVQ dstStride+24(FP), R10
	MOVQ srcStride+32(FP), R8
	SHLQ $3, R8
	SHLQ $3, R10
	LEAQ (R8)(R8*2), R9
	LEAQ (R10)(R10*2), R11

next:
	LEAQ (SI)(R8*4), AX
	TURN(SI, 0)
	TURN(AX, 32)
	ADDQ $32, SI
	LEAQ (DI)(R10*4), DI
	SUBQ $4, CX
	JG   next
	VZEROUPPER
	RET

// The same in single precision. Each of Y0 to Y3 holds a row, and above it the row four further on.
#define TWO_ROWS(near, far, low, both) VMOVUPS near, low; VINSERTF128 $1, far, both, both

TEXT ·singleTransposeVector(SB), NOSPLIT, $0-40
	MOVQ n+0(FP), CX
	MOVQ dst+8(FP), DI
	MOVQ src+16(FP), SI
	MOVQ dstStride+24(FP), R10
	MOVQ srcStride+32(FP), R8
	SHLQ $2, R8
	SHLQ $2, R10
	LEAQ (R8)(R8*2), R9
	LEAQ (R10)(R10*2), R11

next:
	LEAQ (SI)(R8*4), AX
	TWO_ROWS((SI), (AX), X0, Y0)
	TWO_ROWS((SI)(R8*1), (AX)(R8*1), X1, Y1)
	TWO_ROWS((SI)(R8*2), (AX)(R8*2), X2, Y2)
	TWO_ROWS((SI)(R9*1), (AX)(R9*1), X3, Y3)
	VUNPCKLPS Y1, Y0, Y4; VUNPCKHPS Y1, Y0, Y5; VUNPCKLPS Y3, Y2, Y6; VUNPCKHPS Y3, Y2, Y7
	VUNPCKLPD Y6, Y4, Y0; VUNPCKHPD Y6, Y4, Y1; VUNPCKLPD Y7, Y5, Y2; VUNPCKHPD Y7, Y5, Y3
	VMOVUPS Y0, (DI); VMOVUPS Y1, (DI)(R10*1); VMOVUPS Y2, (DI)(R10*2); VMOVUPS Y3, (DI)(R11*1)
	ADDQ $16, SI
	LEAQ (DI)(R10*4), DI
	SUBQ $4, CX
	JG   next
	VZEROUPPER
	RET
