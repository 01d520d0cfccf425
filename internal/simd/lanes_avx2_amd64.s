//go:build !purego

#include "textflag.h"
#include "width_avx2.h"
#include "lanes.h"

TEXT ·laneSpreadAVX2(SB), NOSPLIT, $0-24
	LANE_SPREAD

TEXT ·laneDotAVX2(SB), NOSPLIT, $0-32
	LANE_DOT

TEXT ·laneSubtractAVX2(SB), NOSPLIT, $0-32
	LANE_SUBTRACT

TEXT ·laneTileAVX2(SB), NOSPLIT, $0-56
	LANE_TILE

TEXT ·laneSweepAVX2(SB), NOSPLIT, $0-56
	LANE_SWEEP

TEXT ·laneMinorsAVX2(SB), NOSPLIT, $0-40
	LANE_MINORS
