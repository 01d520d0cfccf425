package auto

import (
	"context"
	"errors"

	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/nd"
)

// Probes are all that a Planner has seen of the samples, by row. With them, another Planner makes the same plans.
type Probes map[int]survey.Traits

// Probes returns what the Planner has seen so far.
func (p *Planner) Probes() Probes { return p.probed }

// SetProbes replaces what the Planner has seen.
func (p *Planner) SetProbes(probes Probes) { p.probed = probes }

// PlanFromProbes is Plan, but fails where that would read a sample.
func (p *Planner) PlanFromProbes(ctx context.Context, rows []int) (Plan, error) {
	blind := *p
	blind.Source.Load = func(context.Context, int) (nd.Array, error) {
		return nd.Array{}, errors.New("it has not been read")
	}
	return blind.Plan(ctx, rows)
}
