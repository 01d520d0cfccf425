//go:build !purego

#include "textflag.h"

// state brings top, own and the least curvature, and takes each lane's best gain and then its largest rise.
TEXT ·gainsVector(SB), NOSPLIT, $0-56
	MOVQ         n+0(FP), CX
	MOVQ         pull+8(FP), SI
	MOVQ         barred+16(FP), R8
	MOVQ         diag+24(FP), R9
	MOVQ         row+32(FP), R10
	MOVQ         out+40(FP), DI
	MOVQ         state+48(FP), DX
	VBROADCASTSD (DX), Y8
	VBROADCASTSD 8(DX), Y9
	VBROADCASTSD 16(DX), Y10
	VXORPD       Y11, Y11, Y11
	VXORPD       Y12, Y12, Y12
	VXORPD       Y13, Y13, Y13
	XORQ         AX, AX

next:
	VMOVUPD (SI)(AX*8), Y0
	VADDPD  (R8)(AX*8), Y0, Y0
	VSUBPD  Y0, Y8, Y0
	VMAXPD  Y11, Y0, Y0         // rise
	VMAXPD  Y0, Y13, Y13
	VMOVUPD (R10)(AX*8), Y1
	VADDPD  Y1, Y1, Y1
	VADDPD  (R9)(AX*8), Y9, Y2
	VSUBPD  Y1, Y2, Y2
	VMAXPD  Y10, Y2, Y2         // curvature
	VMULPD  Y0, Y0, Y0
	VDIVPD  Y2, Y0, Y0
	VMOVUPD Y0, (DI)(AX*8)
	VMAXPD  Y0, Y12, Y12
	ADDQ    $4, AX
	CMPQ    AX, CX
	JLT     next
	VMOVUPD Y12, (DX)
	VMOVUPD Y13, 32(DX)
	VZEROUPPER
	RET
