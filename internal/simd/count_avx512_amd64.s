//go:build !purego

#include "textflag.h"
#include "width_avx512.h"

// Z16 holds −1 in every lane.
#define COUNT_IF_ABOVE(sum, level, count) VCMPPS $1, sum, level, K1; VPSUBD Z16, count, K1, count
#define FOLD_TO_Y(whole, half) VEXTRACTI64X4 $1, whole, Y1; VPADDD Y1, half, half

#include "count.h"

TEXT ·countAnswersAVX512(SB), 0, $640-48
	VPTERNLOGD $0xff, Z16, Z16, Z16
	COUNT_ANSWERS
