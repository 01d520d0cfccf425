package cnn

import (
	"math"

	"github.com/subtend/subtend/internal/simd"
)

// A layer is an unpadded convolution with bias, a ReLU, and 2 x 2 max pooling.
//
// The forward pass is a matrix product on whole channels. The backward pass visits
// only the pixels that won their pool and passed the ReLU, about one in eight, and
// wants the channels of a pixel side by side. So a map is kept in both layouts.
type layer struct {
	rows, cols, depth int // of its input
	size, channels    int // of its filters, and their number
	start             int // of its weights, by channel, row, column and input channel; the biases follow
	offsets           []int32
}

func newLayer(rows, cols, depth, size, channels, start int) layer {
	l := layer{rows: rows, cols: cols, depth: depth, size: size, channels: channels, start: start}
	for k := range l.fanIn() {
		l.offsets = append(l.offsets, int32(k%depth*rows*cols+k/depth/size*cols+k/depth%size))
	}
	return l
}

func (l layer) fanIn() int   { return l.size * l.size * l.depth }
func (l layer) outRows() int { return (l.rows - l.size + 1) / 2 }
func (l layer) outCols() int { return (l.cols - l.size + 1) / 2 }
func (l layer) outSize() int { return l.outRows() * l.outCols() * l.channels }
func (l layer) end() int     { return l.start + l.channels*(l.fanIn()+1) }

func (l layer) filter(weights []float32, c int) []float32 {
	return weights[l.start+c*l.fanIn():][:l.fanIn()]
}

func (l layer) biases(weights []float32) []float32 { return weights[l.end()-l.channels : l.end()] }

// pack lays the filters out as simd.ConvTile reads them.
func (l layer) pack(weights []float32) []float32 {
	const group = simd.ConvChannels
	packed := make([]float32, (l.channels+group-1)/group*group*l.fanIn())
	for c := range l.channels {
		for k, w := range l.filter(weights, c) {
			packed[(c/group*l.fanIn()+k)*group+c%group] = w
		}
	}
	return packed
}

// A featureMap is what goes into or comes out of a layer.
type featureMap struct {
	planes []float32 // by channel, row and column, with slack for a tile to overrun
	pixels []float32 // by row, column and channel
	winner []int32   // for each of pixels, the pixel of the layer's input at which its pool was won
	slope  []float32 // the loss's derivative in pixels
}

func newFeatureMap(size int) *featureMap {
	return &featureMap{make([]float32, size+simd.ConvPixels()), make([]float32, size), make([]int32, size), make([]float32, size)}
}

// stripRows is how many rows of pools are convolved at a time.
const stripRows = 4

func (l layer) stripSize() int { return 2*stripRows*l.cols + simd.ConvPixels() }

// forward treats a channel as one long row, so that a filter tap is a fixed offset.
// The outputs that wrap around the edge are computed and ignored.
func (l layer) forward(weights, packed []float32, in, out *featureMap, strip []float32) {
	const group = simd.ConvChannels
	rows, cols, stride := l.outRows(), l.outCols(), l.stripSize()
	for top := 0; top < rows; top += stripRows {
		height, origin := min(stripRows, rows-top), 2*top*l.cols
		for first := 0; first < l.channels; first += group {
			for x := 0; x < (2*height-1)*l.cols+2*cols; x += simd.ConvPixels() {
				simd.ConvTile(packed[first*l.fanIn():], l.offsets, in.planes[origin+x:], strip[x:], stride)
			}
			for c := first; c < min(first+group, l.channels); c++ {
				sums, bias := strip[(c-first)*stride:], l.biases(weights)[c]
				for y := range height {
					plane, at := out.planes[(c*rows+top+y)*cols:][:cols], (top+y)*cols*l.channels+c
					upper, lower := sums[2*y*l.cols:][:2*cols], sums[(2*y+1)*l.cols:][:2*cols]
					for x := range plane {
						// The place rides in the low bits, so the largest key says both what won and where.
						best := max(key(upper[2*x])|3, key(upper[2*x+1])|2, key(lower[2*x])|1, key(lower[2*x+1]))
						place := 2*y*l.cols + 2*x + int(^best&1) + int(^best>>1&1)*l.cols
						value := math.Float32frombits(uint32(max(0, int32(math.Float32bits(sums[place]+bias)))))
						plane[x], out.pixels[at], out.winner[at] = value, value, int32(origin+place)
						at += l.channels
					}
				}
			}
		}
	}
}

// key orders floats as integers do, which compare without branching, and leaves two low bits free.
func key(v float32) int64 {
	bits := int32(math.Float32bits(v))
	return int64(bits^(bits>>31&math.MaxInt32)) << 2
}

// backward adds the layer's gradient to grad, and sets in.slope unless the layer is the first.
func (l layer) backward(weights, grad []float32, in, out *featureMap, first bool) {
	width, stride, biases := l.size*l.depth, l.cols*l.depth, l.biases(grad)
	if !first {
		clear(in.slope)
	}
	for c := range l.channels {
		filter, inFilter := l.filter(weights, c), l.filter(grad, c)
		for at := c; at < len(out.slope); at += l.channels {
			slope, patch := out.slope[at], int(out.winner[at])*l.depth
			if out.pixels[at] == 0 || slope == 0 {
				continue
			}
			biases[c] += slope
			simd.PatchAxpy(slope, l.size, width, in.pixels[patch:], stride, inFilter, width)
			if !first {
				simd.PatchAxpy(slope, l.size, width, filter, width, in.slope[patch:], stride)
			}
		}
	}
}
