// Package subtend learns to recognise radar gestures, videos and multichannel signals
// from a few hundred examples, in seconds, on a CPU.
//
// # Evaluate
//
// [Evaluate] says how well people whom a model has never seen will be recognised.
// [Files] names a folder or a file, as the command line does, and [Arrays] takes samples in memory.
// The zero [Options] work out what the samples are, choose a pipeline, and hold out each person in turn.
//
//	report, err := subtend.Evaluate(ctx, subtend.Files("gestures"), subtend.Options{})
//	fmt.Println(report.Results[0].Accuracy)
//
// # Train and predict
//
// [Train] fits the same pipeline on all the samples. The [Model] remembers how its files were read,
// so new ones need no options. It is one file, which [Load] opens on any machine.
//
//	model, err := subtend.Train(ctx, subtend.Files("gestures"), subtend.Options{})
//	err = model.Save(ctx, "gestures.model")
//
//	model, err = subtend.Load(ctx, "gestures.model")
//	answers, err := subtend.Predict(ctx, model, subtend.Files("new.npy"), subtend.Options{})
//	answer, err := model.Predict(ctx, subtend.Real(values, channels, length))
//
// An answer has a Label and the Scores of all classes. If it is Unknown, the recording
// is unlike the training samples. [Calibrate] adapts a model to a new person, or adds a class.
//
// # Pipelines
//
// A pipeline is a chain of stages from a recording to a decision. Braces give alternatives,
// which Evaluate compares and Train chooses among. "subtend stages" lists the stages.
//
//	subtend.Options{Pipeline: "bandpass(lo=8, hi=30) | cov | {tangent | logistic, airm | mdm}"}
//
// # Further in
//
// Package stream names gestures in a live feed. Packages data, eval and pipe are what this one is made of,
// and have more options. Packages dsp, geom, reduce, learn and cnn hold the mathematics, and need no pipeline.
//
// Nothing is fitted or chosen on test samples, and the same seed gives the same result on any number of threads.
// The library never prints. Long calls stop when their context ends, and report to progress.Watch.
package subtend

import (
	"context"
	"errors"
	"slices"

	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

type (
	// A Model is a trained recogniser. See [pipe.Model] for its methods.
	Model = pipe.Model
	// A Prediction is a Model's answer for one recording.
	Prediction = pipe.Prediction
	// A Report has a result for each pipeline that Evaluate tried.
	Report = eval.Report
	// An Array is one recording. [Real] and [Complex] make them.
	Array = nd.Array
)

// Real wraps values, row by row, as a recording of the given shape. A matrix is usually channels x time.
func Real(values []float64, shape ...int) Array { return nd.Real(values, shape...) }

// Complex is Real for complex values, which it copies.
func Complex(values []complex128, shape ...int) Array { return nd.Complex(values, shape...) }

// Evaluate tries the pipeline on held-out samples.
func Evaluate(ctx context.Context, samples Data, opts Options) (*Report, error) {
	study, err := opts.study()
	if err != nil {
		return nil, err
	}
	read := opts.Read
	read.Describing = append(slices.Clip(read.Describing), study.Columns()...)
	set, err := samples.open(ctx, read)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	if opts.Test.given() {
		if read, err = set.Alike(ctx, read); err != nil {
			return nil, err
		}
		read.Labels = opts.TestLabels
		if study.Test, err = opts.Test.open(ctx, read); err != nil {
			return nil, err
		}
		defer study.Test.Close()
	}
	report, err := eval.Run(ctx, set, []string{opts.pipeline()}, study)
	if err != nil {
		return nil, err
	}
	opts.tell(report.Notes, report.Skipped)
	return report, nil
}

// Train fits the pipeline on all the samples. Among alternatives, it takes the best on inner folds.
func Train(ctx context.Context, samples Data, opts Options) (*Model, error) {
	study, err := opts.study()
	if err != nil {
		return nil, err
	}
	if opts.Test.given() {
		return nil, errors.New("training uses every sample, so it takes no test set")
	}
	read := opts.Read
	read.Describing = append(slices.Clip(read.Describing), study.Columns()...)
	set, err := samples.open(ctx, read)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	trained, err := eval.Train(ctx, set, opts.pipeline(), study)
	if err != nil {
		return nil, err
	}
	opts.tell(trained.Notes, trained.Skipped)
	return trained.Model, nil
}

// Load reads a model that was saved by this release or an earlier one.
func Load(ctx context.Context, path string) (*Model, error) { return pipe.Load(ctx, path) }

// An Answer is the Prediction for one named sample.
type Answer struct {
	Sample string
	Prediction
}

// Predict answers for each sample, which it reads as the model's training files were read.
// So a model of windows or epochs cuts [Files]. Each of [Arrays] has one answer, unless Read gives a Window or a Hop.
// Of the options, it uses Read, SkipBad and Note.
func Predict(ctx context.Context, model *Model, samples Data, opts Options) ([]Answer, error) {
	set, err := samples.openFor(ctx, model, opts)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	var answers []Answer
	next := 0
	for prediction, err := range model.PredictAll(ctx, set.Samples) {
		switch {
		case err == nil:
			answers = append(answers, Answer{set.Samples[next].Name, prediction})
		case opts.SkipBad && ctx.Err() == nil:
			opts.tell(nil, []string{err.Error()})
		default:
			return nil, err
		}
		next++
	}
	return answers, nil
}

// Calibrate returns a copy of the model that is adapted to the person whom the samples came from.
// Their labels may name new classes. Of the options, it uses Read and Note.
func Calibrate(ctx context.Context, model *Model, samples Data, opts Options) (*Model, error) {
	set, err := samples.openFor(ctx, model, opts)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	calibrated, err := model.Calibrate(ctx, set.Samples)
	if err != nil {
		return nil, err
	}
	opts.tell(calibrated.Notes(), nil)
	return calibrated, nil
}
