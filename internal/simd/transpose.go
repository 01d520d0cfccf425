package simd

// Transpose sets dst[j*dstRow+i] = src[i*srcRow+j], for i under rows and j under cols.
func Transpose[F Float](dst, src []F, rows, cols, dstRow, srcRow int) {
	const block = 8 // a cache line of doubles
	if rows == 0 || cols == 0 {
		return
	}
	dst, src = dst[:(cols-1)*dstRow+rows], src[:(rows-1)*srcRow+cols]
	for top := 0; top < rows; top += block {
		height, done := min(block, rows-top), 0
		if active >= vector && height == block && cols >= 4 {
			done = cols &^ 3
			to, from := dst[top:], src[top*srcRow:]
			if isSingle[F]() {
				singleTransposeVector(done, first[float32](to), first[float32](from), dstRow, srcRow)
			} else {
				transposeVector(done, first[float64](to), first[float64](from), dstRow, srcRow)
			}
		}
		for j := done; j < cols; j++ {
			to, from := dst[j*dstRow+top:][:height], src[top*srcRow+j:]
			for i := range to {
				to[i] = from[i*srcRow]
			}
		}
	}
}
