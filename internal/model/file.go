package model

import (
	"cmp"
	"context"
	"io"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/novelty"
)

// meta is a model file's meta.json.
type meta struct {
	modelfile.Header
	Pipeline string       `json:"pipeline"` // with every option spelled out
	Reading  data.Reading `json:"reading"`
	Classes  []string     `json:"classes"`
	Reject   float64      `json:"reject"`
	Seed     uint64       `json:"seed"`

	TextLabels bool `json:"text_labels,omitempty"`
}

// Write writes the model as an npz archive.
func (m *Model) Write(out io.Writer) error {
	if m.fitted == nil {
		return errEmpty
	}
	about := meta{modelfile.Current, m.fitted.Spec().String(), m.reading, m.classes, m.Reject, m.seed, m.TextLabels}
	return modelfile.Write(out, about, func(w *modelfile.Writer) {
		m.fitted.Save(w)
		if m.guard != nil {
			m.guard.Save(w.In("guard"))
		}
	})
}

// Read reads what Write wrote, in this release or an earlier one.
func Read(ctx context.Context, file *io.SectionReader) (*Model, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var about meta
	var m *Model
	if err := modelfile.Read(ctx, file, &about, func(r *modelfile.Reader) { m = decode(about, r) }); err != nil {
		return nil, err
	}
	return m, nil
}

func decode(about meta, r *modelfile.Reader) *Model {
	specs, err := notation.Parse(about.Pipeline)
	r.Fail(cmp.Or(err, about.Reading.Check()))
	if !r.Require(len(specs) == 1) {
		return nil
	}
	m := &Model{Reject: about.Reject, reading: about.Reading, classes: about.Classes, seed: about.Seed}
	m.TextLabels = about.TextLabels
	m.fitted = engine.Load(r, specs[0], len(m.classes))
	if r.OK() && specs[0].Learns() {
		m.guard = novelty.Load(r.In("guard"), m.fitted)
	}
	return m
}
