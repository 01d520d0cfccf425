package engine

import (
	"fmt"
	"slices"

	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// Training says which rows of a Store a fit may see, and what they are.
type Training struct {
	Rows   []int
	Labels learn.Labels // for each of Rows; empty if the samples have none
	Seed   uint64
}

// Pick returns the training samples at some places.
func (t Training) Pick(places []int) Training {
	return Training{nd.Pick(t.Rows, places), t.Labels.Pick(places), t.Seed}
}

// A Fold fits pipelines on some rows, and holds others out, whose labels it is never given.
// Pipelines that are fitted one after another share what they have in common. It is for one goroutine.
type Fold struct {
	training       Training
	train, heldOut *Pass
	notes          *[]string

	landmarks *Fold // see For
	whole     *Fold // set in a fold of landmarks

	source *Fold // set by Among
	places []int // in the source
}

// Fold returns a fold of usable rows, none of which may be on both sides.
func (s *Store) Fold(training Training, heldOut []int) (*Fold, error) {
	rows, labels := training.Rows, training.Labels.Of
	if len(rows) == 0 || labels != nil && len(labels) != len(rows) {
		return nil, fmt.Errorf("there are %d training samples and %d labels", len(rows), len(labels))
	}
	seen := make([]bool, len(s.faults))
	for _, row := range slices.Concat(rows, heldOut) {
		if row < 0 || row >= len(seen) || s.faults[row] != nil {
			return nil, fmt.Errorf("sample %d is not a usable one", row)
		}
		if seen[row] {
			return nil, fmt.Errorf("%s is in a fold twice", s.source.Names[row])
		}
		seen[row] = true
	}
	m := newMemo()
	f := &Fold{training: training, notes: new([]string)}
	f.train = s.newPass(rows, fitting, m)
	f.heldOut = s.newPass(heldOut, scoring, m)
	return f, nil
}

// Split returns a new fold that holds out the training samples at some places, and trains on the others.
func (f *Fold) Split(heldOut []int) (*Fold, error) {
	isHeld := make([]bool, len(f.training.Rows))
	for _, place := range heldOut {
		isHeld[place] = true
	}
	kept := slices.DeleteFunc(nd.Range(len(isHeld)), func(place int) bool { return isHeld[place] })
	return f.train.store.Fold(f.training.Pick(kept), nd.Pick(f.training.Rows, heldOut))
}

// Training returns what the fold fits on.
func (f *Fold) Training() Training { return f.training }

// Trained returns the training samples, to see what a Fitted makes of them.
func (f *Fold) Trained() *Pass { return f.train }

// HeldOut returns the held-out samples, for a Fitted to score.
func (f *Fold) HeldOut() *Pass { return f.heldOut }

// Notes returns what the fits so far had to say.
func (f *Fold) Notes() []string { return *f.notes }

// Note adds to them, unless it has been said.
func (f *Fold) Note(format string, a ...any) {
	if text := fmt.Sprintf(format, a...); !slices.Contains(*f.notes, text) {
		*f.notes = append(*f.notes, text)
	}
}

// TakeCost returns the cost of the work since the last call, and lets go of whatever that work did not use.
func (f *Fold) TakeCost() Cost { return f.train.memo.takeCost() }

// Charge counts the time of some other work on the fold, such as choosing a pipeline, as fitting.
func (f *Fold) Charge(work func() error) error {
	_, err := remember(f.train.memo, fitting, memoKey{what: "other", of: new(int)}, func() (struct{}, error) {
		return struct{}{}, work()
	})
	return err
}

// Recordings returns the held-out samples as Prepare would give them.
func (f *Fold) Recordings(fitted *Fitted) ([]Recording, error) {
	recordings := make([]Recording, len(f.heldOut.rows))
	for i := range recordings {
		recordings[i] = Recording{}
	}
	for _, front := range fitted.fronts() {
		b, err := f.heldOut.start(front)
		if err != nil {
			return nil, err
		}
		for i, point := range b.points {
			recordings[i][front.key()] = point
		}
	}
	return recordings, nil
}
