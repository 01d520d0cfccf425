// Package tones has small samples for tests, and pipelines for them that use every stage.
package tones

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// Pipelines use every row of the catalogue between them, but for auto.
// Released models are named after them, so add to them and change none.
var Pipelines = slices.Concat(commonPipelines, radarPipelines, signalPipelines)

var commonPipelines = []string{
	"fmcw(bins=3, first=0) | stft(window=16) | resize(cols=2) | flat | euclid | knn",
	"iq | center | stft(window=16, hop=8) | db | yen | flat | pca(dim=5) | euclid | hermite | svm",
	"iq | stft(window=16, hop=8) | log1p | crop(rows=12) | resize(rows=4, cols=3) | transpose | flat | " +
		"pca(dim=4) | euclid | knn(k=3)",
	"stft(window=16, hop=8) | (db | yen | flat | euclid | gauss) + (flat | euclid | laplace) | svm",
	"bandpass(lo=1, hi=45, bands=3, rate=100) | cov | isometry(dim=8) | airm | mdm",
	"cov(lags=1, ridge=1e-3) | sspddr(steps=3) | maxvar(dim=3, steps=3) | stein | mdm",
	"cov(lags=1) | pddrspd(dim=6, steps=3) | lgspddr(dim=4) | logeuclid | hermite | svm",
	"stft(window=16, hop=4) | cloud | pca(dim=6) | cov(center=false) | psssd(dim=3, steps=3) | " +
		"darg(dim=2, steps=3) | tangent-lr",
	"stft(window=16, hop=4) | equalize | hog | flat | euclid | mdm",
	"spd | tangent | pca | logistic",
	"cov2d | airm | knn",
	"stft(window=16, hop=4) | db | floor | focus(rows=16, cols=8) | flat | euclid | gauss | ridge(temperature=0.1)",
	"gabor(rows=4, steps=1) | flat | standardize | euclid | knn",
	"stft(window=16, hop=4) | cells(rows=3, steps=2) | (logeuclid | gauss(weight=3)) + (airm | gauss) + " +
		"(stein | gauss) + (logm | euclid | gauss) | ridge",
	"cov(lags=1) | logm | logistic",
	"stft(window=16, hop=4) | svd(rank=2) | svddist | gauss | ridge",
	"stft(window=16, hop=4) | subspace(rank=1) | geodesic | mdm",
	"arma(dim=2, blocks=3) | projection | hermite(q=4) | direct",
	"stft(window=16, hop=8) | cloud | (emd | gauss) + (hausdorff | gauss) | ridge(centres=9)",
	"stft(window=16, hop=8) | resize(rows=40, cols=40) | cnn2(epochs=30, rate=0.01)",
	"stft(window=16, hop=8) | resize(rows=61, cols=61) | cnn1(epochs=12, batch=8)",
	"arrange | tile | stft(window=16, hop=8) | flat | euclid | gauss | svm",
	"cov(lags=1) | recenter | airm | mdm",
	"cov(lags=1) | logm | recenter(by=session) | logistic",
	"stft(window=16, hop=4) | cells(rows=3, steps=2) | recenter | logeuclid | knn",
	"stft(window=16, hop=4) | (cells(rows=3, steps=2) | compress | euclid | gauss) + " +
		"(resize(cols=8) | flat | compress | euclid | gauss) | linear(temperature=0.1)",
}

// Of the samples, the first are for training and the others for trying.
const Trained, Tried = 24, 9

// Classes are in the order of a model's scores. Sample i has class i mod 3.
var Classes = []string{"high", "low", "middle"}

// For returns noisy signals of 4 channels whose pitch is their class, in the form that a pipeline takes.
// The last few are longer than the rest, so a test on those has to crop. The tried ones are by another person.
func For(pipeline string, seed int) (train, test *data.Set) {
	const n = Trained + Tried
	rng := testkit.Rand(seed)
	var recordings []nd.Array
	var labels, people []string
	for i := range n {
		length, class := 100+rng.IntN(20)+max(0, 40*(i-n+3)), i%3
		pitch := []float64{2.2, 0.5, 1.3}[class]
		m := testkit.Noise(rng, 4, length)
		for k := range m.Data {
			m.Data[k] = 0.2*m.Data[k] + math.Cos(pitch*float64(k%length-k/length))
		}
		a := m.Array()
		switch {
		case strings.HasPrefix(pipeline, "spd"):
			a = linalg.MulSymmetric(linalg.N(m), linalg.T(m)).Array()
		case strings.HasPrefix(pipeline, "cov2d"):
			a = nd.Real(m.T().Data, length, 4, 1)
		}
		recordings = append(recordings, asRadarGives(pipeline, a))
		labels = append(labels, Classes[class])
		people = append(people, strconv.Itoa(i/(Trained/2)))
	}
	set := testkit.Must(data.FromArrays(recordings, labels, people...))
	for _, s := range set.Samples {
		s.Columns["session"], s.Columns[data.Recording] = s.Columns[data.Subject], s.Columns[data.Subject]
	}
	return set.Subset(set.Samples[:Trained]), set.Subset(set.Samples[Trained:])
}
