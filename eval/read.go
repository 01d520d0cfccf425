package eval

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/auto"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/novelty"
	"github.com/subtend/subtend/nd"
)

// read settles the Reading on the samples that some fold may train on, and then reads them all into the Store.
// It leaves out whichever of those another machine has done.
func (st *study) read(ctx context.Context, set *data.Set, opts Options) error {
	needsStore := st.shared.found == nil
	for _, spec := range st.specs {
		if err := engine.CheckRoom(spec, len(st.samples)); err != nil && needsStore {
			return err
		}
	}
	isTest := func(i int) bool { return st.isTest != nil && st.isTest[i] }
	trainable := slices.DeleteFunc(nd.Range(len(st.samples)), isTest)
	if len(trainable) == 0 {
		return fmt.Errorf("%s leaves 0 samples to train on", st.split)
	}
	if err := st.settle(ctx, set, trainable); err != nil {
		return err
	}
	switch {
	case needsStore:
		if err := st.fillStore(ctx, trainable, opts); err != nil {
			return err
		}
	case st.shared.found.Digests == nil:
		st.found = st.assume()
	default:
		st.found = *st.shared.found
	}
	st.digests = st.found.Digests
	for i := range st.samples {
		fault, isBad := st.found.Faults[i]
		if !isBad {
			st.usable = append(st.usable, i)
		} else if !st.isSplice(i) {
			st.skipped = append(st.skipped, fault)
		}
	}
	st.notes = append(st.notes, st.found.Notes...)
	st.noteUnusedGuess(st.settled)
	st.readingNotes = slices.Clone(st.notes)
	return nil
}

func (st *study) settle(ctx context.Context, set *data.Set, trainable []int) error {
	if st.shared.reading != nil {
		st.settled = *st.shared.reading
	} else {
		reading, surveyed, err := set.Subset(nd.Pick(st.samples, trainable)).Settle(ctx)
		if err != nil {
			return err
		}
		for k, i := range trainable {
			st.samples[i] = surveyed[k]
		}
		st.settled = reading
	}
	st.reading = st.settled.Unguessed()
	return nil
}

// fillStore reads the samples into the Store, and keeps what it finds.
func (st *study) fillStore(ctx context.Context, trainable []int, opts Options) error {
	if opts.keepsModel {
		st.addSplices(opts)
		trainable = nd.Range(len(st.samples))
		st.movements = make([]data.Movement, len(st.samples))
	}
	if opts.keepsModel || st.personal.any() {
		st.textures = make([]novelty.Texture, len(st.samples))
	}
	st.digests = make([]data.Digest, len(st.samples))
	st.shapes = make([][]int, len(st.samples))
	st.startPlanners(st.settled)

	plans, err := st.plan(ctx, trainable)
	if err != nil {
		return err
	}
	st.store, err = engine.NewStore(ctx, st.sharedSource(), st.withViewsOf(plans), opts.SkipBad)
	if err != nil {
		return err
	}
	st.found = findings{Digests: st.digests, Faults: map[int]string{}, Notes: st.store.Notes()}
	for i := range st.samples {
		if fault := st.store.Fault(i); fault != nil {
			st.digests[i], st.found.Faults[i] = data.Digest{}, fault.Error()
		}
	}
	return nil
}

func (st *study) source(load func(context.Context, int) (nd.Array, error)) engine.Source {
	source := engine.Source{Load: load, Parts: st.parts()}
	for _, s := range st.samples {
		source.Names = append(source.Names, s.Name)
	}
	source.Groups = func(column string, rows []int) ([]string, error) {
		return data.Column(nd.Pick(st.samples, rows), column)
	}
	return source
}

// parts names the samples that a fold's tables are among. Those of a given test set are never compared with each other.
func (st *study) parts() []string {
	if st.isTest == nil {
		return st.within
	}
	parts := make([]string, len(st.samples))
	for i, isTest := range st.isTest {
		parts[i] = fmt.Sprint(isTest, " ", st.withinOf(i))
	}
	return parts
}

// conformed reads a sample, and holds it to the Reading.
func (st *study) conformed(ctx context.Context, i int) (nd.Array, error) {
	a, err := st.samples[i].Read(ctx)
	if err != nil {
		return a, err
	}
	return st.reading.Conform(a)
}

// load is conformed, and also keeps what the study needs to know of the sample.
func (st *study) load(ctx context.Context, i int) (nd.Array, error) {
	a, err := st.conformed(ctx, i)
	if err != nil || st.shapes[i] != nil {
		return a, err
	}
	st.shapes[i] = slices.Clone(a.Shape)
	switch {
	case st.isSplice(i): // its Source says what it copies
	case st.hasFolds:
		st.digests[i] = data.DigestOf(a)
	default:
		st.digests[i] = data.ExactDigestOf(a)
	}
	if st.textures != nil {
		st.textures[i] = novelty.TextureOf(a)
	}
	if st.movements != nil {
		st.movements[i] = st.reading.MovementOf(a)
	}
	return a, nil
}

// noteUnusedGuess warns the writer of a pipeline that it may be given its samples the wrong way round.
func (st *study) noteUnusedGuess(reading data.Reading) {
	asWritten := func(spec notation.Spec) bool { return !spec.IsAuto() && !spec.Transposes() && spec.Rank() > 0 }
	if reading.Basis == data.Guessed && slices.ContainsFunc(st.specs, asWritten) {
		const format = "the samples are %s, and the pipeline takes time to run along their columns; " +
			"if it runs down their rows, add --axes %s"
		st.note(format, nd.ShapeText(reading.Shape), nd.RolesText(reading.Roles(), ","))
	}
}

// plans has a plan for each auto of the study, by its text.
type plans map[string]auto.Plan

func (st *study) startPlanners(reading data.Reading) {
	st.planners = map[string]*auto.Planner{}
	for _, spec := range st.specs {
		if spec.IsAuto() {
			st.planners[spec.String()] = &auto.Planner{Spec: spec, Reading: reading, Source: st.source(st.conformed)}
		}
	}
}

// plan has each auto propose its views for some training samples.
func (st *study) plan(ctx context.Context, train []int) (plans, error) {
	all := plans{}
	for _, text := range slices.Sorted(maps.Keys(st.planners)) {
		plan, err := st.planWith(ctx, st.planners[text], train)
		if err != nil {
			return nil, err
		}
		all[text] = plan
	}
	return all, nil
}

// planAndPrepare is plan, and reads the samples again if these, seen alone, call for views that are not prepared.
func (st *study) planAndPrepare(ctx context.Context, train []int) (plans, error) {
	if st.store == nil { // the study fits nothing
		return nil, nil
	}
	plans, err := st.plan(ctx, train)
	if err != nil {
		return nil, err
	}
	return plans, st.store.Extend(ctx, st.withViewsOf(plans))
}

// withViewsOf returns the study's pipelines, with the views of its plan in the place of each auto.
func (st *study) withViewsOf(plans plans) []notation.Spec {
	specs := slices.Clone(st.specs)
	for i, spec := range specs {
		if spec.IsAuto() {
			specs[i] = plans[spec.String()].Views()
		}
	}
	return specs
}
