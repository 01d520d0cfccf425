package pipe

import (
	"slices"

	"github.com/subtend/subtend/internal/catalogue"
	"github.com/subtend/subtend/internal/stage"
)

// A Stage describes one stage of the notation.
type Stage struct {
	Name    string   `json:"name"`
	Role    string   `json:"role"`
	Takes   []string `json:"takes"`
	Gives   []string `json:"gives"` // for each of Takes
	Help    string   `json:"help"`
	Options []Option `json:"options"`
}

// An Option is a setting of a stage: one of Words, or a number from Min to Max if Max is above Min.
type Option = stage.Option

// A Preset is a name for a chain of stages.
type Preset = catalogue.Preset

// Presets lists the presets.
func Presets() []Preset { return slices.Clone(catalogue.Presets) }

// Stages lists the stages, by role.
func Stages() []Stage {
	var all []Stage
	for _, row := range catalogue.Stages {
		at := slices.IndexFunc(all, func(s Stage) bool { return s.Name == row.Name })
		if at < 0 {
			at = len(all)
			options := append([]Option{}, row.Options...)
			all = append(all, Stage{Name: row.Name, Role: roleOf(row), Help: row.Help, Options: options})
		}
		all[at].Takes = append(all[at].Takes, row.In.Name)
		all[at].Gives = append(all[at].Gives, row.Out.Name)
	}
	slices.SortStableFunc(all, func(a, b Stage) int {
		return slices.Index(roles, a.Role) - slices.Index(roles, b.Role)
	})
	return all
}

var roles = []string{"prepare", "make a point", "reduce or map", "distance", "kernel", "learn"}

func roleOf(s *stage.Stage) string {
	switch {
	case s.Out == stage.Scores:
		return "learn"
	case s.Out == stage.KernelValues:
		return "kernel"
	case s.Out == stage.Distances:
		return "distance"
	case s.Out == stage.Arrays:
		return "prepare"
	case s.In == stage.Arrays:
		return "make a point"
	}
	return "reduce or map"
}
