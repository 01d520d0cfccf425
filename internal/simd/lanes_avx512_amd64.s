//go:build !purego

#include "textflag.h"
#include "width_avx512.h"
#include "lanes.h"

TEXT ·laneSpreadAVX512(SB), NOSPLIT, $0-24
	LANE_SPREAD

TEXT ·laneDotAVX512(SB), NOSPLIT, $0-32
	LANE_DOT

TEXT ·laneSubtractAVX512(SB), NOSPLIT, $0-32
	LANE_SUBTRACT

TEXT ·laneTileAVX512(SB), NOSPLIT, $0-56
	LANE_TILE

TEXT ·laneSweepAVX512(SB), NOSPLIT, $0-56
	LANE_SWEEP

TEXT ·laneMinorsAVX512(SB), NOSPLIT, $0-40
	LANE_MINORS
