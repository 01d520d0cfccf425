package main

import (
	"context"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/examples/internal/paper"
)

// video makes Figures 9 to 11, of section 5.2. Figure 10 is a table.
func (s *study) video(ctx context.Context) error {
	set, err := s.Open(ctx, paper.Source{
		Name: "the lip digits", Path: s.lips, Options: paper.Videos,
		StandIn: "avletters", Picked: "the letters A to E of avletters",
		Pick:     func(all []data.Sample) []data.Sample { return paper.Labelled(all, "A", "B", "C", "D", "E") },
		Simulate: func() (*data.Set, error) { return paper.Simulate(10, paper.Ripples) },
	})
	if err != nil {
		return err
	}
	defer set.Close()
	if err := s.WriteSamples(ctx, "figure-9", set, "arrange"); err != nil {
		return err
	}

	repeats := 25
	if set.Origin == paper.Simulated {
		repeats = 2
	}
	table := comparison{name: "figure-10", header: []string{"method"}, split: "holdout:0.5", repeats: repeats}
	for _, m := range videoKernels {
		table.rows = append(table.rows, row{names: []string{m.name}, ours: centred(m), authors: m.with(m.authors)})
	}
	for _, m := range videoBaselines {
		table.rows = append(table.rows, row{names: []string{m.name}, ours: centred(m)})
	}
	if err := s.writeComparison(ctx, set, table); err != nil {
		return err
	}

	curves := learningCurves{
		name: "figure-11", methods: videoKernels, percents: []float64{10, 20, 40, 60, 80}, repeats: repeats,
	}
	for _, m := range videoKernels {
		curves.pipelines = append(curves.pipelines, centred(m))
	}
	return s.writeLearningCurves(ctx, set, curves)
}

// centred removes each clip's mean frame, which is mostly its speaker's looks. The authors' code does not.
func centred(m method) string { return "center | " + m.name }
