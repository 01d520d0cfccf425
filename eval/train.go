package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/model"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/novelty"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// A Fitted is the outcome of Train.
type Fitted struct {
	Model        *pipe.Model
	Samples      int
	Duplicates   int
	Splices      int       // that were made of the samples and their background, and learned from too
	Alternatives int       // that the pipeline was chosen from
	Auto         *Choice   // nil unless auto chose it
	Estimate     *Estimate // likewise
	Notes        []string
	ReadingNotes []string     // the Notes that are not about labels
	Skipped      []string     // each unusable sample, with the cause
	Output       *pipe.Output // if Options asked for it
}

// Train fits a pipeline on a whole set. Among alternatives it takes the best on
// inner folds, which keep subjects apart, or the groups of a by:COLUMN split.
// A pipeline without a learner gives a model that only transforms.
func Train(ctx context.Context, set *data.Set, pipeline string, opts Options) (*Fitted, error) {
	specs, err := notation.Parse(pipeline)
	if err == nil && len(specs) > 1 { // alternatives are chosen by their predictions
		specs, err = notation.ParseLearners(pipeline)
	}
	if err != nil {
		return nil, err
	}
	if opts.Test != nil || opts.Within != "" || opts.Split.kind != "" && opts.Split.kind != "by" {
		const text = "training uses every sample, so the only split it takes is by:COLUMN, for its inner folds"
		return nil, errors.New(text)
	}
	if opts.Personal.any() {
		return nil, errors.New("training holds no one out to adapt to; calibrate the model that it gives")
	}
	opts.keepsModel = true
	opts.Background = slices.Clone(opts.Background)
	for i, name := range opts.Background {
		opts.Background[i] = norm.NFC.String(name) // as labels are
	}
	st, err := newStudy(ctx, set, specs, opts)
	if err != nil {
		return nil, err
	}
	described := st.describe()
	if described.Reading, err = st.forFeeds(described.Reading, opts); err != nil {
		return nil, err
	}
	plans, err := st.planAndPrepare(ctx, st.usable)
	if err != nil {
		return nil, err
	}
	f, err := st.store.Fold(st.training(st.usable), nil)
	if err != nil {
		return nil, err
	}
	choice, _, err := st.choose(ctx, f, specs, plans)
	if err != nil {
		return nil, err
	}
	spec := choice.Spec
	estimate, err := st.estimate(choice)
	if err != nil {
		return nil, err
	}
	trained, err := model.Train(ctx, f, spec, described)
	if err != nil {
		return nil, err
	}
	var output *pipe.Output
	if opts.Outputs && !spec.Learns() {
		if output, err = outputOf(ctx, f, spec); err != nil {
			return nil, err
		}
	}
	return &Fitted{
		Model:        (*pipe.Model)(trained),
		Samples:      len(st.clips()),
		Splices:      len(st.usable) - len(st.clips()),
		Duplicates:   st.copies,
		Alternatives: len(specs),
		Auto:         choiceOf(trial{chosen: spec, outcome: outcome{TakenFor: choice.TakenFor}}),
		Estimate:     estimate,
		Notes:        slices.Concat(st.notes, f.Notes()),
		ReadingNotes: slices.Concat(st.readingNotes, f.Notes()),
		Skipped:      st.skipped,
		Output:       output,
	}, nil
}

// forFeeds adds to a Reading what a feed needs to know of the classes.
func (st *study) forFeeds(r data.Reading, opts Options) (data.Reading, error) {
	if err := opts.Classes.Check(); err != nil {
		return r, err
	}
	r.Classes, r.Background = opts.Classes, opts.Background
	for _, name := range opts.Background {
		if opts.Regress {
			return r, errors.New("a regression has no classes, so leave out --background")
		}
		if !slices.Contains(st.classes, name) {
			return r, fmt.Errorf("the background class %q is not among the classes, which are %q", name, st.classes)
		}
	}
	announced := slices.DeleteFunc(st.clips(), func(i int) bool {
		return slices.Contains(r.Background, st.samples[i].Label)
	})
	if len(announced) == 0 {
		return r, errors.New("every class is background, so a feed would get no answer; list fewer in --background")
	}
	return r.Timed(nd.Pick(st.movements, announced)), nil
}

// describe returns what a model needs to know of the samples.
func (st *study) describe() model.Set {
	return model.Set{
		Reading: st.reading.Measured(nd.Pick(st.shapes, st.usable)),
		Classes: st.classes,
		Set:     novelty.Set{Textures: st.textures, Groups: st.heldTogether},
	}
}
