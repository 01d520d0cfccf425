//go:build !purego

#include "textflag.h"

// SI walks a, and DI walks the four strings, which lie R8 bytes apart (R9 = 3 R8).
// Registers 0 to 3 hold their counts, a part in each lane.
#define START \
	MOVQ n+0(FP), CX; MOVQ a+8(FP), SI; MOVQ b+16(FP), DI; \
	MOVQ stride+24(FP), R8; MOVQ counts+32(FP), DX; \
	SHLQ $3, R8; LEAQ (R8)(R8*2), R9; \
	VPXOR Y0, Y0, Y0; VPXOR Y1, Y1, Y1; VPXOR Y2, Y2, Y2; VPXOR Y3, Y3, Y3

#define TOTAL(wide, low, off) \
	VEXTRACTI128 $1, wide, X4; VPADDQ X4, low, low; \
	VPSRLDQ $8, low, X4; VPADDQ X4, low, low; VMOVQ low, off(DX)

#define FINISH TOTAL(Y0, X0, 0); TOTAL(Y1, X1, 8); TOTAL(Y2, X2, 16); TOTAL(Y3, X3, 24); VZEROUPPER; RET

// The number of set bits in each value of a nibble.
DATA nibbles<>+0(SB)/8, $0x0302020102010100
DATA nibbles<>+8(SB)/8, $0x0403030203020201
DATA nibbles<>+16(SB)/8, $0x0f0f0f0f0f0f0f0f
GLOBL nibbles<>(SB), RODATA|NOPTR, $24

// AVX2 has no population count, so look up each nibble and add the bytes.
#define LOOK_UP(words, sum) \
	VPXOR words, Y4, Y5; VPSRLW $4, Y5, Y6; \
	VPAND Y8, Y5, Y5; VPAND Y8, Y6, Y6; \
	VPSHUFB Y5, Y7, Y5; VPSHUFB Y6, Y7, Y6; \
	VPADDB Y6, Y5, Y5; VPSADBW Y9, Y5, Y5; VPADDQ Y5, sum, sum

TEXT ·hammingVector(SB), NOSPLIT, $0-40
	START
	VBROADCASTI128 nibbles<>+0(SB), Y7
	VPBROADCASTQ   nibbles<>+16(SB), Y8
	VPXOR          Y9, Y9, Y9
step:
	VMOVDQU (SI), Y4
	LOOK_UP((DI), Y0); LOOK_UP((DI)(R8*1), Y1); LOOK_UP((DI)(R8*2), Y2); LOOK_UP((DI)(R9*1), Y3)
	ADDQ $32, SI
	ADDQ $32, DI
	SUBQ $4, CX
	JG   step
	FINISH

#define COUNT(words, sum) VPXORQ words, Z4, Z5; VPOPCNTQ Z5, Z5; VPADDQ Z5, sum, sum
#define HALVE(wide, low) VEXTRACTI64X4 $1, wide, Y4; VPADDQ Y4, low, low

TEXT ·hammingAVX512(SB), NOSPLIT, $0-40
	START
step:
	VMOVDQU64 (SI), Z4
	COUNT((DI), Z0); COUNT((DI)(R8*1), Z1); COUNT((DI)(R8*2), Z2); COUNT((DI)(R9*1), Z3)
	ADDQ $64, SI
	ADDQ $64, DI
	SUBQ $8, CX
	JG   step
	HALVE(Z0, Y0); HALVE(Z1, Y1); HALVE(Z2, Y2); HALVE(Z3, Y3)
	FINISH
