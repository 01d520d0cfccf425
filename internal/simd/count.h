// The body of CountAnswers, for either width. Each step reads the nine taps once, and puts them in a frame at DI,
// 64 bytes apart, from which the patterns pick theirs. V0 is the rest, V3 to V8 are the counts,
// V9 to V14 the levels, and V15 a third. The including file defines COUNT_IF_ABOVE and FOLD_TO_Y.

#define TAP(k, from) VMOVUPS from, V1; VMOVAPS V1, (k*64)(DI); VSUBPS V1, V0, V0

#define FILTER(k, level, count) \
	MOVQ (k*24)(BX), R10; MOVQ (k*24+8)(BX), R11; MOVQ (k*24+16)(BX), R12; \
	SHLQ $6, R10; SHLQ $6, R11; SHLQ $6, R12; \
	VMOVAPS (DI)(R10*1), V1; VADDPS (DI)(R11*1), V1, V1; VADDPS (DI)(R12*1), V0, V2; VADDPS V2, V1, V1; \
	COUNT_IF_ABOVE(V1, level, count)

#define EACH_FILTER(DO) DO(0, V9, V3); DO(1, V10, V4); DO(2, V11, V5); DO(3, V12, V6); DO(4, V13, V7); DO(5, V14, V8)
#define START(k, level, count) VBROADCASTSS (144+k*4)(BX), level; VXORPS count, count, count

#define COUNT_ANSWERS \
	MOVQ n+0(FP), CX; MOVQ x+8(FP), SI; MOVQ dilation+16(FP), R8; MOVQ group+24(FP), BX; MOVQ starts+32(FP), DX; \
	SHLQ $2, R8; LEAQ (R8)(R8*2), R9; \
	LEAQ 63(SP), DI; ANDQ $~63, DI; \
	MOVL $0x3eaaaaab, AX; VMOVD AX, X1; VBROADCASTSS X1, V15; \
	EACH_FILTER(START); \
next: \
	MOVQ $16, AX; CMPQ CX, AX; CMOVQLT CX, AX; NEGQ AX; VMOVUPS 64(DX)(AX*4), V0; \
	TAP(0, (SI)); TAP(1, (SI)(R8*1)); TAP(2, (SI)(R8*2)); LEAQ (SI)(R9*1), AX; \
	TAP(3, (AX)); TAP(4, (AX)(R8*1)); TAP(5, (AX)(R8*2)); ADDQ R9, AX; \
	TAP(6, (AX)); TAP(7, (AX)(R8*1)); TAP(8, (AX)(R8*2)); \
	VMULPS V15, V0, V0; \
	EACH_FILTER(FILTER); \
	ADDQ $W, SI; SUBQ $(W/4), CX; JG next; \
	FOLD_TO_Y(V3, Y3); FOLD_TO_Y(V4, Y4); FOLD_TO_Y(V5, Y5); FOLD_TO_Y(V6, Y6); FOLD_TO_Y(V7, Y7); FOLD_TO_Y(V8, Y8); \
	VPHADDD Y4, Y3, Y3; VPHADDD Y6, Y5, Y5; VPHADDD Y5, Y3, Y3; \
	VPXOR Y1, Y1, Y1; VPHADDD Y8, Y7, Y7; VPHADDD Y1, Y7, Y7; \
	VPERM2I128 $0x20, Y7, Y3, Y1; VPERM2I128 $0x31, Y7, Y3, Y2; VPADDD Y2, Y1, Y1; \
	MOVQ counts+40(FP), AX; VMOVDQU Y1, (AX); \
	VZEROUPPER; \
	RET
