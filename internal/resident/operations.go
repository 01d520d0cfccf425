package resident

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/report"
	"github.com/subtend/subtend/pipe"
)

func (s *server) answer(ctx context.Context, r *request) (reply, error) {
	for _, key := range r.Forget {
		delete(s.models, key)
	}
	if r.tooLarge != nil {
		return reply{}, r.tooLarge
	}
	switch r.Op {
	case "fit":
		return s.fitLearner(ctx, r)
	case "fit_transformer":
		return s.fitTransformer(ctx, r)
	case "evaluate":
		return s.evaluate(ctx, r)
	case "load":
		m, err := pipe.Load(ctx, r.Path)
		if err != nil {
			return reply{}, err
		}
		return s.keep(r, m, reply{})
	case "restore":
		m, err := pipe.Read(ctx, bytes.NewReader(r.body), int64(len(r.body)))
		if err == nil {
			s.models[r.Keep] = m
		}
		return reply{}, err
	}
	m := s.models[r.Model]
	if m == nil {
		return reply{}, fmt.Errorf("there is no model %d", r.Model)
	}
	if r.Op == "save" {
		if err := s.CheckOutput(r.Path); err != nil {
			return reply{}, err
		}
		return reply{}, m.Save(ctx, r.Path)
	}
	return s.apply(ctx, r, m)
}

// keep holds a new model for later requests, and adds it to the answer.
func (s *server) keep(r *request, m *pipe.Model, answer reply) (reply, error) {
	if err := answer.addModel(m); err != nil {
		return reply{}, err
	}
	s.models[r.Keep] = m
	return answer, nil
}

// study returns the options of a fit or an evaluation, and those that read its data.
func (s *server) study(r *request) (opts eval.Options, read data.Options, err error) {
	if err := json.Unmarshal(r.Study, &opts); err != nil {
		return opts, read, err
	}
	if opts.Split, err = eval.ParseSplit(r.Split); err != nil {
		return opts, read, err
	}
	read, err = s.ReadOptions(r.Flags)
	read.Describing = opts.Columns()
	return opts, read, err
}

func (s *server) fitLearner(ctx context.Context, r *request) (reply, error) {
	opts, read, err := s.study(r)
	if err != nil {
		return reply{}, err
	}
	if _, err := pipe.ParseLearners(r.Pipeline); err != nil {
		return reply{}, err
	}
	set, err := r.open(ctx, read)
	if err != nil {
		return reply{}, err
	}
	defer set.Close()
	fitted, err := eval.Train(ctx, set, r.Pipeline, opts)
	if err != nil {
		return reply{}, err
	}
	fitted.Model.TextLabels = r.TextLabels
	return s.keep(r, fitted.Model, reply{Notes: fitted.Notes})
}

func (s *server) fitTransformer(ctx context.Context, r *request) (reply, error) {
	opts, read, err := s.study(r)
	if err != nil {
		return reply{}, err
	}
	specs, err := pipe.Parse(r.Pipeline)
	if err != nil {
		return reply{}, err
	}
	if specs[0].Learns() {
		return reply{}, errors.New("a transform stops before the learner; take that off, or use Classifier")
	}
	read.Rank, read.Several = specs[0].Rank(), true
	set, err := r.open(ctx, read)
	if err != nil {
		return reply{}, err
	}
	defer set.Close()
	opts.Outputs = r.Transform
	fitted, err := eval.Train(ctx, set, r.Pipeline, opts)
	if err != nil {
		return reply{}, err
	}
	answer := reply{Notes: fitted.ReadingNotes}
	out := fitted.Output
	if r.Transform {
		answer.addOutput(out)
	} else if out, err = fitted.Model.Transform(ctx, set.Samples[:1]); err != nil {
		return reply{}, err
	}
	if answer, err = s.keep(r, fitted.Model, answer); err == nil {
		answer.Model.Gives = out.Shape
	}
	return answer, err
}

// apply gives a model some samples, which are read as its training samples were.
func (s *server) apply(ctx context.Context, r *request, m *pipe.Model) (reply, error) {
	read, err := s.ReadOptions(r.Flags)
	if err != nil {
		return reply{}, err
	}
	read.Reading = new(m.Reading())
	set, err := r.open(ctx, read)
	if err != nil {
		return reply{}, err
	}
	defer set.Close()
	answer := reply{Notes: set.Notes}
	switch r.Op {
	case "score":
		err := answer.addScores(ctx, m, set.Samples)
		return answer, err
	case "unknown":
		err := answer.addUnknown(ctx, m, set.Samples)
		return answer, err
	case "transform":
		out, err := m.Transform(ctx, set.Samples)
		if err == nil {
			answer.addOutput(out)
		}
		return answer, err
	case "calibrate":
		calibrated, err := m.Calibrate(ctx, set.Samples)
		if err != nil {
			return reply{}, err
		}
		calibrated.TextLabels = m.TextLabels || r.TextLabels
		return s.keep(r, calibrated, reply{Notes: slices.Concat(set.Notes, calibrated.Notes())})
	}
	return reply{}, fmt.Errorf("there is no operation %q", r.Op)
}

// addScores gives a row for each sample, with its score for each class.
func (r *reply) addScores(ctx context.Context, m *pipe.Model, samples []data.Sample) error {
	var rows []float64
	for scores, err := range m.ScoreAll(ctx, samples) {
		if err != nil {
			return err
		}
		rows = append(rows, scores...)
	}
	r.addNumbers(rows, len(samples), len(m.Classes()))
	return nil
}

// addUnknown gives 1 for each sample that is unknown, and 0 for the others.
func (r *reply) addUnknown(ctx context.Context, m *pipe.Model, samples []data.Sample) error {
	var marks []float64
	for p, err := range m.PredictAll(ctx, samples) {
		if err != nil {
			return err
		}
		mark := 0.0
		if p.Unknown {
			mark = 1
		}
		marks = append(marks, mark)
	}
	r.addNumbers(marks, len(samples))
	return nil
}

func (s *server) evaluate(ctx context.Context, r *request) (reply, error) {
	opts, read, err := s.study(r)
	if err != nil {
		return reply{}, err
	}
	set, err := r.open(ctx, read)
	if err != nil {
		return reply{}, err
	}
	defer set.Close()
	opts.Details = true
	outcome, err := eval.Run(ctx, set, r.Pipelines, opts)
	if err != nil {
		return reply{}, err
	}
	title := "arrays"
	if r.Path != "" {
		title = filepath.Base(r.Path)
	}
	var page strings.Builder
	if err := report.New(outcome, title, r.Call, s.Version).WriteHTML(&page); err != nil {
		return reply{}, err
	}
	return reply{
		Notes:      outcome.Notes,
		Evaluation: &evaluation{outcome, s.Summary(outcome), page.String(), report.Predictions(outcome).Rows},
	}, nil
}
