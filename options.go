package subtend

import (
	"cmp"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/nd"
)

// Options are the settings of the functions in this package. The zero value is what the command line does by default.
type Options struct {
	// Pipeline is "auto" if it is empty.
	Pipeline string
	// Split is by:COLUMN, kfold:K, holdout:FRACTION or given:COLUMN. If it is empty,
	// each subject is held out in turn, or else each of five folds. Train takes only by:COLUMN, for its inner folds.
	Split string
	// Within names a column, such as subject. Evaluate then splits the samples of each value by themselves.
	Within string
	// Test is more data for Evaluate to test on, in place of a split.
	// If it is a stacked array, TestLabels is its labels file, as Read.Labels is that of the training samples.
	Test       Data
	TestLabels string
	// Repeats is how often a random split is drawn; 0 means once.
	Repeats int
	// Tune makes Evaluate choose among a pipeline's alternatives on inner folds, as Train does.
	Tune bool
	// Adapt, "all" or "live", makes Evaluate learn each held-out person from their samples, without the labels.
	Adapt eval.Adaptation
	// Calibrate makes Evaluate teach the model so many of each held-out person's samples of each class first.
	Calibrate int
	// Regress takes the labels as numbers to estimate.
	Regress bool
	// Background makes Train mark the classes that mean that nothing is happening. A feed never announces them.
	Background []string
	// Classes tells Train whether the classes are "events" or "states". If it is empty, the samples show it.
	Classes data.ClassKind
	// SkipBad goes on without the samples that cannot be used.
	SkipBad bool
	// Seed fixes every random choice; 0 means 1.
	Seed uint64

	// Read says how to read the data, where they do not say so themselves.
	Read ReadOptions
	// Note, if set, hears what was noticed on the way, and which samples were skipped.
	Note func(text string)
}

type (
	// ReadOptions have a field for each option of the command line that reads data,
	// such as Labels, Channels, Axes, Kind and Rate. See [data.Options].
	ReadOptions = data.Options
	// A Role says what runs along an axis, as in []Role{"time", "channel"}.
	Role = nd.Role
	// A Span is the length of a window, in time samples or in seconds.
	Span = data.Span
)

func (o Options) pipeline() string { return cmp.Or(o.Pipeline, "auto") }

func (o Options) study() (eval.Options, error) {
	split, err := eval.ParseSplit(o.Split)
	return eval.Options{
		Split:    split,
		Within:   o.Within,
		Repeats:  o.Repeats,
		Tune:     o.Tune,
		Personal: eval.Personal{Adapt: o.Adapt, Calibrate: o.Calibrate},
		Regress:  o.Regress,
		SkipBad:  o.SkipBad,
		Seed:     cmp.Or(o.Seed, 1),

		Background: o.Background,
		Classes:    o.Classes,
	}, err
}

func (o Options) tell(notes, skipped []string) {
	if o.Note == nil {
		return
	}
	for _, fault := range skipped {
		o.Note("skipped " + fault)
	}
	for _, note := range notes {
		o.Note(note)
	}
}
