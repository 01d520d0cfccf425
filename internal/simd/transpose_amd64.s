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
