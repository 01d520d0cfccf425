//go:build !purego

#include "textflag.h"

// One step of Horner's rule: Y3 = Y3 · r + the term at an offset.
#define TERM(offset) \
	VBROADCASTSD offset(DX), Y4 \
	VFMADD213PD  Y4, Y0, Y3

TEXT ·gaussiansVector(SB), NOSPLIT, $0-40
	MOVQ         n+0(FP), CX
	MOVQ         dst+8(FP), DI
	MOVQ         dists+16(FP), SI
	VBROADCASTSD factor+24(FP), Y8
	MOVQ         terms+32(FP), DX
	VBROADCASTSD 0(DX), Y9
	VBROADCASTSD 8(DX), Y10
	VBROADCASTSD 16(DX), Y11
	VBROADCASTSD 24(DX), Y12
	VBROADCASTSD 32(DX), Y13
	XORQ         AX, AX

next:
	VMOVUPD      (SI)(AX*8), Y1
	VMULPD       Y1, Y8, Y0
	VMULPD       Y1, Y0, Y0      // x
	VCMPPD       $2, Y0, Y9, Y5  // the least ≤ x
	VMAXPD       Y9, Y0, Y0
	VMOVAPD      Y13, Y1
	VFMADD231PD  Y10, Y0, Y1     // k, in the lowest bits
	VSUBPD       Y13, Y1, Y2     // k
	VFNMADD231PD Y11, Y2, Y0
	VFNMADD231PD Y12, Y2, Y0     // r
	VBROADCASTSD 40(DX), Y3
	TERM(48)
	TERM(56)
	TERM(64)
	TERM(72)
	TERM(80)
	TERM(88)
	TERM(96)
	TERM(104)
	TERM(112)
	TERM(120)
	TERM(128)
	TERM(136)
	VPSLLQ       $52, Y1, Y1
	VPADDQ       Y1, Y3, Y3      // times 2^k
	VANDPD       Y5, Y3, Y3
	VMOVUPD      Y3, (DI)(AX*8)
	ADDQ         $4, AX
	CMPQ         AX, CX
	JLT          next

	VZEROUPPER
	RET
