package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/subtend/subtend/internal/memlimit"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
)

// A Source is all that a Store knows of its samples, which it counts in rows.
type Source struct {
	Names []string
	// Load reads one sample, which must pass its Check. It may be called again for the same row.
	Load func(ctx context.Context, row int) (nd.Array, error)
	// Groups returns the rows' values in a column such as subject.
	Groups func(column string, rows []int) ([]string, error)
	// Parts, if it is set, names a part for each row. Folds that keep to one part share tables among only its rows.
	Parts []string

	// Shelf, if it is set, shares the Store's work with other processes that have the same Source.
	Shelf Shelf
	// A row that another process has read is not loaded here. So Save returns whatever Load
	// has kept of some rows, and Restore is given that in its place. Only a Shelf needs them.
	Save    func(rows []int) ([]byte, error)
	Restore func(rows []int, saved []byte) error
}

// A Store holds the work that no fold can influence: what each view makes of a sample before
// its first fit, and distances among those points. Folds may use it at the same time.
type Store struct {
	source  Source
	faults  []error            // by row
	columns map[string]*column // by the key of their front

	mu    sync.Mutex
	times map[string]time.Duration // of each task by its key, and of reading by ""
	notes map[string]map[int]bool  // the rows that each thing was noted of
}

// A column holds the points that one front gives.
type column struct {
	front  front
	points []any // by row; nil for a sample with a fault
	usual  []int // their sizes

	mu     sync.Mutex
	tables map[tableKey]*par.Once[sharedTable]
}

// NewStore reads each sample once and runs the fronts of all the pipelines on it.
// The first fault ends the work, unless skipBad is set.
func NewStore(ctx context.Context, source Source, specs []notation.Spec, skipBad bool) (*Store, error) {
	s := emptyStore(source)
	if err := s.add(ctx, specs, skipBad); err != nil {
		return nil, err
	}
	return s, nil
}

func emptyStore(source Source) *Store {
	return &Store{
		source:  source,
		faults:  make([]error, len(source.Names)),
		columns: map[string]*column{},
		times:   map[string]time.Duration{},
		notes:   map[string]map[int]bool{},
	}
}

// Extend reads the usable samples again if some of the pipelines have new fronts. No fold may be at work meanwhile.
func (s *Store) Extend(ctx context.Context, specs []notation.Spec) error {
	return s.add(ctx, specs, false)
}

func (s *Store) add(ctx context.Context, specs []notation.Spec, skipBad bool) error {
	var fronts []front
	for _, spec := range specs {
		for _, f := range planOf(spec).fronts() {
			known := func(other front) bool { return other.key() == f.key() }
			if s.columns[f.key()] == nil && !slices.ContainsFunc(fronts, known) {
				fronts = append(fronts, f)
			}
		}
	}
	if fronts == nil {
		return nil
	}
	byRow, err := s.readAll(ctx, fronts, skipBad)
	if err != nil {
		return err
	}
	for k, f := range fronts {
		if err := s.addColumn(f, func(row int) frontPoint { return byRow[row][k] }, skipBad); err != nil {
			return err
		}
	}
	if s.Usable() == nil {
		return fmt.Errorf("no sample can be used: %w", cmp.Or(cmp.Or(s.faults...), errors.New("there are none")))
	}
	return nil
}

// readAll returns each usable row's point for each front.
func (s *Store) readAll(ctx context.Context, fronts []front, skipBad bool) ([][]frontPoint, error) {
	if s.source.Shelf != nil {
		return s.readShared(ctx, fronts, skipBad)
	}
	return s.read(ctx, nd.Range(len(s.faults)), fronts, skipBad, progress.Start(ctx, "reading", len(s.faults)))
}

// read returns the points of some rows, which are nil for a row with a fault.
func (s *Store) read(
	ctx context.Context, rows []int, fronts []front, skipBad bool, step func(),
) ([][]frontPoint, error) {
	var held atomic.Int64
	return par.Map(ctx, len(rows), func(k int) ([]frontPoint, error) {
		defer step()
		if s.faults[rows[k]] != nil {
			return nil, nil
		}
		points, err := s.readRow(ctx, rows[k], fronts)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, s.reject(rows[k], err, skipBad)
		}
		return points, checkRoomForPoints(held.Add(bytesOf(fronts, points)))
	})
}

// bytesOf returns the memory that one row's points take.
func bytesOf(fronts []front, points []frontPoint) (total int64) {
	for k, p := range points {
		total += int64(fronts[k].gives().Bytes(p.point))
	}
	return total
}

func checkRoomForPoints(bytes int64) error {
	return memlimit.Check(float64(bytes), "the prepared samples", "shrink them first, with yen, crop or resize")
}

func (s *Store) readRow(ctx context.Context, row int, fronts []front) ([]frontPoint, error) {
	observe := func(t task, took time.Duration, note string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.times[t.key] += took
		if note != "" {
			s.notedRows(note)[row] = true
		}
	}
	start := time.Now()
	a, err := s.source.Load(ctx, row)
	if err != nil {
		return nil, err
	}
	observe(task{}, time.Since(start), noteIfConstant(a))
	return runFronts(ctx, a, fronts, observe)
}

// notedRows returns the set of the rows that something was noted of, for more to be added.
func (s *Store) notedRows(note string) map[int]bool {
	if s.notes[note] == nil {
		s.notes[note] = map[int]bool{}
	}
	return s.notes[note]
}

func noteIfConstant(a nd.Array) string {
	varies := func(part []float64) bool {
		return slices.ContainsFunc(part, func(v float64) bool { return v != part[0] })
	}
	if len(a.Shape) < 2 || varies(a.Re) || varies(a.Im) { // a few features may well be equal
		return ""
	}
	return "have one value throughout"
}

// addColumn keeps a front's points, and rejects those of an unusual size.
func (s *Store) addColumn(f front, pointAt func(row int) frontPoint, skipBad bool) error {
	c := &column{front: f, points: make([]any, len(s.faults)), tables: map[tableKey]*par.Once[sharedTable]{}}
	var sizes [][]int
	for _, row := range s.Usable() {
		c.points[row] = pointAt(row).point
		sizes = append(sizes, pointAt(row).sizes)
	}
	c.usual = usualSizes(f.gives(), sizes)
	for _, row := range s.Usable() {
		fault := checkSizes(f.gives(), pointAt(row), c.usual)
		if fault == nil {
			continue
		}
		if err := s.reject(row, fault, skipBad); err != nil {
			return err
		}
	}
	s.columns[f.key()] = c
	return nil
}

// reject records a row's fault, and returns it if that ends the work.
func (s *Store) reject(row int, cause error, skipBad bool) error {
	s.faults[row] = fmt.Errorf("%s: %w", s.source.Names[row], cause)
	if skipBad {
		return nil
	}
	return s.faults[row]
}

// Fault says why a row cannot be used, and names it. It is nil for a usable row.
func (s *Store) Fault(row int) error { return s.faults[row] }

// Usable lists the rows without a fault.
func (s *Store) Usable() (rows []int) {
	for row, fault := range s.faults {
		if fault == nil {
			rows = append(rows, row)
		}
	}
	return rows
}

// Notes returns what the fronts had to say, each thing once.
func (s *Store) Notes() (notes []string) {
	for _, text := range slices.Sorted(maps.Keys(s.notes)) {
		rows := slices.Collect(maps.Keys(s.notes[text]))
		first := s.source.Names[slices.Min(rows)]
		notes = append(notes, fmt.Sprintf("%d of %d samples, such as %s, %s", len(rows), len(s.faults), first, text))
	}
	return notes
}
