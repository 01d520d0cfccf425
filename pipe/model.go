package pipe

import (
	"context"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/atomicfile"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/model"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/nd"
)

// A Model is a fitted pipeline, with the Reading of its training files and a guard for unknown.
// Any number of goroutines may use it. Its field Reject is the share of genuine samples that it may call unknown.
type Model model.Model

// DefaultReject is the Reject of a new model.
const DefaultReject = model.DefaultReject

// FormatVersion is the version of the model files that this release writes.
const FormatVersion = modelfile.Version

// A Prediction is a model's answer for one recording: its Label, the Scores of the classes, the Value of a
// regression, the Distance to the nearest training sample, its Strangeness and Typicality, and whether it is Unknown.
type Prediction = model.Prediction

// An Output is what a pipeline makes of some samples, short of a learner. Entry(i) gives the numbers of sample i.
type Output = engine.Output

// A Reducer is a fitted stage that reduces SPD matrices: its matrix W, and the Trace of its fit.
type Reducer = engine.Reducer

func (m *Model) inner() *model.Model { return (*model.Model)(m) }

// Predict answers for one recording, which it holds to the model's Reading.
// The answer does not depend on any other recording.
func (m *Model) Predict(ctx context.Context, recording nd.Array) (Prediction, error) {
	return m.inner().Predict(ctx, recording)
}

// PredictAll answers for each sample in order, faster than a loop over Predict.
// An error names its sample, and the others still follow, unless ctx has ended.
func (m *Model) PredictAll(ctx context.Context, samples []data.Sample) iter.Seq2[Prediction, error] {
	return m.inner().PredictAll(ctx, samples)
}

// ScoreAll is PredictAll for the Scores alone. It is faster, as it does not judge what is unknown.
func (m *Model) ScoreAll(ctx context.Context, samples []data.Sample) iter.Seq2[[]float64, error] {
	return m.inner().ScoreAll(ctx, samples)
}

// Transform returns what the model makes of new samples, up to its learner if it has one.
func (m *Model) Transform(ctx context.Context, samples []data.Sample) (*Output, error) {
	return m.inner().Transform(ctx, samples)
}

// Calibrate returns a model adapted to the person that the samples came from, without the training files.
//
// Samples with labels may be of any of the classes, and of new ones, which go after the model's own.
// Samples without labels serve a model of auto, ridge or linear; those that it calls unknown are left out.
// Every recenter moves to the person's mean, if the samples cover the classes. The other stages stay as they are.
func (m *Model) Calibrate(ctx context.Context, samples []data.Sample) (*Model, error) {
	calibrated, err := m.inner().Calibrate(ctx, samples)
	return (*Model)(calibrated), err
}

// WithBackground returns a copy of the model in which these classes, and no others, mean that nothing is happening.
// It serves a class that Calibrate has added. A feed never announces them.
func (m *Model) WithBackground(classes ...string) (*Model, error) {
	marked, err := m.inner().WithBackground(classes)
	return (*Model)(marked), err
}

// A Live model learns its user from the recordings that it answers, without labels, in bounded memory.
// It is for one goroutine.
type Live model.Live

// Live starts from what m knows, and leaves m as it is. It needs a model of auto, ridge or linear.
func (m *Model) Live(ctx context.Context) (*Live, error) {
	live, err := m.inner().Live(ctx)
	return (*Live)(live), err
}

// Predict answers from the earlier recordings, and then learns from this one, unless it is unknown.
func (l *Live) Predict(ctx context.Context, recording nd.Array) (Prediction, error) {
	return (*model.Live)(l).Predict(ctx, recording)
}

// Try answers as Predict would, and learns nothing.
func (l *Live) Try(ctx context.Context, recording nd.Array) (Prediction, error) {
	return (*model.Live)(l).Try(ctx, recording)
}

// Model returns a model with all that has been learned so far.
func (l *Live) Model(ctx context.Context) (*Model, error) {
	learned, err := (*model.Live)(l).Model(ctx)
	return (*Model)(learned), err
}

// A Size has the Total bytes of a model's file, and those of its parts.
type Size = model.Size

// Size measures the file that Save would write.
func (m *Model) Size() (Size, error) { return m.inner().Size() }

// Personal returns how many of its user's samples the model holds beside its learner, with labels and without.
func (m *Model) Personal() (labelled, unlabelled int) { return m.inner().Fitted().Own() }

// Notes returns what Calibrate had to say as it made this model.
func (m *Model) Notes() []string { return m.inner().Notes() }

// Open is data.Open under the model's Reading: the files are read and cut as its training files were,
// wherever the options say nothing else.
func (m *Model) Open(ctx context.Context, path string, opts data.Options) (*data.Set, error) {
	opts.Reading = new(m.Reading())
	return data.Open(ctx, path, opts)
}

// Seed returns the seed that the model was trained with.
func (m *Model) Seed() uint64 { return m.inner().Seed() }

// Spec returns the pipeline.
func (m *Model) Spec() Spec { return Spec(m.inner().Fitted().Spec()) }

// Reading describes the samples that the model was trained on, and how their files were read.
func (m *Model) Reading() data.Reading { return m.inner().Reading() }

// Classes returns the class names, in the order of a Prediction's scores.
func (m *Model) Classes() []string { return m.inner().Classes() }

// Counts returns the number of training samples in each class.
func (m *Model) Counts() []int { return m.inner().Counts() }

// Regresses reports whether the model estimates a number. It then has one class.
func (m *Model) Regresses() bool { return m.inner().Regresses() }

// Separation returns the least distance between distinct training samples, in the units of a Prediction's Distance.
// A model that keeps only the mean of each class gives the least between those.
func (m *Model) Separation() float64 { return m.inner().Separation() }

// Support returns the number of training samples that a decision reads.
func (m *Model) Support() int { return m.inner().Fitted().Support() }

// Reducers lists the model's SPD reducers, in order.
func (m *Model) Reducers() []Reducer { return m.inner().Fitted().Reducers() }

// Save writes the model to a file, whole or not at all.
func (m *Model) Save(ctx context.Context, path string) error {
	return atomicfile.Write(ctx, path, func(file *os.File) error { return m.Write(file) })
}

// Write writes the model as an npz archive. docs/model-file.md gives the layout.
func (m *Model) Write(out io.Writer) error { return m.inner().Write(out) }

// Load reads a model file of this release or an earlier one.
func Load(ctx context.Context, path string) (*Model, error) {
	file, content, err := raw.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	defer file.Close()
	m, err := Read(ctx, content, content.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Read is Load for a file that is open, or in memory.
func Read(ctx context.Context, file io.ReaderAt, size int64) (*Model, error) {
	m, err := model.Read(ctx, io.NewSectionReader(file, 0, size))
	return (*Model)(m), err
}

// IsModel reports whether a file starts as a model does. It may still be damaged.
func IsModel(path string) bool { return modelfile.IsModel(path) }
