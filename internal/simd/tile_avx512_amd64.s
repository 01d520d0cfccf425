//go:build !purego

#include "textflag.h"
#include "width_avx512.h"
#include "tile.h"

TEXT ·productAVX512(SB), NOSPLIT, $0-64
	TILE(PRODUCT, 3)

TEXT ·squaredDiffAVX512(SB), NOSPLIT, $0-64
	TILE(SQUARED_DIFF, 3)

TEXT ·singleProductAVX512(SB), NOSPLIT, $0-64
	TILE(SINGLE_PRODUCT, 2)

TEXT ·singleSquaredDiffAVX512(SB), NOSPLIT, $0-64
	TILE(SINGLE_SQUARED_DIFF, 2)

TEXT ·convTileAVX512(SB), NOSPLIT, $0-48
	CONV_TILE
