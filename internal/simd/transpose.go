package simd

// Transpose sets dst[j*rows+i] = src[i*cols+j].
func Transpose(dst, src []float64, rows, cols int) {
	const block = 8 // a cache line of doubles
	dst, src = dst[:rows*cols], src[:rows*cols]
	for top := 0; top < rows; top += block {
		height, done := min(block, rows-top), 0
		if active >= avx2 && height == block && cols >= 4 {
			done = cols &^ 3
			transposeAVX2(done, &dst[top], &src[top*cols], rows, cols)
		}
		for j := done; j < cols; j++ {
			to, from := dst[j*rows+top:][:height], src[top*cols+j:]
			for i := range to {
				to[i] = from[i*cols]
			}
		}
	}
}
