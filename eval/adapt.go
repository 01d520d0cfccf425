package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/model"
	"github.com/subtend/subtend/internal/notation"
)

// An Adaptation is a way for a model to learn a held-out group from its samples, without their labels.
type Adaptation string

const (
	// AdaptAll scores the samples after adapting to all of them, as calibrating on them would.
	AdaptAll Adaptation = "all"
	// AdaptLive takes the samples in a seeded random order, and answers each from the earlier ones only.
	AdaptLive Adaptation = "live"
)

// Personal says what a model may learn of a held-out group before it is scored.
type Personal struct {
	Adapt Adaptation `json:"adapt,omitempty"`
	// Calibrate is how many of the group's first samples of each class are given with their labels, and not scored.
	Calibrate int `json:"calibrate,omitempty"`
}

func (p Personal) any() bool { return p != Personal{} }

func (p Personal) check(regresses bool) error {
	switch {
	case p.Adapt != "" && p.Adapt != AdaptAll && p.Adapt != AdaptLive:
		return fmt.Errorf("the adaptation must be %s or %s, not %q", AdaptAll, AdaptLive, p.Adapt)
	case p.Calibrate < 0:
		return fmt.Errorf("the examples of each class for calibration cannot number %d", p.Calibrate)
	case p.Adapt != "" && regresses:
		return engine.ErrCannotAdapt
	}
	return nil
}

// usersOf parts some held-out samples into those that one model would learn: by person, where that is known.
func (st *study) usersOf(samples []int) (users [][]int) {
	keys := make([]string, len(st.samples))
	for _, i := range samples {
		keys[i] = st.samples[i].Columns[data.Subject]
	}
	if st.groups == nil { // there is one person, or the people are the classes
		clear(keys)
	}
	names, members := membersOf(keys, samples)
	for _, name := range names {
		users = append(users, members[name])
	}
	return users
}

// setExamplesAside takes each user's first samples of each class out of a fold's test samples.
// Those that overlap them go too.
func (st *study) setExamplesAside(f *fold) error {
	used := map[int]bool{}
	for _, user := range st.usersOf(f.test) {
		for _, members := range st.labels(user).Members() {
			for _, place := range members[:min(st.personal.Calibrate, len(members))] {
				f.examples = append(f.examples, user[place])
				used[st.unit[user[place]]] = true
			}
		}
	}
	f.test = slices.DeleteFunc(slices.Clone(f.test), func(i int) bool { return used[st.unit[i]] })
	if len(f.test) == 0 {
		const format = "calibrating on %d samples of each class leaves none to test in fold %s; calibrate on fewer"
		return fmt.Errorf(format, st.personal.Calibrate, f.name)
	}
	return nil
}

// personalScores makes the model that Train would, and has it learn each user of a job as a saved model would.
// The engine's fold holds out the job's test samples, and then its examples.
func (st *study) personalScores(ctx context.Context, f *engine.Fold, spec notation.Spec, j *job) ([][]float64, error) {
	trained, err := model.Train(ctx, f, spec, st.describe())
	if err != nil {
		return nil, err
	}
	recordings, err := f.Recordings(trained.Fitted())
	if err != nil {
		return nil, err
	}
	heldOut, queries := slices.Concat(j.test, j.examples), map[int]model.Query{}
	for k, i := range heldOut {
		queries[i] = model.Query{Recording: recordings[k], Texture: st.textures[i]}
	}
	scores := make([][]float64, len(j.test))
	for _, members := range st.usersOf(heldOut) {
		var u user
		var places []int // of its test samples in the job
		for _, i := range members {
			if place, isTested := slices.BinarySearch(j.test, i); isTested {
				u.tested, places = append(u.tested, queries[i]), append(places, place)
			} else {
				u.examples, u.taught = append(u.examples, st.samples[i]), append(u.taught, queries[i])
			}
		}
		if u.tested == nil {
			continue
		}
		predictions, err := st.answer(ctx, trained, u)
		if err != nil {
			return nil, err
		}
		for k, p := range predictions {
			scores[places[k]] = p.Scores
		}
	}
	return scores, nil
}

// A user is the held-out samples of one person. The tested ones come without their labels.
type user struct {
	examples       []data.Sample
	taught, tested []model.Query
}

func (st *study) answer(ctx context.Context, m *model.Model, u user) (predictions []model.Prediction, err error) {
	samples, queries := u.examples, u.taught
	if st.personal.Adapt == AdaptAll {
		samples = slices.Concat(samples, make([]data.Sample, len(u.tested)))
		queries = slices.Concat(queries, u.tested)
		if !m.Fitted().Adapts() && !m.Fitted().Spec().Recentres() {
			return nil, engine.ErrCannotAdapt
		}
	}
	if len(samples) > 0 {
		calibrated, err := m.CalibrateOn(ctx, samples, queries)
		if err != nil && !errors.Is(err, model.ErrAllUnknown) {
			return nil, err
		}
		m = cmp.Or(calibrated, m)
	}
	if st.personal.Adapt != AdaptLive {
		return m.Decide(ctx, u.tested)
	}
	live, err := m.Live(ctx)
	if err != nil {
		return nil, err
	}
	predictions = make([]model.Prediction, len(u.tested))
	for _, k := range st.rng(-2).Perm(len(u.tested)) {
		if predictions[k], err = live.Decide(ctx, u.tested[k]); err != nil {
			return nil, err
		}
	}
	return predictions, nil
}

// unadapted returns the jobs with the scores that one row had before it learned its users.
func unadapted(jobs []job, row int) []job {
	jobs = slices.Clone(jobs)
	for k := range jobs {
		jobs[k].trials = slices.Clone(jobs[k].trials)
		jobs[k].trials[row].Scores = jobs[k].trials[row].Unadapted
	}
	return jobs
}
