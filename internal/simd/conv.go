package simd

// The routines in this file are the single-precision products of the convolutional networks.

// ConvChannels is the number of output channels that ConvTile computes.
const ConvChannels = 4

// ConvPixels is the number of pixels that it computes.
func ConvPixels() int { return 3 * TileCols[float64]() }

// ConvTile multiplies a matrix of weights by one whose rows are shifted runs of an
// image, which is a convolution. offsets must ascend, or at least end with the largest.
//
//	out[c*stride + x] = Σ_k weights[k*ConvChannels + c] image[offsets[k] + x],   x < ConvPixels
func ConvTile(weights []float32, offsets []int32, image, out []float32, stride int) {
	n, pixels := len(offsets), ConvPixels()
	_, _, _ = weights[n*ConvChannels-1], image[int(offsets[n-1])+pixels-1], out[(ConvChannels-1)*stride+pixels-1]
	switch active {
	case avx512:
		convTileAVX512(n, &weights[0], &offsets[0], &image[0], &out[0], stride)
	case vector:
		convTileVector(n, &weights[0], &offsets[0], &image[0], &out[0], stride)
	default:
		for x := 0; x < pixels; x += 2 {
			var a0, a1, a2, a3, b0, b1, b2, b3 float32
			for k, offset := range offsets {
				w, p := (*[ConvChannels]float32)(weights[k*ConvChannels:]), (*[2]float32)(image[int(offset)+x:])
				a0, a1, a2, a3 = a0+w[0]*p[0], a1+w[1]*p[0], a2+w[2]*p[0], a3+w[3]*p[0]
				b0, b1, b2, b3 = b0+w[0]*p[1], b1+w[1]*p[1], b2+w[2]*p[1], b3+w[3]*p[1]
			}
			out[x], out[stride+x], out[2*stride+x], out[3*stride+x] = a0, a1, a2, a3
			out[x+1], out[stride+x+1], out[2*stride+x+1], out[3*stride+x+1] = b0, b1, b2, b3
		}
	}
}

// PatchAxpy does dst += alpha src on a patch of rows x n values. Both are at least 1.
func PatchAxpy(alpha float32, rows, n int, src []float32, srcStride int, dst []float32, dstStride int) {
	_, _ = src[(rows-1)*srcStride+n-1], dst[(rows-1)*dstStride+n-1]
	if active >= vector {
		patchAxpyVector(alpha, rows, n, &src[0], srcStride, &dst[0], dstStride)
		return
	}
	for r := range rows {
		to := dst[r*dstStride:][:n]
		for i, v := range src[r*srcStride:][:n] {
			to[i] += alpha * v
		}
	}
}
