package teach

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/teach/takes"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/progress"
)

// fewestTakes lets a class be both learnt and tested.
const fewestTakes = 2

// A job says how far training has come.
type job struct {
	Task  string `json:"task"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
}

// checkTrainable says what is missing for training.
func (s *Session) checkTrainable() error {
	if s.opts.Base != nil {
		if len(s.folder.All()) == 0 {
			return errors.New("record a take to adapt the model with")
		}
		return nil
	}
	isFew := func(class string) bool { return len(s.folder.Of(class)) < fewestTakes }
	if len(slices.DeleteFunc(s.folder.Classes(), isFew)) < 2 {
		return errors.New("training needs two classes with two takes each, and about ten each to do well")
	}
	return nil
}

// startTraining trains while the feed and the page go on.
func (s *Session) startTraining() error {
	if s.learner.job != nil {
		return nil
	}
	if err := s.finishRecording(); err != nil {
		return err
	}
	if err := s.checkTrainable(); err != nil {
		return err
	}
	running, all := &job{Task: "reading"}, s.folder.All()
	s.learner.job, s.learner.failure = running, ""
	ctx := progress.Watch(s.ctx, func(e progress.Event) {
		s.mu.Lock()
		defer s.mu.Unlock()
		*running = job(e)
	})
	s.work.Go(func() {
		model, v, err := s.train(ctx, all)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.finishTraining(all, model, v, err)
	})
	return nil
}

func (s *Session) train(ctx context.Context, all []takes.Take) (*pipe.Model, *verdict, error) {
	if s.opts.Base != nil {
		return s.adapt(ctx, all)
	}
	set, err := data.Open(ctx, s.opts.Takes, data.Options{})
	if err != nil {
		return nil, nil, err
	}
	defer set.Close()
	set.Samples = slices.DeleteFunc(set.Samples, func(sample data.Sample) bool { // it was recorded a moment ago
		return !slices.ContainsFunc(all, func(t takes.Take) bool { return t.File == filepath.Base(sample.File) })
	})
	fitted, err := eval.Train(ctx, set, "auto", trainingOptions(all, s.opts.Seed))
	if err != nil {
		return nil, nil, err
	}
	return fitted.Model, evaluate(ctx, set, all, s.opts.Seed), ctx.Err()
}

// trainingOptions tells training what the way of recording shows.
func trainingOptions(all []takes.Take, seed uint64) eval.Options {
	opts := eval.Options{Seed: seed, Classes: data.EventClasses}
	if arePoses(all) {
		opts.Classes = data.StateClasses
	}
	if slices.ContainsFunc(all, func(t takes.Take) bool { return t.Class == Background }) {
		opts.Background = []string{Background}
	}
	return opts
}

// arePoses reports whether the takes are mostly windows of held poses, which come several to a recording.
func arePoses(all []takes.Take) bool {
	meant := slices.DeleteFunc(slices.Clone(all), func(t takes.Take) bool { return t.Class == Background })
	return len(meant) > 0 && 2*countDistinct(meant, recordingOf) <= len(meant)
}

func recordingOf(t takes.Take) string { return t.Recording }
func personOf(t takes.Take) string    { return t.Person }

func countDistinct(some []takes.Take, of func(takes.Take) string) int {
	seen := map[string]bool{}
	for _, t := range some {
		seen[of(t)] = true
	}
	return len(seen)
}

// finishTraining puts a model that was trained on some takes to work.
func (s *Session) finishTraining(all []takes.Take, model *pipe.Model, v *verdict, err error) {
	l := &s.learner
	l.job = nil
	s.changes++
	if s.ctx.Err() != nil {
		return
	}
	if hasFailed := err != nil || v.Failure != ""; hasFailed && !maps.Equal(classesOf(all), classesOf(s.folder.All())) {
		s.fail("training has stopped", s.startTraining()) // a take may have been deleted while it was being read
		return
	}
	if err != nil {
		l.failure = err.Error()
		return
	}
	// A kill between the two files must not leave one model with the figures of another.
	err = s.folder.Remember(learnerName, memory{Base: l.Base, Saved: l.Saved})
	l.Trained, l.Verdict = classesOf(all), v
	l.Corrections = slices.DeleteFunc(l.Corrections, func(number int) bool { return l.Trained[number] != "" })
	l.trained, l.current, l.learnt = model, model, nil
	if err == nil {
		err = model.Save(s.ctx, s.folder.Hidden(trainedName))
	}
	if err == nil {
		err = s.folder.Remember(learnerName, l.memory)
	}
	s.fail("the model will not outlast a restart", err)
	s.learnCorrections()
}
