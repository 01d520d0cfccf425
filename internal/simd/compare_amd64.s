//go:build !purego

#include "textflag.h"

// It works from the last four values back, shifting each four bits in.
TEXT ·classifyVector(SB), NOSPLIT, $0-32
	MOVQ         n+0(FP), CX
	MOVQ         x+8(FP), SI
	MOVQ         $0x3ff0000000000000, AX
	VMOVQ        AX, X1
	VBROADCASTSD X1, Y1
	VXORPD       Y0, Y0, Y0
	XORQ         R8, R8
	XORQ         R9, R9

next:
	VMOVUPD   -32(SI)(CX*8), Y2
	VCMPPD    $4, Y0, Y2, Y3    // not equal
	VCMPPD    $0, Y1, Y2, Y4    // equal
	VMOVMSKPD Y3, AX
	VMOVMSKPD Y4, BX
	SHLQ      $4, R8
	SHLQ      $4, R9
	ORQ       AX, R8
	ORQ       BX, R9
	SUBQ      $4, CX
	JG        next
	MOVQ      R8, nonZero+16(FP)
	MOVQ      R9, one+24(FP)
	VZEROUPPER
	RET

TEXT ·reachesVector(SB), NOSPLIT, $0-32
	MOVQ         n+0(FP), CX
	MOVQ         dst+8(FP), DI
	MOVQ         x+16(FP), SI
	VBROADCASTSD level+24(FP), Y0
	MOVQ         $0x3ff0000000000000, AX
	VMOVQ        AX, X1
	VBROADCASTSD X1, Y1

next:
	VCMPPD  $2, (SI), Y0, Y2 // level ≤ x
	VANDPD  Y1, Y2, Y2
	VMOVUPD Y2, (DI)
	ADDQ    $32, SI
	ADDQ    $32, DI
	SUBQ    $4, CX
	JG      next
	VZEROUPPER
	RET
