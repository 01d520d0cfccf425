//go:build !purego

#include "textflag.h"
#include "width_avx2.h"
#include "lanes.h"

TEXT ·laneSpreadVector(SB), NOSPLIT, $0-24
	LANE_SPREAD

TEXT ·laneDotVector(SB), NOSPLIT, $0-32
	LANE_DOT

TEXT ·laneSubtractVector(SB), NOSPLIT, $0-32
	LANE_SUBTRACT

TEXT ·laneTileVector(SB), NOSPLIT, $0-56
	LANE_TILE

TEXT ·laneSweepVector(SB), NOSPLIT, $0-56
	LANE_SWEEP

TEXT ·laneMinorsVector(SB), NOSPLIT, $0-40
	LANE_MINORS
