package engine

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// Strangers are a fold's training samples as a ridge would see them, had each one's group been left out.
type Strangers struct {
	Scores *nd.Matrix // before any temperature, by place in the fold that For gives

	labels  learn.Labels
	groups  [][]int
	solver  learn.Ridge
	inverse *nd.Matrix // whose block for a group is the inverse of the covariance of that group's errors
}

// Strangers works them out in closed form. It returns nil unless the learner is a ridge of classes that has one.
func (f *Fold) Strangers(ctx context.Context, fitted *Fitted, groups [][]int) (*Strangers, error) {
	if !fitted.Adapts() || !fitted.takesLandmarks() || len(groups) < 2 { // one with centres takes no landmarks
		return nil, nil
	}
	f = f.For(fitted.spec)
	gram, err := f.Gram(ctx, fitted.spec)
	if err != nil {
		return nil, err
	}
	s := &Strangers{labels: f.training.Labels, groups: groups}
	if s.solver, err = fitted.process().Solver(ctx, gram, s.labels); err != nil {
		return nil, err
	}
	s.Scores, s.inverse, err = s.solver.LeaveOut(ctx, gram, s.labels, groups)
	if errors.Is(err, linalg.ErrSingular) {
		return nil, nil
	}
	return s, err
}

// Guesses about a user's unlabelled samples help where those fall into clusters by class. Where they cluster by
// something else, such as the sitting, guesses spread errors instead. A little trust is safe either way.
const (
	littleTrust, fullTrust = 0.3, 1

	fewestInStranger, mostInStranger    = 20, 300 // samples of a group, for it to be tried as a user
	fewestStrangers, mostStrangersTried = 3, 12
)

// WithTrustFrom returns f with full trust in guesses, if that does better than a little for most strangers.
func (f *Fitted) WithTrustFrom(ctx context.Context, s *Strangers) (*Fitted, error) {
	if s == nil {
		return f, nil
	}
	tried, harmed, gain := 0, 0, 0.0
	for _, group := range s.groups {
		if len(group) < fewestInStranger || tried == mostStrangersTried {
			continue
		}
		more, err := s.gainOfFullTrust(ctx, group, f.temperatureOfGuesses())
		if errors.Is(err, linalg.ErrSingular) {
			continue
		}
		if err != nil {
			return nil, err
		}
		tried++
		gain += more
		if more < 0 {
			harmed++
		}
	}
	out := *f
	out.trustsGuesses = tried >= fewestStrangers && gain > 0 && 2*harmed < tried
	return &out, nil
}

func (f *Fitted) trust() float64 {
	if f.trustsGuesses {
		return fullTrust
	}
	return littleTrust
}

// gainOfFullTrust adapts to one group without its labels, and counts how many more of its samples are then right.
func (s *Strangers) gainOfFullTrust(ctx context.Context, group []int, temperature float64) (gain float64, err error) {
	covariance, err := linalg.Invert(ctx, s.inverse.Pick(group, group), 0)
	if err != nil {
		return 0, err
	}
	some := rand.New(rand.NewPCG(1, 9)).Perm(len(group))[:min(len(group), mostInStranger)]
	places, covariance := nd.Pick(group, some), covariance.Pick(some, some)
	weights, noise := s.labels.Weights(s.solver.Balanced), noiseOfGuess(s.solver.Lambda)
	for k, place := range places {
		covariance.Row(k)[k] += noise - s.solver.Lambda/weights[s.labels.Of[place]]
	}
	person := learn.Person{
		Scores:      s.Scores.Pick(places, nd.Range(s.Scores.Cols)),
		Covariance:  covariance,
		Labels:      learn.Labels{Classes: s.labels.Classes},
		Mixture:     learn.MixtureOf(s.Scores, s.labels, s.labels.Counts()),
		Temperature: temperature,
	}
	for _, turn := range []struct{ trust, sign float64 }{{littleTrust, -1}, {fullTrust, 1}} {
		person.Trust = turn.trust
		e, err := person.Fit(ctx)
		if err != nil {
			return 0, err
		}
		corrected := linalg.Mul(linalg.N(covariance), linalg.T(e.Weights))
		for k, place := range places { // a sample's own noise is no part of its correction
			scores := corrected.Row(k)
			for class := range scores {
				scores[class] += e.Offsets[class] - noise*e.Weights.At(class, k)
			}
			simd.Axpy(1, person.Scores.Row(k), scores)
			if class := s.labels.Of[place]; learn.Best(scores) == class {
				gain += turn.sign * weights[class]
			}
		}
	}
	return gain, nil
}
