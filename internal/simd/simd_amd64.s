//go:build !purego

#include "textflag.h"

// Each routine walks AX from 0 to the length in CX: in wide steps, then in
// single vectors, then in scalars.

// UNLESS_LEFT jumps to label unless n more elements remain.
#define UNLESS_LEFT(n, label) LEAQ n(AX), DX; CMPQ DX, CX; JGT label

// SUM_Y0 leaves the sum of Y0's lanes in X0.
#define SUM_Y0 VEXTRACTF128 $1, Y0, X1; VADDPD X1, X0, X0; VHADDPD X0, X0, X0

#define DOT(off, sum) VMOVUPD off(SI)(AX*8), Y4; VFMADD231PD off(DI)(AX*8), Y4, sum

TEXT ·dotVector(SB), NOSPLIT, $0-56
	MOVQ   x_base+0(FP), SI
	MOVQ   x_len+8(FP), CX
	MOVQ   y_base+24(FP), DI
	XORQ   AX, AX
	VXORPD Y0, Y0, Y0
	VXORPD Y1, Y1, Y1
	VXORPD Y2, Y2, Y2
	VXORPD Y3, Y3, Y3
wide:
	UNLESS_LEFT(16, single)
	DOT(0, Y0); DOT(32, Y1); DOT(64, Y2); DOT(96, Y3)
	MOVQ DX, AX
	JMP  wide
single:
	UNLESS_LEFT(4, sum)
	DOT(0, Y0)
	MOVQ DX, AX
	JMP  single
sum:
	VADDPD Y1, Y0, Y0
	VADDPD Y3, Y2, Y2
	VADDPD Y2, Y0, Y0
	SUM_Y0
scalar:
	UNLESS_LEFT(1, done)
	VMOVSD      (SI)(AX*8), X4
	VFMADD231SD (DI)(AX*8), X4, X0
	MOVQ        DX, AX
	JMP         scalar
done:
	VZEROUPPER
	MOVSD X0, ret+48(FP)
	RET

// AXPY leaves x in Y4.
#define AXPY(off) \
	VMOVUPD off(SI)(AX*8), Y4; VMOVUPD off(DI)(AX*8), Y5; \
	VFMADD231PD Y4, Y6, Y5; VMOVUPD Y5, off(DI)(AX*8)

#define AXPY_SCALAR \
	VMOVSD (SI)(AX*8), X4; VMOVSD (DI)(AX*8), X5; \
	VFMADD231SD X4, X6, X5; VMOVSD X5, (DI)(AX*8)

TEXT ·axpyVector(SB), NOSPLIT, $0-56
	VBROADCASTSD alpha+0(FP), Y6
	MOVQ         x_base+8(FP), SI
	MOVQ         x_len+16(FP), CX
	MOVQ         y_base+32(FP), DI
	XORQ         AX, AX
wide:
	UNLESS_LEFT(16, single)
	AXPY(0); AXPY(32); AXPY(64); AXPY(96)
	MOVQ DX, AX
	JMP  wide
single:
	UNLESS_LEFT(4, scalar)
	AXPY(0)
	MOVQ DX, AX
	JMP  single
scalar:
	UNLESS_LEFT(1, done)
	AXPY_SCALAR
	MOVQ DX, AX
	JMP  scalar
done:
	VZEROUPPER
	RET

#define DOT_AXPY(off, sum) AXPY(off); VFMADD231PD off(BX)(AX*8), Y4, sum

TEXT ·dotAxpyVector(SB), NOSPLIT, $0-88
	VBROADCASTSD alpha+0(FP), Y6
	MOVQ         x_base+8(FP), SI
	MOVQ         x_len+16(FP), CX
	MOVQ         y_base+32(FP), DI
	MOVQ         z_base+56(FP), BX
	XORQ         AX, AX
	VXORPD       Y0, Y0, Y0
	VXORPD       Y1, Y1, Y1
wide:
	UNLESS_LEFT(16, single)
	DOT_AXPY(0, Y0); DOT_AXPY(32, Y1); DOT_AXPY(64, Y0); DOT_AXPY(96, Y1)
	MOVQ DX, AX
	JMP  wide
single:
	UNLESS_LEFT(4, sum)
	DOT_AXPY(0, Y0)
	MOVQ DX, AX
	JMP  single
sum:
	VADDPD Y1, Y0, Y0
	SUM_Y0
scalar:
	UNLESS_LEFT(1, done)
	AXPY_SCALAR
	VFMADD231SD (BX)(AX*8), X4, X0
	MOVQ        DX, AX
	JMP         scalar
done:
	VZEROUPPER
	MOVSD X0, ret+80(FP)
	RET

TEXT ·rotateVector(SB), NOSPLIT, $0-64
	VBROADCASTSD c+0(FP), Y6
	VBROADCASTSD s+8(FP), Y7
	MOVQ         x_base+16(FP), SI
	MOVQ         x_len+24(FP), CX
	MOVQ         y_base+40(FP), DI
	XORQ         AX, AX
single:
	UNLESS_LEFT(4, scalar)
	VMOVUPD      (SI)(AX*8), Y0
	VMOVUPD      (DI)(AX*8), Y1
	VMULPD       Y0, Y6, Y2
	VMULPD       Y0, Y7, Y3
	VFNMADD231PD Y1, Y7, Y2
	VFMADD231PD  Y1, Y6, Y3
	VMOVUPD      Y2, (SI)(AX*8)
	VMOVUPD      Y3, (DI)(AX*8)
	MOVQ         DX, AX
	JMP          single
scalar:
	UNLESS_LEFT(1, done)
	VMOVSD       (SI)(AX*8), X0
	VMOVSD       (DI)(AX*8), X1
	VMULSD       X0, X6, X2
	VMULSD       X0, X7, X3
	VFNMADD231SD X1, X7, X2
	VFMADD231SD  X1, X6, X3
	VMOVSD       X2, (SI)(AX*8)
	VMOVSD       X3, (DI)(AX*8)
	MOVQ         DX, AX
	JMP          scalar
done:
	VZEROUPPER
	RET

#define AXPY32(MOVE, FMA, factor, r) \
	MOVE (DI)(AX*4), r; FMA (SI)(AX*4), factor, r; MOVE r, (DI)(AX*4); MOVQ DX, AX

TEXT ·patchAxpyVector(SB), NOSPLIT, $0-56
	VBROADCASTSS alpha+0(FP), Y0
	MOVQ         rows+8(FP), BX
	MOVQ         n+16(FP), CX
	MOVQ         src+24(FP), SI
	MOVQ         srcStride+32(FP), R8
	MOVQ         dst+40(FP), DI
	MOVQ         dstStride+48(FP), R9
row:
	XORQ AX, AX
wide:
	UNLESS_LEFT(8, half)
	AXPY32(VMOVUPS, VFMADD231PS, Y0, Y1)
	JMP wide
half:
	UNLESS_LEFT(4, scalar)
	AXPY32(VMOVUPS, VFMADD231PS, X0, X1)
scalar:
	UNLESS_LEFT(1, next)
	AXPY32(VMOVSS, VFMADD231SS, X0, X1)
	JMP scalar
next:
	LEAQ (SI)(R8*4), SI
	LEAQ (DI)(R9*4), DI
	DECQ BX
	JNZ  row
	VZEROUPPER
	RET

TEXT ·widenVector(SB), NOSPLIT, $0-24
	MOVQ n+0(FP), CX
	MOVQ dst+8(FP), DI
	MOVQ x+16(FP), SI

next:
	VCVTPS2PD (SI), Y0
	VMOVUPD   Y0, (DI)
	ADDQ      $16, SI
	ADDQ      $32, DI
	SUBQ      $4, CX
	JG        next
	VZEROUPPER
	RET

TEXT ·narrowVector(SB), NOSPLIT, $0-24
	MOVQ n+0(FP), CX
	MOVQ dst+8(FP), DI
	MOVQ x+16(FP), SI

next:
	VCVTPD2PSY (SI), X0
	VMOVUPS    X0, (DI)
	ADDQ       $32, SI
	ADDQ       $16, DI
	SUBQ       $4, CX
	JG         next
	RET
