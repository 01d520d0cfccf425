// The bodies of the lane routines, for either width. An entry is one vector of W bytes.

#define RETURN VZEROUPPER; RET

#define LANE_SPREAD \
	MOVQ n+0(FP), CX; MOVQ dst+8(FP), DI; MOVQ src+16(FP), SI; \
next: \
	VBROADCASTSD (SI), V0; VMOVUPD V0, (DI); \
	ADDQ $8, SI; ADDQ $W, DI; DECQ CX; JNZ next; \
	RETURN

// Odd and even entries go to sums of their own, which change places at each step.
#define LANE_DOT \
	MOVQ n+0(FP), CX; MOVQ out+8(FP), DX; MOVQ x+16(FP), SI; MOVQ y+24(FP), DI; \
	VXORPD V0, V0, V0; VXORPD V1, V1, V1; \
next: \
	VMOVUPD (SI), V2; VFMADD132PD (DI), V0, V2; VMOVAPD V1, V0; VMOVAPD V2, V1; \
	ADDQ $W, SI; ADDQ $W, DI; DECQ CX; JNZ next; \
	VADDPD V1, V0, V0; VMOVUPD V0, (DX); \
	RETURN

#define LANE_SUBTRACT \
	MOVQ n+0(FP), CX; MOVQ alpha+8(FP), DX; MOVQ x+16(FP), SI; MOVQ y+24(FP), DI; \
	VMOVUPD (DX), V0; \
next: \
	VMOVUPD (DI), V1; VFNMADD231PD (SI), V0, V1; VMOVUPD V1, (DI); \
	ADDQ $W, SI; ADDQ $W, DI; DECQ CX; JNZ next; \
	RETURN

// V0 to V11 hold the block by columns, V12 to V14 a column of a, and V15 an entry of b.
#define CLEAR(r0, r1, r2) VXORPD r0, r0, r0; VXORPD r1, r1, r1; VXORPD r2, r2, r2
#define COLUMN(from, r0, r1, r2) \
	VMOVUPD from, V15; VFMADD231PD V12, V15, r0; VFMADD231PD V13, V15, r1; VFMADD231PD V14, V15, r2
#define PUT(r0, r1, r2) VMOVUPD r0, (DI); VMOVUPD r1, (DI)(R8*1); VMOVUPD r2, (DI)(R8*2); ADDQ $W, DI

#define LANE_TILE \
	MOVQ n+0(FP), CX; MOVQ a+8(FP), AX; MOVQ b+16(FP), SI; MOVQ c+24(FP), DI; \
	MOVQ stride+32(FP), R8; MOVQ bCol+40(FP), R9; MOVQ bStep+48(FP), R11; \
	IMULQ $W, R8; IMULQ $W, R9; IMULQ $W, R11; LEAQ (R9)(R9*2), R10; \
	CLEAR(V0, V1, V2); CLEAR(V3, V4, V5); CLEAR(V6, V7, V8); CLEAR(V9, V10, V11); \
next: \
	VMOVUPD (AX), V12; VMOVUPD (AX)(R8*1), V13; VMOVUPD (AX)(R8*2), V14; \
	COLUMN((SI), V0, V1, V2); COLUMN((SI)(R9*1), V3, V4, V5); \
	COLUMN((SI)(R9*2), V6, V7, V8); COLUMN((SI)(R10*1), V9, V10, V11); \
	ADDQ $W, AX; ADDQ R11, SI; DECQ CX; JNZ next; \
	PUT(V0, V1, V2); PUT(V3, V4, V5); PUT(V6, V7, V8); PUT(V9, V10, V11); \
	RETURN

// Two rows at a time: SI and DI point at them, BX is the first's number and AX the
// column's, both times W. Each row has its u, p, v and sum in V0 to V3, or V4 to V7.
// The column has its u, p, v and y in V8 to V11.
#define VECTORS(off, at, ru, rp, rv) \
	VMOVUPD off(R9)(at*1), ru; VMOVUPD off(R10)(at*1), rp; VMOVUPD off(R11)(at*1), rv
#define UPDATE(cell, ru, rp, sum, cu, cp, cv) \
	VMOVUPD cell, V12; VFNMADD231PD cp, ru, V12; VFNMADD231PD cu, rp, V12; \
	VMOVUPD V12, cell; VFMADD231PD V12, cv, sum

#define LANE_SWEEP \
	MOVQ n+0(FP), CX; MOVQ a+8(FP), SI; MOVQ stride+16(FP), R8; \
	MOVQ u+24(FP), R9; MOVQ p+32(FP), R10; MOVQ v+40(FP), R11; MOVQ y+48(FP), DX; \
	IMULQ $W, R8; IMULQ $W, CX; XORQ BX, BX; \
rows: \
	LEAQ (SI)(R8*1), DI; \
	VECTORS(0, BX, V0, V1, V2); VXORPD V3, V3, V3; \
	VECTORS(W, BX, V4, V5, V6); VXORPD V7, V7, V7; \
	XORQ AX, AX; TESTQ BX, BX; JZ diagonal; \
column: \
	VECTORS(0, AX, V8, V9, V10); VMOVUPD (DX)(AX*1), V11; \
	UPDATE((SI)(AX*1), V0, V1, V3, V8, V9, V10); VFMADD231PD V12, V2, V11; \
	UPDATE((DI)(AX*1), V4, V5, V7, V8, V9, V10); VFMADD231PD V12, V6, V11; \
	VMOVUPD V11, (DX)(AX*1); \
	ADDQ $W, AX; CMPQ AX, BX; JLT column; \
diagonal: \
	UPDATE((SI)(AX*1), V0, V1, V3, V0, V1, V2); \
	UPDATE((DI)(AX*1), V4, V5, V7, V0, V1, V2); VFMADD231PD V12, V6, V3; \
	UPDATE(W(DI)(AX*1), V4, V5, V7, V4, V5, V6); \
	VMOVUPD V3, (DX)(AX*1); VMOVUPD V7, W(DX)(AX*1); \
	LEAQ (SI)(R8*2), SI; ADDQ $(2*W), BX; CMPQ BX, CX; JLT rows; \
	RETURN

// V0 to V3 are the minors and V4 to V7 those before. V8 and V9 are the two t, V10 is d and V11 is e.
#define ADVANCE(factor, coupling, m, before) \
	VMULPD coupling, before, V14; VMOVAPD m, before; VFMSUB213PD V14, factor, m
#define BOTH(rt, m0, before0, m1, before1) \
	VADDPD rt, V10, V12; ADVANCE(V12, V11, m0, before0); \
	VMOVAPD V15, V12; VFMADD231PD rt, V10, V12; \
	VMULPD rt, V11, V13; VMULPD rt, V13, V13; ADVANCE(V12, V13, m1, before1)
#define EACH_STATE(DO) DO(0, V0); DO(1, V1); DO(2, V2); DO(3, V3); DO(4, V4); DO(5, V5); DO(6, V6); DO(7, V7)
#define GET_STATE(i, r) VMOVUPD (i*W)(DX), r
#define PUT_STATE(i, r) VMOVUPD r, (i*W)(DX)

#define LANE_MINORS \
	MOVQ n+0(FP), CX; MOVQ d+8(FP), SI; MOVQ e+16(FP), DI; MOVQ t+24(FP), AX; MOVQ state+32(FP), DX; \
	VBROADCASTSD (AX), V8; VBROADCASTSD 8(AX), V9; \
	MOVQ $0x3ff0000000000000, AX; VMOVQ AX, X15; VBROADCASTSD X15, V15; \
	EACH_STATE(GET_STATE); \
next: \
	VMOVUPD (SI), V10; VMOVUPD (DI), V11; \
	BOTH(V8, V0, V4, V1, V5); BOTH(V9, V2, V6, V3, V7); \
	ADDQ $W, SI; ADDQ $W, DI; DECQ CX; JNZ next; \
	EACH_STATE(PUT_STATE); \
	RETURN
