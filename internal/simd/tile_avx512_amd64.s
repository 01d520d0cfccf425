//go:build !purego

#include "textflag.h"
#include "width_avx512.h"
#include "tile.h"

TEXT ·productAVX512(SB), NOSPLIT, $0-64
	TILE(PRODUCT)

TEXT ·squaredDiffAVX512(SB), NOSPLIT, $0-64
	TILE(SQUARED_DIFF)

TEXT ·convTileAVX512(SB), NOSPLIT, $0-48
	CONV_TILE
