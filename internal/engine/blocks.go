package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
)

// Processes that share a Shelf divide the rows into blocks, and each block is prepared by the first to come to it.
// A block has enough rows to keep some threads busy, and there are few enough files for a shared disk.
const fewestInBlock, mostBlocks = 32, 256

// A block is all that reading some rows has given. Its fields are exported to travel between processes.
type block struct {
	Runs     [][]pointRun // for each front: the points of the rows that have no fault
	Faults   map[int]string
	Times    map[string]time.Duration
	Notes    map[string]map[int]bool
	OfSource []byte // see Source.Save
}

// readShared is readAll for a Store that has a Shelf. The process that prepares a block
// takes it back from its saved form as the others do, so no result depends on which process that was.
func (s *Store) readShared(ctx context.Context, fronts []front, skipBad bool) ([][]frontPoint, error) {
	var frontKeys, keys []string
	for _, f := range fronts {
		frontKeys = append(frontKeys, f.key())
	}
	usable := s.Usable()
	blocks := slices.Collect(slices.Chunk(usable, max(fewestInBlock, (len(usable)+mostBlocks-1)/mostBlocks)))
	for _, rows := range blocks {
		keys = append(keys, fmt.Sprintf("points %q %v", frontKeys, rows))
	}
	byRow, held := make([][]frontPoint, len(s.faults)), int64(0)
	step := progress.Start(ctx, "reading", len(blocks))
	build := func(k int) ([]byte, error) { return Encode(s.prepareBlock(ctx, blocks[k], fronts, skipBad)) }
	return byRow, s.source.Shelf(ctx, keys, build, func(k int, content []byte) error {
		defer step()
		var b block
		err := Decode(content, &b)
		if err == nil {
			err = s.takeBlock(ctx, b, blocks[k], fronts, byRow)
		}
		if err != nil {
			return fmt.Errorf("the prepared samples cannot be loaded: %w", err)
		}
		for _, row := range blocks[k] {
			held += bytesOf(fronts, byRow[row])
		}
		return checkRoomForPoints(held)
	})
}

// prepareBlock reads some rows in a Store of their own, and so leaves s as it is.
func (s *Store) prepareBlock(ctx context.Context, rows []int, fronts []front, skipBad bool) (b block, err error) {
	own := emptyStore(s.source)
	points, err := own.read(ctx, rows, fronts, skipBad, func() {})
	if err != nil {
		return b, err
	}
	b = block{Runs: make([][]pointRun, len(fronts)), Faults: map[int]string{}, Times: own.times, Notes: own.notes}
	for _, row := range rows {
		if fault := own.faults[row]; fault != nil {
			b.Faults[row] = fault.Error()
		}
	}
	for k, f := range fronts {
		var ofFront []frontPoint
		for _, ofRow := range points {
			if ofRow != nil {
				ofFront = append(ofFront, ofRow[k])
			}
		}
		if b.Runs[k], err = runsOf(f.gives(), ofFront); err != nil {
			return b, fmt.Errorf("the prepared samples cannot be saved: %w", err)
		}
	}
	b.OfSource, err = s.source.Save(rows)
	return b, err
}

var errOtherWork = errors.New("they belong to other work")

// takeBlock puts a block's points in byRow, and adds all else that it holds to the Store.
func (s *Store) takeBlock(ctx context.Context, b block, rows []int, fronts []front, byRow [][]frontPoint) error {
	var sound []int
	for _, row := range rows {
		if fault, isBad := b.Faults[row]; isBad {
			s.faults[row] = errors.New(fault)
		} else {
			sound = append(sound, row)
		}
	}
	if len(b.Runs) != len(fronts) {
		return errOtherWork
	}
	for k, f := range fronts {
		points, err := pointsOf(ctx, f.gives(), b.Runs[k])
		if err != nil {
			return err
		}
		if len(points) != len(sound) {
			return errOtherWork
		}
		for i, row := range sound {
			byRow[row] = append(byRow[row], points[i])
		}
	}
	for key, took := range b.Times {
		s.times[key] += took
	}
	for text, noted := range b.Notes {
		maps.Copy(s.notedRows(text), noted)
	}
	return s.source.Restore(rows, b.OfSource)
}

// A pointRun is some points that follow each other, and can be saved together.
type pointRun struct {
	Sizes  [][]int    // of each point
	Saved  []byte     // the points as a model would keep them,
	Arrays []nd.Array // or else the arrays, which no model keeps
}

// runsOf saves points. A run has points with one number of axes, and stays far within the limit on a saved array.
func runsOf(kind *stage.Kind, points []frontPoint) (runs []pointRun, err error) {
	const enoughBytes = 4 << 20
	for len(points) > 0 && err == nil {
		var run pointRun
		var members []any
		for axes, size := len(points[0].sizes), 0; len(points) > 0; points = points[1:] {
			size += kind.Bytes(points[0].point)
			if members != nil && (size > enoughBytes || len(points[0].sizes) != axes) {
				break
			}
			members = append(members, points[0].point)
			run.Sizes = append(run.Sizes, points[0].sizes)
		}
		if kind == stage.Arrays {
			run.Arrays = stage.Typed[nd.Array](members)
		} else {
			var file bytes.Buffer
			err = modelfile.Write(&file, modelfile.Current, func(w *modelfile.Writer) { kind.Save(w, members) })
			run.Saved = file.Bytes()
		}
		runs = append(runs, run)
	}
	return runs, err
}

// pointsOf undoes runsOf.
func pointsOf(ctx context.Context, kind *stage.Kind, runs []pointRun) (points []frontPoint, err error) {
	for _, run := range runs {
		members := stage.Erased(run.Arrays)
		if kind != stage.Arrays {
			file := io.NewSectionReader(bytes.NewReader(run.Saved), 0, int64(len(run.Saved)))
			load := func(r *modelfile.Reader) { members = kind.Load(r) }
			if err := modelfile.Read(ctx, file, new(modelfile.Header), load); err != nil {
				return nil, err
			}
		}
		if len(members) != len(run.Sizes) {
			return nil, errOtherWork
		}
		for i, member := range members {
			points = append(points, frontPoint{member, run.Sizes[i]})
		}
	}
	return points, nil
}
