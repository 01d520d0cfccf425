package main

import (
	"math"
	"math/rand/v2"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/examples/internal/paper"
	"github.com/subtend/subtend/nd"
)

// An experiment is what the paper does with one set.
type experiment struct {
	name     string // of its part, and of its flag
	source   paper.Source
	pictures string // the stages that prepare a sample
	matrix   string // and those that make it an SPD matrix
	split    string
	repeats  int
	inTenths bool // the paper's own set is dealt into ten, and each tenth is split by itself

	figures figureNumbers
	// The orders to reduce to: those whose accuracy is found, without -full and with it, and those whose loss is drawn.
	orders, fullOrders, lossOrders []int
}

type figureNumbers struct{ samples, accuracy, loss int }

// covariance has the correction that the paper gives for ETH-80: the trace over 1e5 is added to the diagonal.
const covariance = "cov(ridge=1e-5)"

// experiments lists sections 6.2 to 6.5.
func experiments() []*experiment {
	return []*experiment{
		{
			name: "motion",
			source: paper.Source{
				Name: "Motion", StandIn: "hdm05",
				Options:  data.Options{Axes: []nd.Role{nd.Time, nd.Channel}},
				Simulate: func() (*data.Set, error) { return paper.Simulate(simulatedTakes, swayingJoints) },
			},
			pictures: "arrange", matrix: covariance,
			split: "holdout:0.6", repeats: 1, // 2:3
			figures:    figureNumbers{2, 3, 4},
			orders:     []int{33, 13},
			fullOrders: []int{63, 58, 53, 48, 43, 38, 33, 13},
			lossOrders: []int{63, 53, 43, 33},
		},
		{
			name: "traffic",
			source: paper.Source{
				Name: "Traffic", Options: paper.Videos, Simulate: simulatedVideos,
				StandIn: "avletters", Picked: "the letters A to C of avletters", Pick: threeLetters,
			},
			pictures: "resize(rows=125, cols=125)", matrix: "hog(rows=3, cols=3) | " + covariance,
			split: "holdout:0.25", repeats: 1, // 190:64
			figures:    figureNumbers{5, 6, 7},
			orders:     []int{30, 15},
			fullOrders: []int{45, 40, 35, 30, 25, 20, 15},
			lossOrders: []int{45, 40, 35, 30},
		},
		faces("bbt", "BBT", figureNumbers{8, 10, 12}, "A", "B"),
		faces("pb", "PB", figureNumbers{9, 11, 13}, "C", "D"),
		{
			name:     "eth80",
			source:   paper.Source{Name: "ETH-80", StandIn: "eth80", Options: paper.Videos, Simulate: simulatedVideos},
			pictures: "resize(rows=43, cols=43)", matrix: "cov2d",
			split: "holdout:0.5", repeats: 5, // it has only 80 samples, so one split says little
			figures:    figureNumbers{14, 15, 16},
			orders:     []int{33, 23, 13},
			fullOrders: []int{38, 33, 28, 23, 18, 13},
			lossOrders: []int{38, 33, 28, 23},
		},
	}
}

// faces is an experiment in telling people apart. Its stand-in is the mouths of ten people, as they say two letters.
func faces(name, title string, figures figureNumbers, first, second string) *experiment {
	bySpeaker := func(all []data.Sample) []data.Sample {
		samples := paper.Labelled(all, first, second)
		for i := range samples {
			samples[i].Label = samples[i].Columns[data.Subject]
			samples[i].Columns = nil
		}
		return samples
	}
	return &experiment{
		name: name,
		source: paper.Source{
			Name: title, Options: paper.Videos, Simulate: simulatedVideos,
			StandIn: "avletters", Picked: "the speakers of avletters' " + first + " and " + second, Pick: bySpeaker,
		},
		pictures: "resize(rows=60, cols=48) | equalize", matrix: "cloud | pca(dim=100) | " + covariance,
		split: "holdout:0.5", repeats: 1, inTenths: true,
		figures:    figures,
		orders:     []int{60, 20},
		fullOrders: []int{90, 80, 70, 60, 50, 40, 30, 20},
		lossOrders: []int{90, 80, 70, 60},
	}
}

func threeLetters(all []data.Sample) []data.Sample { return paper.Labelled(all, "A", "B", "C") }

// simulatedTakes leaves more than 100 frames to train on, which the faces' principal components need.
const simulatedTakes = 6

func simulatedVideos() (*data.Set, error) { return paper.Simulate(simulatedTakes, paper.Ripples) }

// swayingJoints is a noisy motion capture. Each class has its own lag from one coordinate to the next.
func swayingJoints(class int, noise *rand.Rand) nd.Array {
	const frames, coordinates = 120, 93
	var values []float64
	for frame := range frames {
		for k := range coordinates {
			values = append(values, math.Sin(float64(frame)/5+float64(k*(class+1)))+noise.NormFloat64()/10)
		}
	}
	return nd.Real(values, frames, coordinates).WithRoles(nd.Time, nd.Channel)
}
