package simd

// LeastCurvature stands in for a curvature that is not positive.
const LeastCurvature = 1e-12

// Gains scores each partner for a step of the SVM's solver. With rise = max(0, top − (pull[t] + barred[t])),
//
//	out[t] = rise² / max(LeastCurvature, own + diag[t] − 2 row[t])
//
// It returns the largest out[t], and the largest rise.
func Gains(top, own float64, pull, barred, diag, row, out []float64) (best, gap float64) {
	n, done := len(pull), 0
	barred, diag, row, out = barred[:n], diag[:n], row[:n], out[:n]
	if active >= vector && n >= 4 {
		done = n &^ 3
		peaks := [8]float64{top, own, LeastCurvature}
		gainsVector(done, &pull[0], &barred[0], &diag[0], &row[0], &out[0], &peaks)
		best, gap = max(peaks[0], peaks[1], peaks[2], peaks[3]), max(peaks[4], peaks[5], peaks[6], peaks[7])
	}
	for t := done; t < n; t++ {
		out[t] = 0
		if rise := top - (pull[t] + barred[t]); rise > 0 {
			if out[t] = rise * rise / max(LeastCurvature, own+diag[t]-2*row[t]); out[t] > best {
				best = out[t]
			}
			if rise > gap {
				gap = rise
			}
		}
	}
	return best, gap
}
