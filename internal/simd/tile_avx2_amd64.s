//go:build !purego

#include "textflag.h"
#include "width_avx2.h"
#include "tile.h"

TEXT ·productVector(SB), NOSPLIT, $0-64
	TILE(PRODUCT, 3)

TEXT ·squaredDiffVector(SB), NOSPLIT, $0-64
	TILE(SQUARED_DIFF, 3)

TEXT ·singleProductVector(SB), NOSPLIT, $0-64
	TILE(SINGLE_PRODUCT, 2)

TEXT ·singleSquaredDiffVector(SB), NOSPLIT, $0-64
	TILE(SINGLE_SQUARED_DIFF, 2)

TEXT ·convTileVector(SB), NOSPLIT, $0-48
	CONV_TILE
