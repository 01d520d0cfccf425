// Package cnn has the two convolutional networks that Mason, Mhaskar and Guo (2022)
// compare with, as their code builds them: three layers of convolution, ReLU and
// max pooling, and one dense layer.
package cnn

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// A Design gives each layer's number of channels, and the side of its square filters.
type Design struct{ Channels, Filters [3]int }

// CNN1 is the paper's larger network.
func CNN1() Design { return Design{[3]int{8, 16, 32}, [3]int{20, 10, 5}} }

// CNN2 is its smaller one.
func CNN2() Design { return Design{[3]int{5, 4, 2}, [3]int{5, 5, 5}} }

// SmallestSide is the least height and width of a picture that leaves an output.
func (d Design) SmallestSide() int {
	side := 1
	for _, size := range slices.Backward(d.Filters[:]) {
		side = 2*side + size - 1
	}
	return side
}

// A Network is a trained Design. Any number of goroutines may use it.
type Network struct {
	window  geom.Window
	gain    float64
	classes int
	layers  [3]layer
	weights []float32 // each layer's, then the dense layer's by class, then its biases
	packed  [3][]float32
	passes  sync.Pool
}

// New returns a network for pictures that are padded or cropped to the window and
// multiplied by gain. weights are those of Weights, or nil for zeros.
func New(d Design, window geom.Window, gain float64, classes int, weights []float64) (*Network, error) {
	if len(window) != 2 || slices.Min(slices.Concat(d.Channels[:], d.Filters[:])) < 1 || classes < 1 || slices.Min(window) < d.SmallestSide() {
		return nil, fmt.Errorf("the network takes matrices of at least %d x %[1]d, not %s", d.SmallestSide(), nd.ShapeText(window))
	}
	n := &Network{window: window, gain: gain, classes: classes}
	rows, cols, depth, start := window[0], window[1], 1, 0
	for i := range n.layers {
		if _, err := nd.Count(rows, cols, max(depth, d.Channels[i], classes)); err != nil {
			return nil, fmt.Errorf("%w; resize the samples", err)
		}
		l := newLayer(rows, cols, depth, d.Filters[i], d.Channels[i], start)
		n.layers[i], rows, cols, depth, start = l, l.outRows(), l.outCols(), l.channels, l.end()
	}
	count := start + classes*(n.layers[2].outSize()+1)
	if weights != nil && len(weights) != count {
		return nil, fmt.Errorf("the network has %d weights, not %d", count, len(weights))
	}
	n.weights = make([]float32, count)
	for i, w := range weights {
		n.weights[i] = float32(w)
	}
	n.repack()
	return n, nil
}

// Window returns the size that pictures are padded or cropped to.
func (n *Network) Window() geom.Window { return slices.Clone(n.window) }

// Gain returns the factor on the pictures.
func (n *Network) Gain() float64 { return n.gain }

// Weights returns a copy of every weight and bias.
func (n *Network) Weights() []float64 {
	weights := make([]float64, len(n.weights))
	for i, w := range n.weights {
		weights[i] = float64(w)
	}
	return weights
}

func (n *Network) repack() {
	for i, l := range n.layers {
		n.packed[i] = l.pack(n.weights)
	}
}

// dense returns one class's weights in the last layer.
func (n *Network) dense(weights []float32, class int) []float32 {
	last := n.layers[2]
	return weights[last.end()+class*last.outSize():][:last.outSize()]
}

func (n *Network) denseBiases(weights []float32) []float32 { return weights[len(weights)-n.classes:] }

// A pass is the scratch space of one picture's way through the network.
type pass struct {
	maps  [4]*featureMap
	strip []float32
}

func (n *Network) newPass() *pass {
	if p, ok := n.passes.Get().(*pass); ok {
		return p
	}
	input := make([]float32, n.window.Size()+simd.ConvPixels()) // with one channel, the two layouts are one
	p := &pass{strip: make([]float32, simd.ConvChannels*n.layers[0].stripSize())}
	p.maps[0] = &featureMap{planes: input, pixels: input}
	for i, l := range n.layers {
		p.maps[i+1] = newFeatureMap(l.outSize())
	}
	return p
}

// forward returns the logits.
func (n *Network) forward(p *pass, picture *geom.Vector) []float64 {
	n.window.FillSingle(p.maps[0].planes, picture, n.gain)
	for i, l := range n.layers {
		l.forward(n.weights, n.packed[i], p.maps[i], p.maps[i+1], p.strip)
	}
	logits := make([]float64, n.classes)
	for class := range logits {
		sum := float64(n.denseBiases(n.weights)[class])
		for i, w := range n.dense(n.weights, class) {
			sum += float64(w * p.maps[3].pixels[i])
		}
		logits[class] = sum
	}
	return logits
}

// gradient returns one picture's cross-entropy, and adds its gradient to grad.
func (n *Network) gradient(picture *geom.Vector, label int, grad []float32) (loss float64) {
	p := n.newPass()
	defer n.passes.Put(p)
	errs := n.forward(p, picture)
	loss = -errs[label]
	loss += learn.Softmax(errs)
	errs[label]--

	top := p.maps[3]
	clear(top.slope)
	for class, e := range errs {
		if math.Abs(e) < 1e-20 { // no use, and its products would be subnormal and slow
			continue
		}
		n.denseBiases(grad)[class] += float32(e)
		simd.PatchAxpy(float32(e), 1, len(top.pixels), top.pixels, 0, n.dense(grad, class), 0)
		simd.PatchAxpy(float32(e), 1, len(top.pixels), n.dense(n.weights, class), 0, top.slope, 0)
	}
	for i, l := range slices.Backward(n.layers[:]) {
		l.backward(n.weights, grad, p.maps[i], p.maps[i+1], i == 0)
	}
	return loss
}

// Scores returns each class's probability.
func (n *Network) Scores(picture *geom.Vector) ([]float64, error) {
	if len(picture.Shape()) != 2 {
		return nil, errors.New("the network takes matrices")
	}
	p := n.newPass()
	defer n.passes.Put(p)
	scores := n.forward(p, picture)
	if math.IsNaN(learn.Softmax(scores)) {
		return nil, errors.New("its values overflow the network")
	}
	return scores, nil
}
