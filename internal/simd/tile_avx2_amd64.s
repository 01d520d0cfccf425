//go:build !purego

#include "textflag.h"
#include "width_avx2.h"
#include "tile.h"

TEXT ·productAVX2(SB), NOSPLIT, $0-64
	TILE(PRODUCT)

TEXT ·squaredDiffAVX2(SB), NOSPLIT, $0-64
	TILE(SQUARED_DIFF)

TEXT ·convTileAVX2(SB), NOSPLIT, $0-48
	CONV_TILE
