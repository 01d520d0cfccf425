//go:build !purego

#include "textflag.h"
#include "width_avx512.h"
#include "tile.h"

TEXT ·productAVX512(SB), NOSPLIT, $0-56
	TILE(PRODUCT)

TEXT ·squaredDiffAVX512(SB), NOSPLIT, $0-56
	TILE(SQUARED_DIFF)
