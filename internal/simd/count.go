package simd

// CountSums returns the number of places i where (a[i] + b[i]) + (c[i] + d[i]) > level.
func CountSums(a, b, c, d []float32, level float32) (count int) {
	n, done := len(a), 0
	b, c, d = b[:n], c[:n], d[:n]
	if active >= vector && n >= 8 {
		done = n &^ 7
		count = countSumsVector(done, &a[0], &b[0], &c[0], &d[0], level)
	}
	for i := done; i < n; i++ {
		above := 0 // set apart from the sum, so that no branch is compiled
		if (a[i]+b[i])+(c[i]+d[i]) > level {
			above = 1
		}
		count += above
	}
	return count
}
