package stream

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/nd"
)

// Lines reads a feed of text with a time sample on each line, by the rules for a text file. Clocks, counters
// and markers are left out, and names pick the model's channels. A complex value is 1+2i, or two columns.
// Once the feed is under way, a message is passed over, and a damaged line counts as NaN.
func (r *Recogniser) Lines(source io.Reader) Feed {
	const shortLine, bytesEach = 1 << 16, 64
	lines := &lineReader{Recogniser: r, feed: table.NewFeed(source, shortLine+bytesEach*r.Width())}
	return lines.next
}

// A lineReader turns the rows of a text feed into time samples.
type lineReader struct {
	*Recogniser
	feed   *table.Feed
	uses   []columns.Use // for each of the model's channels, or two for each if I and Q have their own columns
	places []int
	values []complex128
}

func (l *lineReader) next() (re, im []float64, err error) {
	if l.places == nil {
		if err := l.start(); err != nil {
			return nil, nil, err
		}
	}
	ok, err := l.feed.Next(l.places, l.values)
	if err != nil {
		return nil, nil, explainLongLine(err)
	}
	re = make([]float64, l.layout.keptWidth)
	if l.reading.Complex {
		im = make([]float64, len(re))
	}
	value := func(k int) complex128 { return l.values[k] * complex(l.uses[k].Scale, 0) }
	for k := range re {
		z := value(k)
		if len(l.values) > len(re) {
			z = complex(real(value(2*k)), real(value(2*k+1)))
		}
		re[k] = real(z)
		if im != nil {
			im[k] = imag(z)
		}
		if !ok || im == nil && imag(z) != 0 {
			re[k] = math.NaN()
		}
	}
	return l.layout.spread(re), l.layout.spread(im), nil
}

// start learns which columns are the model's channels. It holds back no answer by waiting for more than a window.
func (l *lineReader) start() error {
	const rowsToJudge = 32
	err := l.feed.Start(min(rowsToJudge, cmp.Or(l.window, rowsToJudge)), func(head *table.Sheet) (err error) {
		if l.uses, err = l.channelsIn(head); err != nil {
			return err
		}
		return l.checkHead(head)
	})
	if errors.Is(err, table.ErrNoNumbers) {
		return l.wrongWidth()
	}
	if err != nil {
		return explainLongLine(err)
	}
	for _, use := range l.uses {
		l.places = append(l.places, use.Place)
	}
	l.values = make([]complex128, len(l.places))
	return nil
}

func explainLongLine(err error) error {
	if errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("it is not lines of numbers, so state its layout: %w", err)
	}
	return err
}

func (r *Recogniser) wrongWidth() error {
	const format = "its lines are not the %d numbers that the model takes; a binary feed needs its layout"
	return fmt.Errorf(format, r.Width())
}

// channelsIn finds the model's channels among the columns of a feed's first rows: by name,
// or where the training files had them, or else as those that are left among clocks and markers.
func (r *Recogniser) channelsIn(head *table.Sheet) ([]columns.Use, error) {
	look := columns.LookAt(head)
	own := func() []columns.Column { return columns.Judge([]columns.Look{look}, columns.Recording) }
	trained := r.reading.Columns
	if named := r.namedChannels(); head.Named && named != nil {
		uses, err := columns.Match(named, head, own)
		if err == nil {
			return columns.Having(uses, columns.Signal), nil
		}
		if missing, ok := errors.AsType[columns.Missing](err); ok {
			missing.Cure = "Send the model's names, or none"
			err = missing
		}
		if !head.MayBeMessage() {
			return nil, err
		}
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
		if kept := r.keptAmong(columns.Having(uses, columns.Signal), head); kept != nil {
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
func (r *Recogniser) keptAmong(signals []columns.Use, head *table.Sheet) (kept []columns.Use) {
	isComplex := slices.ContainsFunc(signals, func(u columns.Use) bool { return head.Columns[u.Place].Im != nil })
	inPairs := r.reading.Complex && !isComplex && len(signals) != r.Width() && len(signals)%2 == 0
	if places := r.layout.placesAmong(len(signals) / 2); inPairs && places != nil {
		for _, at := range places {
			i, q := signals[2*at], signals[2*at+1]
			if columns.QComesFirst(i.Name, q.Name) {
				i, q = q, i
			}
			kept = append(kept, i, q)
		}
		return kept
	}
	if places := r.layout.placesAmong(len(signals)); places != nil {
		return nd.Pick(signals, places)
	}
	return nil
}

// checkHead refuses a feed whose rows take turns between sensors, or
// whose title or steady clock shows another rate than the model's.
func (r *Recogniser) checkHead(head *table.Sheet) error {
	const mostDoubt = 0.05 // a few rows of a jittery clock show little
	uses := columns.Uses(columns.Judge([]columns.Look{columns.LookAt(head)}, columns.Recording))
	if err := columns.CheckTurns(head, uses); err != nil {
		return err
	}
	if head.Rate > 0 {
		return r.reading.CheckRate(head.Rate)
	}
	timing := columns.TimingOf(head, uses)
	usual := cmp.Or(r.reading.ClockRate, r.reading.Rate)
	if timing.Rate == 0 || usual == 0 || timing.Doubt > mostDoubt {
		return nil
	}
	// A ratio of 1000 is a clock in another unit than was guessed.
	ratio := timing.Rate / usual
	ratio /= math.Pow(1000, math.Round(math.Log10(ratio)/3))
	if math.Abs(ratio-1) <= mostDoubt {
		return nil
	}
	const format = "its clock shows %g Hz, and the model was trained at %g Hz; set the device to that rate"
	return fmt.Errorf(format, columns.RoundRate(timing.Rate), usual)
}
