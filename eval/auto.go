package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/subtend/subtend/auto"
	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// A probe holds the traits of a few samples as they reach an auto, by sample.
type probe struct {
	spec   pipe.Spec
	traits map[int]auto.Traits
}

// plan looks only at the probed samples among the given ones, which are ascending.
func (p probe) plan(train []int) (auto.Plan, error) {
	var traits []auto.Traits
	for _, i := range train {
		if t, ok := p.traits[i]; ok {
			traits = append(traits, t)
		}
	}
	return auto.NewPlan(*p.spec.Auto(), traits)
}

// probeFor reads up to 64 of the given samples, passing over those with faults unless all have them.
func (st *study) probeFor(ctx context.Context, p *probe, among []int) error {
	if p.spec.Auto().Takes != "arrays" {
		return nil
	}
	index := evenly(among, 64)
	traits, faults := make([]auto.Traits, len(index)), make([]error, len(index))
	err := par.Do(ctx, len(index), func(k int) error {
		a, err := st.samples[index[k]].Read(ctx)
		if err == nil {
			a, err = p.spec.Prepared(a)
		}
		if faults[k] = err; err == nil {
			traits[k] = auto.TraitsOf(a)
		}
		return nil
	})
	for k, i := range index {
		if faults[k] == nil {
			p.traits[i] = traits[k]
		}
	}
	if err == nil && len(index) > 0 && !slices.Contains(faults, nil) {
		err = fmt.Errorf("%s: %w", st.samples[index[0]].Name, faults[0])
	}
	return err
}

// plannedSpecs returns the pipelines to prepare, with each auto's plans for the given training sets in its place.
func (st *study) plannedSpecs(ctx context.Context, trains ...[]int) (all []pipe.Spec, err error) {
	for _, spec := range st.specs {
		if spec.Auto() == nil {
			all = append(all, spec)
			continue
		}
		p := st.probes[spec.String()]
		if p == nil {
			p = &probe{spec, map[int]auto.Traits{}}
			st.probes[spec.String()] = p
		}
		for _, train := range trains {
			if len(slices.DeleteFunc(slices.Clone(train), func(i int) bool { _, ok := p.traits[i]; return !ok })) < min(16, len(train)) {
				err = st.probeFor(ctx, p, train)
			}
			plan, planErr := p.plan(train)
			planned, specErr := plan.Spec()
			if err = cmp.Or(err, planErr, specErr); err != nil {
				return nil, err
			}
			all = append(all, planned)
		}
	}
	return all, nil
}

// replan reads the samples again if some fold's training samples, seen alone, call for views that are not prepared.
func (st *study) replan(ctx context.Context, jobs []job) error {
	var trains [][]int
	for _, j := range jobs {
		trains = append(trains, j.train)
	}
	specs, err := st.plannedSpecs(ctx, trains...)
	if err != nil || !slices.ContainsFunc(specs, func(s pipe.Spec) bool { return !st.cache.Covers(s) }) {
		return err
	}
	return st.cache.Extend(ctx, specs)
}

// settle turns an auto into the pipeline that does best within a fold's training samples.
// outer is the training set whose plan applies; it holds those samples.
func (st *study) settle(ctx context.Context, spec pipe.Spec, f *pipe.Fold, outer []int) (pipe.Spec, string, error) {
	plan, err := st.probes[spec.String()].plan(outer)
	if err != nil {
		return spec, "", err
	}
	f, train := f.Landmarks(spec)
	spec, err = plan.Select(ctx, f, st.training(train).Labels, st.heldTogether(train))
	return spec, "auto reads the samples as " + plan.Reading, err
}

// heldTogether parts training samples, by their places in train, into what auto leaves out at once:
// the groups that inner folds keep apart if most classes span them, and else each sample with its copies.
func (st *study) heldTogether(train []int) [][]int {
	partBy := func(key func(i int) string) [][]int {
		keys := make([]string, len(train))
		for k, i := range train {
			keys[k] = key(i)
		}
		names, places := data.Index(keys)
		return learn.Labels{Of: places, Classes: len(names)}.Members()
	}
	if st.groups != nil {
		first := map[int]int{}
		for _, i := range slices.Backward(train) {
			first[st.unit[i]] = i
		}
		groups := partBy(func(i int) string { return st.groups[first[st.unit[i]]] })
		if 2*len(auto.Learnable(st.training(train).Labels, groups)) > len(train) {
			return groups
		}
	}
	return partBy(func(i int) string { return strconv.Itoa(st.unit[i]) })
}

// trainable lists the samples that some fold may train on.
func (st *study) trainable() []int {
	return slices.DeleteFunc(nd.Range(len(st.samples)), func(i int) bool { return st.isTest != nil && st.isTest[i] })
}
