package cnn

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/subtend/subtend/geom"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// plainLoss is the network as its definition reads, in double precision.
func plainLoss(n *Network, w, pixels []float64, label int) float64 {
	for _, l := range n.layers {
		out := make([]float64, l.outSize())
		for at := range out {
			c, y, x := at%l.channels, at/l.channels/l.outCols(), at/l.channels%l.outCols()
			for corner := range 4 {
				sum := w[l.end()-l.channels+c]
				for k := range l.fanIn() {
					row, col := 2*y+corner/2+k/l.depth/l.size, 2*x+corner%2+k/l.depth%l.size
					sum += w[l.start+c*l.fanIn()+k] * pixels[(row*l.cols+col)*l.depth+k%l.depth]
				}
				out[at] = max(out[at], sum)
			}
		}
		pixels = out
	}
	logits := make([]float64, n.classes)
	for class := range logits {
		logits[class] = w[len(w)-n.classes+class]
		for i, v := range pixels {
			logits[class] += w[n.layers[2].end()+class*len(pixels)+i] * v
		}
	}
	right := logits[label]
	return learn.Softmax(logits) - right
}

func TestGradientsMatchCentralDifferences(t *testing.T) {
	for _, d := range []Design{CNN1(), CNN2()} {
		rng, side := Rand(2), d.SmallestSide()
		n := Must(New(d, geom.Window{side + 8, side + 3}, 1, 3, nil))
		n.randomise(rng)
		for _, l := range n.layers {
			l.biases(n.weights)[0] = 0.5
		}
		picture, grad := Noise(rng, side+8, side+3).Array(), make([]float32, len(n.weights))
		Within(t, "loss", n.gradient(Must(geom.NewVector(picture)), 1, grad), plainLoss(n, n.Weights(), picture.Re, 1), 1e-5)

		// One random direction in each layer's filters, and one in its biases.
		var cuts []int
		for _, l := range n.layers {
			cuts = append(cuts, l.start, l.end()-l.channels)
		}
		cuts = append(cuts, n.layers[2].end(), len(grad)-3, len(grad))
		for part := range len(cuts) - 1 {
			up, down, want := n.Weights(), n.Weights(), 0.0
			for i := cuts[part]; i < cuts[part+1]; i++ {
				step := 1e-8 * rng.NormFloat64()
				up[i], down[i], want = up[i]+step, down[i]-step, want+2*step*float64(grad[i])
			}
			Within(t, fmt.Sprint("part ", part), (plainLoss(n, up, picture.Re, 1)-plainLoss(n, down, picture.Re, 1))/want, 1, 1e-3)
		}
	}
}

func TestSizesAreThoseOfThePapersCode(t *testing.T) {
	for d, want := range map[Design][2]float64{CNN1(): {61, 743e3}, CNN2(): {36, 50e3}} {
		Within(t, "smallest side", float64(d.SmallestSide()), want[0], 0)
		Within(t, "weights", float64(len(Must(New(d, geom.Window{800, 540}, 1, 4, nil)).weights)), want[1], 1000)
	}
}

// bars returns speckled pictures of a bar, lying (class 0) or upright (1).
func bars(rng *rand.Rand, count, rows, cols int) (pictures []*geom.Vector, labels learn.Labels) {
	labels.Classes = 2
	for i := range count {
		m, at := nd.NewMatrix(rows, cols), 8+rng.IntN(20)
		for k := range m.Data {
			if across := [2]int{k / cols, k % cols}[i%2]; math.Abs(float64(across-at)) < 3 || rng.IntN(20) == 0 {
				m.Data[k] = 1
			}
		}
		pictures, labels.Of = append(pictures, Must(geom.NewVector(m.Array()))), append(labels.Of, i%2)
	}
	return pictures, labels
}

func ExampleTrainer() {
	pictures, labels := bars(Rand(1), 68, 40, 40)
	labels.Of = labels.Of[:64]
	network, losses, _ := Trainer{Design: CNN2(), Epochs: 40}.Fit(context.Background(), pictures[:64], labels)
	fmt.Println("the loss fell:", losses[39] < losses[0]/2)
	for _, unseen := range pictures[64:] {
		scores, _ := network.Scores(unseen)
		fmt.Print(learn.Best(scores))
	}
	// Output:
	// the loss fell: true
	// 0101
}

func BenchmarkBatchOf16(b *testing.B) {
	pictures, labels := bars(Rand(1), 16, 400, 270)
	for name, d := range map[string]Design{"cnn1": CNN1(), "cnn2": CNN2()} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, _, err := (Trainer{Design: d, Epochs: 1}).Fit(b.Context(), pictures, labels); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
