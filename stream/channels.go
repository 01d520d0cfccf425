package stream

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/nd"
)

// channelsIn finds the model's channels among the columns of a feed's first rows.
// A list that repeats the model's own counts only where the feed cannot be read without it.
func (f *form) channelsIn(head *table.Sheet) ([]columns.Use, error) {
	if f.reading == nil {
		return f.learnFrom(head)
	}
	if len(f.Channels) == 0 {
		return f.foundIn(head)
	}
	if f.picks(f.Channels) {
		if uses, err := f.foundIn(head); err == nil {
			return uses, nil
		}
	}
	return f.listedIn(head)
}

// learnFrom takes all of a feed's signals, or those that the user listed, and holds the rest of the feed to them.
func (f *form) learnFrom(head *table.Sheet) (signals []columns.Use, err error) {
	judged := columns.Judge([]columns.Look{columns.LookAt(head)}, columns.Recording)
	signals = columns.Having(columns.Uses(judged), columns.Signal)
	if len(f.Channels) > 0 {
		if signals, err = columns.Listed(head, f.Channels); err != nil {
			return nil, err
		}
	}
	if len(signals) == 0 {
		return nil, table.ErrNoNumbers
	}
	r := data.Reading{Shape: []int{1, len(signals)}, Axes: nd.AxesOf(nd.Time, nd.Channel)}
	r.Complex = holdsComplex(head, signals)
	switch {
	case f.Kind == data.IQ && !r.Complex:
		if len(signals)%2 == 1 {
			const format = "it has %d real columns, and each channel needs an I and a Q; list them with --channels"
			return nil, fmt.Errorf(format, len(signals))
		}
		r.Shape[1], r.Complex = len(signals)/2, true
		signals = pairsAt(signals, nd.Range(r.Shape[1]))
	case head.Named:
		for _, signal := range signals {
			r.Axes[1].Names = append(r.Axes[1].Names, signal.Name)
		}
	}
	return signals, f.holdTo(r)
}

// listedIn takes the columns that the user listed. Unless they have the model's names, they stand for those in order.
func (f *form) listedIn(head *table.Sheet) ([]columns.Use, error) {
	listed, err := columns.Listed(head, f.Channels)
	if err != nil {
		return nil, err
	}
	wanted := f.layout.keptWidth
	if f.reading.Complex && !holdsComplex(head, listed) {
		if len(listed) != 2*wanted {
			const format = "--channels lists %d real columns, and the model takes %d: an I and a Q for each channel"
			return nil, fmt.Errorf(format, len(listed), 2*wanted)
		}
		return pairsAt(listed, nd.Range(wanted)), nil
	}
	if len(listed) != wanted {
		return nil, fmt.Errorf("--channels lists %d columns, and the model takes %d", len(listed), wanted)
	}
	if named := f.namedChannels(); named != nil {
		return columns.InPlaceOf(named, listed)
	}
	return listed, nil
}

// listedAmong returns the places of the channels that the user listed, among so many that have no names.
func (f *form) listedAmong(count int) (places []int, err error) {
	for _, name := range f.Channels {
		number, err := strconv.Atoi(name)
		if err != nil || number < 1 || number > count {
			return nil, fmt.Errorf("the layout has no channel %q; give --channels numbers from 1 to %d", name, count)
		}
		places = append(places, number-1)
	}
	return places, nil
}

func (f *form) wrongWidth() error {
	if f.reading == nil || f.reading.Kind == data.Points {
		return errors.New("its lines are not rows of numbers; give a binary feed its --layout")
	}
	const format = "its lines are not the %d numbers that the model takes; " +
		"pick those with --channels, or give a binary feed its --layout"
	return fmt.Errorf(format, f.layout.sentWidth)
}

// foundIn finds the model's channels with no help from the user: by name,
// or where the training files had them, or else as those that are left among clocks and markers.
func (f *form) foundIn(head *table.Sheet) ([]columns.Use, error) {
	look := columns.LookAt(head)
	own := func() []columns.Column { return columns.Judge([]columns.Look{look}, columns.Recording) }
	trained := f.reading.Columns
	if named := f.namedChannels(); head.Named && named != nil {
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
	readings = append(readings, columns.Uses(columns.WithoutConstants(own(), head, f.layout.takes)))
	for _, uses := range readings {
		kept := f.keptAmong(columns.Having(uses, columns.Signal), head)
		if kept != nil && !columns.TakesClock(trained, head, kept) {
			return kept, nil
		}
	}
	return nil, f.wrongWidth()
}

// namedChannels returns the model's channels with their units, if each column of a feed is one and has a name.
func (f *form) namedChannels() (named []columns.Column) {
	names := f.reading.Channels()
	if len(names) != f.layout.keptWidth || slices.ContainsFunc(names, table.IsNumber) {
		return nil
	}
	for _, name := range names {
		channel := columns.Column{Name: name, Role: columns.Signal}
		if at := columns.Find(f.reading.Columns, name); at >= 0 {
			channel.Unit = f.reading.Columns[at].Unit
		}
		named = append(named, channel)
	}
	return named
}

// keptAmong returns the model's channels among a feed's signals, or nil if there are not as many as it takes.
func (f *form) keptAmong(signals []columns.Use, head *table.Sheet) []columns.Use {
	if f.reading.Complex && !holdsComplex(head, signals) {
		if len(signals)%2 == 1 {
			return nil
		}
		return pairsAt(signals, f.layout.placesAmong(len(signals)/2))
	}
	if places := f.layout.placesAmong(len(signals)); places != nil {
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
