// Package auto turns the stage auto into an ordinary pipeline. A Planner proposes the views that suit
// the samples, and Resolve weighs them by how well they predict groups that are left out of the training samples.
package auto

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/nd"
)

// A plan rests on up to mostProbed training samples, and on at least fewestProbed if there are so many.
const mostProbed, fewestProbed = 64, 16

// A Planner makes the plans of one pipeline that ends in auto. It is for one goroutine.
type Planner struct {
	Spec    notation.Spec
	Reading data.Reading
	Source  engine.Source

	probed map[int]survey.Traits // by row, as the samples reach auto
}

// A Plan is what the samples were taken for, and the views that suit such samples.
type Plan struct {
	Description string
	spec        notation.Spec
	// families are rivals, for samples that can be read in more than one way.
	families []family
}

// A family is a list of views that end in a kernel. Their sum is a pipeline.
type family []notation.View

// Plan proposes views for some training rows. It looks at no other rows, and at no label.
func (p *Planner) Plan(ctx context.Context, rows []int) (Plan, error) {
	before := p.Spec.Views()[0]
	proposed, err := p.propose(ctx, before, rows)
	if err != nil {
		return Plan{}, err
	}
	options, _ := p.Spec.Auto()
	plan := Plan{Description: proposed.name, spec: p.Spec}
	for _, views := range proposed.families {
		var f family
		for _, v := range views {
			spec, err := before.Then(v.text(options.Recenter))
			if err != nil {
				return Plan{}, err
			}
			f = append(f, lightened(spec.Views()[0]))
		}
		plan.families = append(plan.families, f)
	}
	return plan, nil
}

// Views returns a pipeline with every view of the plan, for a Store to prepare.
func (p Plan) Views() notation.Spec { return notation.Sum(slices.Concat(p.families...), nil) }

func (p *Planner) propose(ctx context.Context, before notation.View, rows []int) (proposal, error) {
	switch kind := before.Gives(); kind {
	case stage.Vectors:
		return as(kind.Name, vectorViews("")), nil
	case stage.SPDs:
		return as(kind.Name, spdViews("", geom.MaxOrder)), nil
	case stage.Products:
		return as(kind.Name, []view{{"", "logeuclid"}}), nil
	}
	if err := checkSizesAreKnown(before); err != nil {
		return proposal{}, err
	}
	traits, err := p.probe(ctx, rows)
	if err != nil {
		return proposal{}, err
	}
	s := survey.Summarise(traits)
	roles, turn := s.Typical().Roles(), ""
	kind, rivals := p.Reading.Kind, p.Reading.Rivals
	lostPoints := kind == data.Points && s.Typical().Axis(0).Names == nil
	if !sameRoles(roles, p.Reading.Roles()) || s.Complex != p.Reading.Complex || lostPoints {
		// The stages before auto have changed what the samples are.
		kind, rivals = data.KindOf(roles, s.Complex), nil
	} else if p.Reading.Basis == data.Guessed && !reshapes(before) {
		roles, turn = p.Reading.Roles(), "transpose | "
	}
	if !s.Typical().IsStandard() && !findsAxesByRole(kind, roles) {
		turn = "arrange | "
	}
	proposed, err := proposalFor(kind, rivals, s.Standard(roles))
	if turn != "" {
		proposed = proposed.after(turn)
	}
	if turn != "" && p.Reading.Basis != data.Stated { // where the files or the user say so, it is no news
		proposed.name += ", with time on the other axis"
	}
	return proposed, err
}

// checkSizesAreKnown refuses stages whose arrays have no known size until they are fitted. A last clip changes none.
func checkSizesAreKnown(before notation.View) error {
	at := slices.IndexFunc(before, isFitted)
	switch {
	case at < 0 || before[at].Name == "clip" && at == len(before)-1:
		return nil
	case before[at].Name == "clip":
		return errors.New("auto sizes its views before clip is fitted, so put clip last of the stages before auto")
	}
	const format = "auto sizes its views before anything is fitted, so it cannot take the arrays that follow %[1]s; " +
		"leave %[1]s out, as auto tries whiten and xdawn by itself, or name the rest, as in '%[1]s | flat | lda'"
	return fmt.Errorf(format, before[at].Name)
}

func isFitted(step stage.Step) bool {
	return slices.ContainsFunc(step.Ops, func(op stage.Op) bool {
		_, learns := op.(stage.FitOp)
		return learns
	})
}

func sameRoles(a, b []nd.Role) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// reshapes reports whether the user's own stages have a say in which axis is time.
func reshapes(before notation.View) bool {
	return slices.ContainsFunc(before, func(step stage.Step) bool { return step.Transposes || step.Rank > 0 })
}

// probe returns the traits of some of the rows. It reads more only if too few of them have been read before.
func (p *Planner) probe(ctx context.Context, rows []int) ([]survey.Traits, error) {
	known := func() (traits []survey.Traits) {
		for _, row := range rows {
			if t, ok := p.probed[row]; ok {
				traits = append(traits, t)
			}
		}
		return traits
	}
	if traits := known(); len(traits) > 0 && len(traits) >= min(fewestProbed, len(rows)) {
		return traits, nil
	}
	if err := p.read(ctx, survey.Evenly(rows, mostProbed)); err != nil {
		return nil, err
	}
	return known(), nil
}

// read passes over the rows that have faults, unless they all do.
func (p *Planner) read(ctx context.Context, rows []int) error {
	if len(rows) == 0 {
		return errors.New("there is no training sample to look at")
	}
	traits, faults := make([]survey.Traits, len(rows)), make([]error, len(rows))
	err := par.Do(ctx, len(rows), func(k int) error {
		a, err := p.Source.Load(ctx, rows[k])
		if err == nil {
			a, err = engine.Prepared(ctx, p.Spec, a)
		}
		if err == nil {
			traits[k] = survey.Of(a)
		}
		faults[k] = err
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	if !slices.Contains(faults, nil) {
		return fmt.Errorf("%s: %w", p.Source.Names[rows[0]], faults[0])
	}
	if p.probed == nil {
		p.probed = map[int]survey.Traits{}
	}
	for k, row := range rows {
		if faults[k] == nil {
			p.probed[row] = traits[k]
		}
	}
	return nil
}
