//go:build !purego

#include "textflag.h"
#include "width_avx2.h"

// A comparison that holds gives −1, so subtracting it counts.
#define COUNT_IF_ABOVE(sum, level, count) VCMPPS $1, sum, level, sum; VPSUBD sum, count, count
#define FOLD_TO_Y(whole, half)

#include "count.h"

TEXT ·countAnswersVector(SB), 0, $640-48
	COUNT_ANSWERS
