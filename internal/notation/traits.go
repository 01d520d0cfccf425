package notation

import (
	"fmt"
	"slices"

	"github.com/subtend/subtend/internal/stage"
)

// What a pipeline is like follows from what its stages say of themselves.

// Auto returns the options of auto, if the pipeline ends in it.
func (s Spec) Auto() (options stage.AutoOp, ok bool) {
	if s.learner != nil {
		options, ok = s.learner.Ops[0].(stage.AutoOp)
	}
	return options, ok
}

// IsAuto reports whether the pipeline ends in auto.
func (s Spec) IsAuto() bool {
	_, ok := s.Auto()
	return ok
}

// Recentres reports whether the pipeline uses a new person's unlabelled recordings.
func (s Spec) Recentres() bool {
	options, _ := s.Auto()
	usesGroups := func(step stage.Step) bool { return step.UsesGroups }
	return options.Recenter != "" || slices.ContainsFunc(s.steps(), usesGroups)
}

// Memorises reports whether some stage's training points come out unlike new ones.
func (s Spec) Memorises() bool {
	return slices.ContainsFunc(s.steps(), func(step stage.Step) bool { return step.Memorises })
}

// Transposes reports whether every view starts by saying that time lies on the other side of its samples.
func (s Spec) Transposes() bool {
	startsOtherwise := func(v View) bool { return len(v) == 0 || !v[0].Transposes }
	return len(s.views) > 0 && !slices.ContainsFunc(s.views, startsOtherwise)
}

// IgnoresGain reports whether multiplying a recording by a constant changes nothing.
func (s Spec) IgnoresGain() bool {
	for _, v := range s.views {
		first := slices.IndexFunc(v, func(step stage.Step) bool { return step.Gain != stage.FollowsGain })
		if first < 0 || v[first].Gain == stage.BendsGain {
			return false
		}
	}
	return true
}

// Rank returns the most axes that the pipeline takes a sample to have, or 0 if it takes any.
func (s Spec) Rank() int {
	for _, step := range s.steps() {
		if step.Rank > 0 || step.Out != stage.Arrays {
			return step.Rank
		}
	}
	return 0
}

// Compares reports whether the pipeline is of use only on several samples, as it fits or measures.
// Cropping vectors to one size does not count.
func (s Spec) Compares() bool {
	return slices.ContainsFunc(s.steps(), func(step stage.Step) bool {
		_, worksAlone := step.Ops[0].(stage.EachOp)
		return !worksAlone
	})
}

// EndsInDistance reports whether the pipeline's output is a table of distances.
func (s Spec) EndsInDistance() bool {
	return !s.Learns() && len(s.views) == 1 && s.views[0].Gives() == stage.Distances
}

// CheckRegression refuses a learner that cannot estimate numbers.
func (s Spec) CheckRegression() error {
	if s.learner == nil || s.learner.Regresses {
		return nil
	}
	return fmt.Errorf("%s tells classes apart, and cannot estimate numbers; use ridge, direct or knn", s.learner.Name)
}
