// Package engine fits pipelines and applies them. Evaluation, training, prediction and calibration all go through it.
//
//	a Store reads each sample once, and runs what learns nothing
//	a Fold fits a pipeline on some of the Store's rows, which gives a Fitted
//	a Fitted scores a Pass: the fold's held-out rows, or new recordings
//
// The engine reads no file, and is given only the labels of training rows, so it cannot see a test label.
package engine

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/subtend/subtend/internal/memlimit"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/stage"
)

// A task is one operation at its place in a view.
type task struct {
	op    stage.Op
	stage string // its stage's name
	place int    // of that stage in the view, as the pipeline is written
	key   string // spells out all that leads to its result; views that start alike have equal keys

	inputKey string // that of the task before

	reach stage.Reach // nil unless it is a filter
}

// folder names the task's state in a model file.
func (t task) folder() string { return fmt.Sprint(t.place, "-", t.stage) }

// A front is the start of a view that can run on one sample, before anything is fitted.
type front []task

func (f front) key() string {
	if len(f) == 0 {
		return ""
	}
	return f[len(f)-1].key
}

// gives returns the kind of point that the front ends in.
func (f front) gives() *stage.Kind {
	if len(f) == 0 {
		return stage.Arrays
	}
	return f[len(f)-1].op.(stage.EachOp).Gives
}

// A viewPlan sorts a view's operations by the part that they play.
type viewPlan struct {
	front  front
	maps   []task      // from the first fit on
	points *stage.Kind // that the last of those gives
	metric *task       // nil if the view ends in points
	kernel *task       // nil if it ends in points or distances
}

// A plan is a pipeline, laid out for running.
type plan struct {
	spec    notation.Spec
	views   []viewPlan
	learner *task
}

func planOf(spec notation.Spec) plan {
	p := plan{spec: spec}
	for _, steps := range spec.Views() {
		if spec.Learns() { // a learner may start with maps and a metric of its own
			steps = append(slices.Clip(steps), *spec.Learner())
		}
		v := viewPlan{points: stage.Arrays}
		for _, t := range tasksOf(steps) {
			switch op := t.op.(type) {
			case stage.EachOp:
				v.points = op.Gives
				if v.maps == nil {
					v.front = append(v.front, t)
				} else {
					v.maps = append(v.maps, t)
				}
			case stage.FitOp:
				v.points = op.Gives
				v.maps = append(v.maps, t)
			case stage.Metric:
				v.metric = &t
			case stage.KernelOp:
				v.kernel = &t
			default:
				p.learner = &t
			}
		}
		p.views = append(p.views, v)
	}
	return p
}

func tasksOf(steps notation.View) (tasks []task) {
	chain, key := "", ""
	for place, step := range steps {
		chain += step.String() + " | "
		for k, op := range step.Ops {
			t := task{op: op, stage: step.Name, place: place, inputKey: key, reach: step.Reach}
			key = chain + strconv.Itoa(k)
			t.key = key
			tasks = append(tasks, t)
		}
	}
	return tasks
}

func (p plan) fronts() []front {
	fronts := make([]front, len(p.views))
	for i, v := range p.views {
		fronts[i] = v.front
	}
	return fronts
}

// ruleLearner returns the learner, if it is one that reads tables.
func (p plan) ruleLearner() stage.RuleLearner {
	if p.learner == nil {
		return nil
	}
	op, _ := p.learner.op.(stage.RuleOp)
	return op.Learner
}

// process returns the learner, if it is a Gaussian process.
func (p plan) process() stage.Process {
	process, _ := p.ruleLearner().(stage.Process)
	return process
}

// takesLandmarks reports whether the learner can do without a table among all the samples.
func (p plan) takesLandmarks() bool {
	learner, ok := p.ruleLearner().(stage.LandmarkLearner)
	return p.spec.IsAuto() || ok && learner.TakesLandmarks()
}

// CheckRoom refuses, before any sample is read, a pipeline whose table among n samples would not fit in memory.
func CheckRoom(spec notation.Spec, n int) error {
	p := planOf(spec)
	if p.ruleLearner() == nil || p.takesLandmarks() {
		return nil
	}
	return memlimit.CheckTable(n)
}
