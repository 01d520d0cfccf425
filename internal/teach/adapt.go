package teach

import (
	"context"
	"slices"

	"github.com/subtend/subtend/internal/teach/takes"
	"github.com/subtend/subtend/pipe"
)

// adapt calibrates the base model with the takes, and tests that on takes which it holds out.
func (s *Session) adapt(ctx context.Context, all []takes.Take) (*pipe.Model, *verdict, error) {
	fresh, err := s.newToBase(ctx, all)
	if err != nil {
		return nil, nil, err
	}
	model, err := s.calibrated(ctx, s.opts.Base, fresh)
	if err != nil {
		return nil, nil, err
	}
	if len(fresh) == 0 {
		return model, &verdict{Failure: "the model was trained on every one of these takes, so none can test it"}, nil
	}
	byPerson := countDistinct(fresh, personOf) > 1
	answers := map[int]string{}
	for _, test := range heldOut(fresh, byPerson) {
		isTested := func(t takes.Take) bool {
			return slices.ContainsFunc(test, func(other takes.Take) bool { return other.Number == t.Number })
		}
		rest := slices.DeleteFunc(slices.Clone(fresh), isTested)
		taught, err := s.calibrated(ctx, s.opts.Base, rest)
		if err != nil {
			return model, &verdict{Failure: err.Error()}, ctx.Err()
		}
		predictions, err := s.predict(ctx, taught, test)
		if err != nil {
			return nil, nil, err
		}
		for i, p := range predictions {
			answers[test[i].Number] = p.Label
		}
	}
	return model, newVerdict(fresh, answers, byPerson), nil
}

func (s *Session) predict(ctx context.Context, model *pipe.Model, some []takes.Take) (all []pipe.Prediction, _ error) {
	for p, err := range model.PredictAll(ctx, s.samplesFor(model, some)) {
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	return all, nil
}

// newToBase leaves out the takes that the base model holds already. Testing on those would flatter it.
func (s *Session) newToBase(ctx context.Context, all []takes.Take) (fresh []takes.Take, err error) {
	const copyWithin = 0.25 // of the least distance between two of its samples, which allows for rounding
	predictions, err := s.predict(ctx, s.opts.Base, all)
	for i, p := range predictions {
		if p.Distance > copyWithin*s.opts.Base.Separation() {
			fresh = append(fresh, all[i])
		}
	}
	return fresh, err
}

// heldOut deals the takes into folds: one for each person, or else up to five of whole recordings.
func heldOut(all []takes.Take, byPerson bool) [][]takes.Take {
	const mostFolds = 5
	groupOf, count := recordingOf, min(mostFolds, countDistinct(all, recordingOf))
	if byPerson {
		groupOf, count = personOf, countDistinct(all, personOf)
	}
	folds, places := make([][]takes.Take, count), map[string]int{}
	for _, t := range all {
		if _, isPlaced := places[groupOf(t)]; !isPlaced {
			places[groupOf(t)] = len(places) % count
		}
		at := places[groupOf(t)]
		folds[at] = append(folds[at], t)
	}
	return folds
}
