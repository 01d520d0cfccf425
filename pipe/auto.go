package pipe

import (
	"context"
	"errors"
	"strings"

	"github.com/subtend/subtend/nd"
)

// auto is only a place in the notation here. Package auto turns it into an ordinary pipeline.
var autoStages = []*stage{autoStage(arrays), autoStage(vectors), autoStage(spds), autoStage(products)}

func autoStage(in *kind) *stage {
	return &stage{
		name: "auto", in: in, out: scores, regresses: true,
		help:    "work out what the samples are, and fuse the views of them that do best on people left out",
		options: []Option{choice("recenter", "put recenter in each view, by this column", append([]string{"none"}, groupColumns...)...)},
		fitScorer: func(context.Context, args, *training) (mapping, error) {
			return nil, errors.New("package eval must settle it before it is fitted")
		},
		loadScorer: func(_ args, _ *training, r *reader) mapping {
			r.require(false)
			return nil
		},
	}
}

// An Auto is a pipeline that ends in auto.
type Auto struct {
	Before   string // the text of the stages before it, with a bar after them
	Takes    string // what they give: "arrays", "vectors", "SPD matrices" or "cells"
	Recenter string // a column, or nothing
}

// Auto returns nil unless the pipeline ends in auto.
func (s Spec) Auto() *Auto {
	if s.learner == nil || s.learner.name != "auto" {
		return nil
	}
	a := &Auto{Before: strings.TrimSuffix(s.Short(), s.learner.short()), Takes: s.learner.in.name}
	if column := s.learner.args["recenter"]; column != "none" {
		a.Recenter = column
	}
	return a
}

// Gram returns the kernel values among the training samples of a pipeline that ends in kernels.
func (f *Fold) Gram(ctx context.Context, spec Spec) (*nd.Matrix, error) {
	if len(spec.views) == 0 || spec.views[0].out() != kernelValues {
		return nil, errors.New("the pipeline has no kernel")
	}
	h, err := f.fitKernels(ctx, spec)
	if err != nil {
		return nil, err
	}
	return h.gram(ctx, f.measure(ctx, spec, trainSide))
}
