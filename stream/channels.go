package stream

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/nd"
)

// channelsIn finds the model's channels among the columns of a feed's first rows.
// A list that repeats the model's own counts only where the feed cannot be read without it.
func (r *Recogniser) channelsIn(head *table.Sheet) ([]columns.Use, error) {
	if len(r.channels) == 0 {
		return r.foundIn(head)
	}
	if r.Picks(r.channels) {
		if uses, err := r.foundIn(head); err == nil {
			return uses, nil
		}
	}
	return r.listedIn(head)
}

// listedIn takes the columns that the user listed. Unless they have the model's names, they stand for those in order.
func (r *Recogniser) listedIn(head *table.Sheet) ([]columns.Use, error) {
	listed, err := columns.Listed(head, r.channels)
	if err != nil {
		return nil, err
	}
	wanted := r.layout.keptWidth
	if r.reading.Complex && !holdsComplex(head, listed) {
		if len(listed) != 2*wanted {
			const format = "--channels lists %d real columns, and the model takes %d: an I and a Q for each channel"
			return nil, fmt.Errorf(format, len(listed), 2*wanted)
		}
		return pairsAt(listed, nd.Range(wanted)), nil
	}
	if len(listed) != wanted {
		return nil, fmt.Errorf("--channels lists %d columns, and the model takes %d", len(listed), wanted)
	}
	if named := r.namedChannels(); named != nil {
		return columns.InPlaceOf(named, listed)
	}
	return listed, nil
}

// listedAmong returns the places of the channels that the user listed, among so many that have no names.
func (r *Recogniser) listedAmong(count int) (places []int, err error) {
	for _, name := range r.channels {
		number, err := strconv.Atoi(name)
		if err != nil || number < 1 || number > count {
			return nil, fmt.Errorf("the layout has no channel %q; give --channels numbers from 1 to %d", name, count)
		}
		places = append(places, number-1)
	}
	return places, nil
}

func (r *Recogniser) wrongWidth() error {
	const format = "its lines are not the %d numbers that the model takes; " +
		"pick those with --channels, or give a binary feed its --layout"
	return fmt.Errorf(format, r.Width())
}

// foundIn finds the model's channels with no help from the user: by name,
// or where the training files had them, or else as those that are left among clocks and markers.
func (r *Recogniser) foundIn(head *table.Sheet) ([]columns.Use, error) {
	look := columns.LookAt(head)
	own := func() []columns.Column { return columns.Judge([]columns.Look{look}, columns.Recording) }
	trained := r.reading.Columns
	if named := r.namedChannels(); head.Named && named != nil {
		uses, err := columns.Match(named, head, own)
		return columns.Having(uses, columns.Signal), err
	}
	var readings [][]columns.Use
	if trained != nil && !head.Named && len(trained) == len(head.Columns) {
		uses, _ := columns.Match(trained, head, own) // if they do not match, the feed is judged alone
		readings = append(readings, uses)
	}
	if head.MayBeMessage() {
		look.Named = false
	}
	for _, shape := range []columns.Shape{columns.Matrix, columns.Samples} {
		readings = append(readings, columns.Uses(columns.Judge([]columns.Look{look}, shape)))
	}
	readings = append(readings, columns.Uses(columns.WithoutConstants(own(), head, r.layout.takes)))
	for _, uses := range readings {
		kept := r.keptAmong(columns.Having(uses, columns.Signal), head)
		if kept != nil && !columns.TakesClock(trained, head, kept) {
			return kept, nil
		}
	}
	return nil, r.wrongWidth()
}

// namedChannels returns the model's channels with their units, if each column of a feed is one and has a name.
func (r *Recogniser) namedChannels() (named []columns.Column) {
	names := r.reading.Channels()
	if len(names) != r.layout.keptWidth || slices.ContainsFunc(names, table.IsNumber) {
		return nil
	}
	for _, name := range names {
		channel := columns.Column{Name: name, Role: columns.Signal}
		if at := columns.Find(r.reading.Columns, name); at >= 0 {
			channel.Unit = r.reading.Columns[at].Unit
		}
		named = append(named, channel)
	}
	return named
}

// keptAmong returns the model's channels among a feed's signals, or nil if there are not as many as it takes.
func (r *Recogniser) keptAmong(signals []columns.Use, head *table.Sheet) []columns.Use {
	if r.reading.Complex && !holdsComplex(head, signals) {
		if len(signals)%2 == 1 {
			return nil
		}
		return pairsAt(signals, r.layout.placesAmong(len(signals)/2))
	}
	if places := r.layout.placesAmong(len(signals)); places != nil {
		return nd.Pick(signals, places)
	}
	return nil
}

func holdsComplex(head *table.Sheet, uses []columns.Use) bool {
	return slices.ContainsFunc(uses, func(u columns.Use) bool { return head.Columns[u.Place].Im != nil })
}

// pairsAt returns I and then Q for the channels at some places, where each channel has two columns.
func pairsAt(signals []columns.Use, places []int) (pairs []columns.Use) {
	for _, at := range places {
		i, q := signals[2*at], signals[2*at+1]
		if columns.QComesFirst(i.Name, q.Name) {
			i, q = q, i
		}
		pairs = append(pairs, i, q)
	}
	return pairs
}
