//go:build !purego

#include "textflag.h"
#include "width_avx2.h"
#include "tile.h"

TEXT ·productVector(SB), NOSPLIT, $0-64
	TILE(PRODUCT)

TEXT ·squaredDiffVector(SB), NOSPLIT, $0-64
	TILE(SQUARED_DIFF)

TEXT ·convTileVector(SB), NOSPLIT, $0-48
	CONV_TILE
