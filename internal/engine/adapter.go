package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// An Adapter learns a user from their samples, with labels or without. It is for one goroutine.
//
// It takes the head's errors for a Gaussian process that is known to be 0 at the examples. With K the kernel and
// A = K(examples, examples) + noise, their covariance among the user's samples is then
//
//	V = K(own, own) − K(own, examples) A⁻¹ K(examples, own)
//
// So a correction fades near the examples, and a few samples cannot draw another class's region to their own.
// For a ridge, whose examples are its training points, this is the fit that adding the user's samples would give.
type Adapter struct {
	base    *Fitted // with no correction
	shape   likeness
	noise   noise
	system  *linalg.System // A
	mixture learn.Mixture
	labels  learn.Labels // of the first samples
	samples []ownSample
}

// An ownSample is one of the user's. All but its points are filled in when they are first needed.
type ownSample struct {
	points     []any     // in each view
	scores     []float64 // the head's
	toExamples []float64 // K(sample, examples)
	solved     []float64 // that times A⁻¹
}

// noise is the variance that a target has of its own, on the scale of a kernel that is 1 at distance 0.
type noise struct {
	labelled, unlabelled float64
	balanced             bool // a labelled sample has less if its class was rare in training
}

const (
	// mostUnlabelled bounds the samples without labels that a model holds.
	mostUnlabelled = 512

	// personalGain is how much more one person's labelled samples say about each other than about anyone else's.
	personalGain = 2

	// A guess has the ridge's own noise, within these bounds. One person's samples differ less than everyone's do.
	leastNoiseOfGuess, mostNoiseOfGuess = 0.05, 0.25

	usualTemperature = 0.15 // of a ridge that was given none

	// Class means pin the errors down less than a whole training set does. So the kernel is narrowed, and more so
	// if the labelled samples only favour some of the known classes.
	powerAtMeans, powerForSomeClasses = 3, 6
	// Then an error that all those samples share has this variance, and is not passed on to the other classes.
	sharedByAll                       = 0.3
	noiseAtMeans, noiseOfGuessAtMeans = 0.03, 0.2
	// Without a kernel, the width is this many median distances from the user's samples to the examples.
	widthAtMeans = 2
)

// ErrCannotAdapt is the error of samples without labels, for a learner that cannot use them.
var ErrCannotAdapt = errors.New("only auto, ridge and linear can learn classes from samples without labels")

// Adapts reports whether f can learn from samples that have no labels.
func (f *Fitted) Adapts() bool { return f.process() != nil && f.labels.Values == nil }

// refits reports whether f learns labelled samples by fitting its learner again, and not by an Adapter.
func (f *Fitted) refits() bool { return f.ruleLearner() != nil && f.process() == nil }

// NewAdapter starts from what f knows of its user, and some more samples with labels, which may have new classes.
func (f *Fitted) NewAdapter(ctx context.Context, taught []Recording, labels learn.Labels) (*Adapter, error) {
	if f.head == nil {
		return nil, ErrNoLearner
	}
	base := *f
	base.own = nil
	a := &Adapter{base: &base, labels: learn.Labels{Classes: max(labels.Classes, f.Classes())}}
	var unlabelled []ownSample
	if f.own != nil {
		known := samplesOf(f.own.points)
		a.labels.Of, a.labels.Values = f.own.labels.Of, f.own.labels.Values
		a.samples, unlabelled = slices.Clone(known[:len(a.labels.Of)]), known[len(a.labels.Of):]
	}
	if err := a.add(ctx, taught); err != nil {
		return nil, err
	}
	a.labels = a.labels.Join(labels)
	if err := a.start(ctx); err != nil {
		return nil, err
	}
	a.samples = append(a.samples, unlabelled...)
	return a, nil
}

// Observe adds samples that have no labels.
func (a *Adapter) Observe(ctx context.Context, recordings []Recording) error {
	if len(recordings) > 0 && !a.base.Adapts() {
		return ErrCannotAdapt
	}
	return a.add(ctx, recordings)
}

func (a *Adapter) add(ctx context.Context, recordings []Recording) error {
	const mostInPass = 96 // as a Pass holds what every stage has made of each recording
	for some := range slices.Chunk(recordings, mostInPass) {
		points, err := a.base.allPoints(ctx, NewPass(some))
		if err != nil {
			return err
		}
		a.samples = append(a.samples, samplesOf(points)...)
	}
	return nil
}

func samplesOf(points []*batch) []ownSample {
	samples := make([]ownSample, len(points[0].points))
	for i := range samples {
		for _, b := range points {
			samples[i].points = append(samples[i].points, b.points[i])
		}
	}
	return samples
}

// pointsOf returns some of the samples, in each view.
func (a *Adapter) pointsOf(places []int) []*batch {
	points := make([]*batch, a.base.Views())
	for k := range points {
		points[k] = new(batch)
		for _, i := range places {
			points[k].points = append(points[k].points, a.samples[i].points[k])
		}
	}
	return points
}

// start settles the kernel and the noise, and factors A. So far, every sample has a label.
func (a *Adapter) start(ctx context.Context) error {
	f := a.base
	among, err := f.tableAmongExamples(ctx)
	if err != nil {
		return err
	}
	settle := a.settleAtMeans
	if _, isRidge := f.head.(ruleHead); isRidge {
		settle = a.settleAsRidge
	}
	ridge, err := settle(ctx, among)
	if err != nil {
		return err
	}
	if f.Adapts() {
		if err := a.findMixture(ctx, among); err != nil {
			return err
		}
	}
	table, shift := ridge.System(a.shape.of(among), f.labels)
	a.system, err = linalg.NewSystem(ctx, table, shift)
	return err
}

// settleAsRidge takes the kernel and the noise of a head that is a ridge, and returns that ridge.
func (a *Adapter) settleAsRidge(ctx context.Context, among *nd.Matrix) (learn.Ridge, error) {
	ridge, err := a.base.process().Solver(ctx, among, a.base.labels)
	a.shape = likeness{power: 1}
	a.noise = noise{ridge.Lambda, noiseOfGuess(ridge.Lambda), ridge.Balanced}
	return ridge, err
}

// settleAtMeans chooses them for any other head, whose examples are class means, and returns a ridge on those.
func (a *Adapter) settleAtMeans(ctx context.Context, _ *nd.Matrix) (_ learn.Ridge, err error) {
	a.noise = noise{labelled: noiseAtMeans, unlabelled: noiseOfGuessAtMeans}
	if a.base.isLinear() {
		a.noise.unlabelled += a.base.process().GivenLambda()
	}
	a.shape, err = a.shapeAtMeans(ctx)
	return learn.Ridge{Lambda: noiseAtMeans}, err
}

// findMixture finds where the head's mean score lies. among is the table among the examples.
func (a *Adapter) findMixture(ctx context.Context, among *nd.Matrix) error {
	f := a.base
	scores, err := f.scoresGiven(ctx, f.examples(), among)
	if err != nil {
		return err
	}
	table := nd.NewMatrix(len(scores), a.labels.Classes)
	for i, row := range scores {
		copy(table.Row(i), row)
	}
	a.mixture = learn.MixtureOf(table, f.labels, f.counts)
	return nil
}

func noiseOfGuess(lambda float64) float64 {
	return min(max(lambda, leastNoiseOfGuess), mostNoiseOfGuess)
}

func (f *Fitted) temperatureOfGuesses() float64 { return cmp.Or(f.temperature(), usualTemperature) }

// shapeAtMeans returns the kernel for a head that is no ridge.
func (a *Adapter) shapeAtMeans(ctx context.Context) (likeness, error) {
	f, shape := a.base, likeness{power: powerAtMeans}
	if len(a.samples) > 0 && slices.Contains(a.labels.Counts(), 0) && !slices.ContainsFunc(a.labels.Of, a.isNew) {
		shape.power = powerForSomeClasses
	}
	if f.views[0].kernel != nil || len(a.samples) == 0 {
		return shape, nil
	}
	dists, err := f.tableBetween(ctx, a.pointsOf(nd.Range(len(a.samples))), f.examples())
	if err != nil {
		return shape, err
	}
	width := widthAtMeans * cmp.Or(linalg.Median(dists.Data), 1)
	shape.gamma = 1 / (width * width)
	return shape, nil
}

// Fitted returns the pipeline with all that has been learned so far.
func (a *Adapter) Fitted(ctx context.Context) (*Fitted, error) {
	if len(a.samples) == 0 {
		return a.base, nil
	}
	if len(a.samples) > len(a.labels.Of)+mostUnlabelled {
		if err := a.score(ctx); err != nil {
			return nil, err
		}
		a.forgetSurplus()
	}
	if err := a.solve(ctx); err != nil {
		return nil, err
	}
	points := a.pointsOf(nd.Range(len(a.samples)))
	among, err := a.base.tableBetween(ctx, points, points)
	if err != nil {
		return nil, err
	}
	solved := a.rows(func(s ownSample) []float64 { return s.solved })
	explained, err := linalg.Product(ctx, linalg.N(solved), linalg.T(a.rows(func(s ownSample) []float64 {
		return s.toExamples
	})))
	if err != nil {
		return nil, err
	}
	favoured := a.favoured()
	person := learn.Person{
		Scores:      a.rows(func(s ownSample) []float64 { return s.scores }),
		Covariance:  a.covariance(a.shape.of(among), explained, favoured),
		Labels:      a.labels,
		Mixture:     a.mixture,
		Trust:       a.base.trust(),
		Temperature: a.base.temperatureOfGuesses(),
	}
	e, err := a.fit(ctx, person)
	if err != nil {
		return nil, err
	}

	// Σ_j c_j V(x, x_j) = K(x, own) c − K(x, examples) A⁻¹ K(examples, own) c
	onExamples := linalg.Mul(linalg.N(e.Weights), linalg.N(solved))
	simd.Scale(-1, onExamples.Data)
	for class := range e.Weights.Rows {
		for _, i := range favoured { // what is predicted comes from that person too
			e.Weights.Row(class)[i] *= personalGain
		}
	}
	e.Weights = sideBySide(onExamples, e.Weights)
	e.Centres = nd.Range(e.Weights.Cols)
	out := *a.base
	out.own = &personal{points: points, labels: a.labels, shape: a.shape, correction: e}
	return &out, nil
}

// rows gathers one vector of every sample.
func (a *Adapter) rows(of func(ownSample) []float64) *nd.Matrix {
	m := nd.NewMatrix(len(a.samples), len(of(a.samples[0])))
	for i, s := range a.samples {
		copy(m.Row(i), of(s))
	}
	return m
}

// lacking lists the samples for which a vector is not yet filled in.
func (a *Adapter) lacking(of func(ownSample) []float64) []int {
	return slices.DeleteFunc(nd.Range(len(a.samples)), func(i int) bool { return of(a.samples[i]) != nil })
}

// score fills in just the scores, which is all that a sample needs in order to be forgotten.
func (a *Adapter) score(ctx context.Context) error {
	for places := range slices.Chunk(a.lacking(func(s ownSample) []float64 { return s.scores }), mostUnlabelled) {
		scores, err := a.base.head.scores(ctx, a.base, a.pointsOf(places))
		if err != nil {
			return err
		}
		for k, i := range places {
			a.samples[i].scores = padded(scores[k], a.labels.Classes)
		}
	}
	return nil
}

// solve fills in all that the samples lack.
func (a *Adapter) solve(ctx context.Context) error {
	places := a.lacking(func(s ownSample) []float64 { return s.solved })
	if len(places) == 0 {
		return nil
	}
	points := a.pointsOf(places)
	table, err := a.base.tableBetween(ctx, points, a.base.examples())
	if err != nil {
		return err
	}
	scores, err := a.base.scoresGiven(ctx, points, table)
	if err != nil {
		return err
	}
	table = a.shape.of(table)
	solved, err := a.system.Solve(ctx, table)
	if err != nil {
		return err
	}
	for k, i := range places {
		a.samples[i].scores = padded(scores[k], a.labels.Classes)
		a.samples[i].toExamples, a.samples[i].solved = slices.Clone(table.Row(k)), slices.Clone(solved.Row(k))
	}
	return nil
}

// forgetSurplus drops unlabelled samples down to mostUnlabelled: each time, the oldest of the commonest answer.
// So a gesture that is repeated many times never pushes out a rare one.
func (a *Adapter) forgetSurplus() {
	labelled := len(a.labels.Of)
	byAnswer := make([][]int, a.labels.Classes)
	for i := labelled; i < len(a.samples); i++ {
		answer := learn.Best(a.samples[i].scores)
		byAnswer[answer] = append(byAnswer[answer], i)
	}
	for range len(a.samples) - labelled - mostUnlabelled {
		commonest := 0
		for answer := range byAnswer {
			if len(byAnswer[answer]) > len(byAnswer[commonest]) {
				commonest = answer
			}
		}
		a.samples[byAnswer[commonest][0]].points = nil
		byAnswer[commonest] = byAnswer[commonest][1:]
	}
	a.samples = slices.DeleteFunc(a.samples, func(s ownSample) bool { return s.points == nil })
}

// padded gives a score of 0 to the classes that a head has never heard of.
func padded(scores []float64, classes int) []float64 {
	return append(slices.Clone(scores), make([]float64, classes-len(scores))...)
}
