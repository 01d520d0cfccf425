package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/auto"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/novelty"
)

// sharing says what a study may take from other machines, and need not work out. The zero value takes nothing.
type sharing struct {
	reading *data.Reading // if it has been settled
	// found takes the place of reading the samples. Such a study can be split and reported on, but fits nothing.
	found *findings
	shelf engine.Shelf
	files fileList
}

// findings are what a report needs of reading the samples. The fields are exported to travel between machines.
// The zero value assumes that every sample can be used, and that none copies another.
type findings struct {
	Digests []data.Digest
	Faults  map[int]string // by sample
	Notes   []string
}

// assume completes the zero findings. The only faults that show without reading are missing labels.
func (st *study) assume() findings {
	found := findings{Digests: make([]data.Digest, len(st.samples)), Faults: map[int]string{}}
	for i, s := range st.samples {
		if st.hasFolds && s.Label == "" {
			found.Faults[i] = s.Name
		}
	}
	return found
}

// A sampleRecord is what load keeps of a sample.
type sampleRecord struct {
	Shape   []int
	Digest  data.Digest
	Texture novelty.Texture
}

// sharedSource is the source of the study's Store. What load keeps of a sample travels with its points.
func (st *study) sharedSource() engine.Source {
	source := st.source(st.load)
	source.Shelf = st.shared.shelf
	source.Save = func(rows []int) ([]byte, error) {
		records := make([]sampleRecord, len(rows))
		for k, i := range rows {
			records[k] = sampleRecord{Shape: st.shapes[i], Digest: st.digests[i]}
			if st.textures != nil {
				records[k].Texture = st.textures[i]
			}
		}
		return engine.Encode(records, st.checkUnchanged(rows))
	}
	source.Restore = func(rows []int, saved []byte) error {
		var records []sampleRecord
		if err := engine.Decode(saved, &records); err != nil {
			return err
		}
		if len(records) != len(rows) {
			return errors.New("they belong to other work")
		}
		for k, i := range rows {
			st.shapes[i], st.digests[i] = records[k].Shape, records[k].Digest
			if st.textures != nil {
				st.textures[i] = records[k].Texture
			}
		}
		return nil
	}
	return source
}

// checkUnchanged keeps samples off the shelf if they were read from other files than the plan was made for.
func (st *study) checkUnchanged(rows []int) error {
	checked := map[string]bool{}
	for _, i := range rows {
		if s := st.samples[i]; !checked[s.File] {
			checked[s.File] = true
			if err := st.shared.files.checkUnchanged(s); err != nil {
				return err
			}
		}
	}
	return nil
}

// planWith has one auto propose its views. If it must look at samples for that, one machine does so for all.
func (st *study) planWith(ctx context.Context, planner *auto.Planner, train []int) (auto.Plan, error) {
	if st.shared.shelf == nil {
		return planner.Plan(ctx, train)
	}
	if plan, err := planner.PlanFromProbes(ctx, train); err == nil {
		return plan, nil
	}
	key := fmt.Sprintf("probes %q %v %v", planner.Spec, train, rowsOf(planner.Probes()))
	probes, err := engine.Share(ctx, st.shared.shelf, key, func() (auto.Probes, error) {
		if _, err := planner.Plan(ctx, train); err != nil {
			return nil, err
		}
		return planner.Probes(), st.checkUnchanged(rowsOf(planner.Probes()))
	})
	if err != nil {
		return auto.Plan{}, err
	}
	planner.SetProbes(probes)
	return planner.Plan(ctx, train)
}

func rowsOf[T any](byRow map[int]T) []int { return slices.Sorted(maps.Keys(byRow)) }
