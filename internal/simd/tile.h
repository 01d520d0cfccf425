// The body of a tile routine, for either width and either precision. V0 to V11 hold six rows of two
// vectors, V12 and V13 one row of b, and V14 one entry of a in every lane.

#define PRODUCT(entry, left, right) \
	VBROADCASTSD entry, V14; VFMADD231PD V12, V14, left; VFMADD231PD V13, V14, right

#define SINGLE_PRODUCT(entry, left, right) \
	VBROADCASTSS entry, V14; VFMADD231PS V12, V14, left; VFMADD231PS V13, V14, right

#define SQUARED_DIFF(entry, left, right) \
	VBROADCASTSD entry, V14; \
	VSUBPD V12, V14, V15; VFMADD231PD V15, V15, left; \
	VSUBPD V13, V14, V14; VFMADD231PD V14, V14, right

#define SINGLE_SQUARED_DIFF(entry, left, right) \
	VBROADCASTSS entry, V14; \
	VSUBPS V12, V14, V15; VFMADD231PS V15, V15, left; \
	VSUBPS V13, V14, V14; VFMADD231PS V14, V14, right

#define LOAD(left, right) VMOVUPD (DX), left; VMOVUPD W(DX), right; ADDQ R10, DX
#define STORE(left, right) VMOVUPD left, (DI); VMOVUPD right, W(DI); ADDQ R10, DI

// An entry takes 2^shift bytes.
#define TILE(TERM, shift) \
	MOVQ depth+0(FP), CX; \
	MOVQ a+8(FP), AX; \
	MOVQ aRow+16(FP), R8; \
	MOVQ aStep+24(FP), R9; \
	MOVQ b+32(FP), SI; \
	MOVQ c+40(FP), DI; \
	MOVQ bRow+48(FP), R11; \
	MOVQ cRow+56(FP), R10; \
	SHLQ $shift, R11; SHLQ $shift, R8; SHLQ $shift, R9; SHLQ $shift, R10; \
	LEAQ (AX)(R8*2), BX; ADDQ R8, BX; \
	MOVQ DI, DX; \
	LOAD(V0, V1); LOAD(V2, V3); LOAD(V4, V5); LOAD(V6, V7); LOAD(V8, V9); LOAD(V10, V11); \
step: \
	VMOVUPD (SI), V12; VMOVUPD W(SI), V13; \
	TERM((AX), V0, V1); TERM((AX)(R8*1), V2, V3); TERM((AX)(R8*2), V4, V5); \
	TERM((BX), V6, V7); TERM((BX)(R8*1), V8, V9); TERM((BX)(R8*2), V10, V11); \
	ADDQ R9, AX; ADDQ R9, BX; ADDQ R11, SI; \
	DECQ CX; \
	JNZ  step; \
	STORE(V0, V1); STORE(V2, V3); STORE(V4, V5); STORE(V6, V7); STORE(V8, V9); STORE(V10, V11); \
	VZEROUPPER; \
	RET

// The body of ConvTile. V0 to V11 hold four channels of three vectors of float32,
// V12 to V14 one run of the image, and V15 one weight in every lane.
#define CLEAR(r0, r1, r2) VXORPS r0, r0, r0; VXORPS r1, r1, r1; VXORPS r2, r2, r2
#define CHANNEL(off, r0, r1, r2) \
	VBROADCASTSS off(AX), V15; VFMADD231PS V12, V15, r0; VFMADD231PS V13, V15, r1; VFMADD231PS V14, V15, r2
#define PUT(r0, r1, r2) VMOVUPS r0, (DI); VMOVUPS r1, W(DI); VMOVUPS r2, (2*W)(DI); LEAQ (DI)(R8*4), DI

#define CONV_TILE \
	MOVQ n+0(FP), CX; MOVQ weights+8(FP), AX; MOVQ offsets+16(FP), BX; \
	MOVQ image+24(FP), SI; MOVQ out+32(FP), DI; MOVQ stride+40(FP), R8; \
	CLEAR(V0, V1, V2); CLEAR(V3, V4, V5); CLEAR(V6, V7, V8); CLEAR(V9, V10, V11); \
step: \
	MOVL (BX), DX; \
	VMOVUPS (SI)(DX*4), V12; VMOVUPS W(SI)(DX*4), V13; VMOVUPS (2*W)(SI)(DX*4), V14; \
	CHANNEL(0, V0, V1, V2); CHANNEL(4, V3, V4, V5); CHANNEL(8, V6, V7, V8); CHANNEL(12, V9, V10, V11); \
	ADDQ $16, AX; ADDQ $4, BX; DECQ CX; JNZ step; \
	PUT(V0, V1, V2); PUT(V3, V4, V5); PUT(V6, V7, V8); PUT(V9, V10, V11); \
	VZEROUPPER; \
	RET
