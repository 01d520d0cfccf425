package stream

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/table"
)

// readLines reads a feed of text with a time sample or a point on each line, by the rules for a text file. Clocks,
// counters and markers are left out, and names pick the model's channels. A complex value is 1+2i, or two columns.
// A message is passed over, and a damaged time sample counts as NaN.
func readLines(f *form, source io.Reader, emit emitter) error {
	const shortLine, bytesEach = 1 << 16, 64
	if f.Reading == nil {
		source = &textOnly{Reader: source}
	}
	l := &lineReader{form: f, feed: table.NewFeed(source, shortLine+bytesEach*f.layout.sentWidth), emit: emit}
	l.feed.Passed = l.pass
	err := l.start()
	for err == nil {
		err = l.next()
	}
	if l.doubted.Length > 0 {
		err = cmp.Or(emit(l.doubted), err)
	}
	return explainLongLine(err)
}

// A lineReader turns the rows of a text feed into pieces.
type lineReader struct {
	*form
	feed *table.Feed
	emit emitter

	uses    []columns.Use // for each of the model's channels, or two for each if I and Q have their own columns
	places  []int
	values  []complex128
	rate    float64 // as the first rows show it
	clock   *clock  // nil if there is none
	doubted Piece   // a time sample at which the clock jumped

	points *data.PointRows // nil unless the rows are points
	row    []float64

	passed  int    // lines since the last row
	message string // the first of them
}

func (l *lineReader) pass(line string) {
	l.passed++
	l.message = cmp.Or(l.message, line)
}

// next emits the next row, and any news that comes before it.
func (l *lineReader) next() error {
	isWhole, err := l.feed.Next(l.places, l.values)
	if err != nil {
		return err
	}
	if l.passed > 0 {
		said := news(Message, "passed over the line %.60q", l.message)
		if l.passed > 1 {
			said.Note += fmt.Sprint(", and ", l.passed-1, " more")
		}
		l.passed, l.message = 0, ""
		if err := l.emit(said); err != nil {
			return err
		}
	}
	if l.points != nil {
		return l.emitPoint(isWhole)
	}
	return l.emitTimed(l.timeSample(isWhole), isWhole)
}

func (l *lineReader) emitPoint(isWhole bool) error {
	for j := range l.row {
		l.row[j] = l.feed.Value(j)
	}
	if isWhole {
		if point := l.points.Point(l.row); point != nil {
			return l.emit(rowsOfPoints(point, l.points.Channels, l.points.Rate))
		}
	}
	return l.emit(news(Message, "passed over a point whose line was torn"))
}

// emitTimed emits a time sample. Where the clock jumps, the next one shows whether that is a gap or a torn line.
func (l *lineReader) emitTimed(sample Piece, isWhole bool) error {
	if l.clock == nil {
		return l.emit(sample)
	}
	time := math.NaN()
	if isWhole {
		time = l.feed.Value(l.clock.place)
	}
	gap, isDoubted := l.clock.next(time)
	for _, earlier := range []Piece{gap, l.doubted} {
		if earlier.Event == "" && earlier.Length == 0 {
			continue
		}
		if err := l.emit(earlier); err != nil {
			return err
		}
	}
	l.doubted = Piece{}
	if isDoubted {
		l.doubted = sample
		return nil
	}
	return l.emit(sample)
}

func (l *lineReader) timeSample(isWhole bool) Piece {
	re := make([]float64, l.layout.keptWidth)
	var im []float64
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
		if !isWhole || im == nil && imag(z) != 0 {
			re[k] = math.NaN()
		}
	}
	return l.piece(re, im, l.rate)
}

// start learns which columns are the model's channels. It holds back no answer by waiting for more than a sample.
func (l *lineReader) start() error {
	rows := 32
	if r := l.Reading; r != nil && r.Kind != data.Points {
		rows = min(rows, r.Shape[r.TimeAxis()])
	}
	known := *l.form
	err := l.feed.Start(rows, func(head *table.Sheet) (err error) {
		*l.form = known // rows that were refused have taught nothing
		if l.points, err = l.PointRows(head); err != nil || l.points != nil {
			l.row = make([]float64, len(head.Columns))
			return err
		}
		if l.uses, err = l.channelsIn(head); err != nil {
			return err
		}
		return l.checkHead(head)
	})
	if errors.Is(err, table.ErrNoNumbers) {
		return l.wrongWidth()
	}
	if l.points != nil {
		return err
	}
	for _, use := range l.uses {
		l.places = append(l.places, use.Place)
	}
	l.values = make([]complex128, len(l.places))
	return err
}

func explainLongLine(err error) error {
	if errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("it is not lines of numbers, so state its layout: %w", err)
	}
	return err
}

// checkHead refuses a feed with an empty channel, with rows that take turns between sensors, or whose steady clock
// shows another rate than the model's. So few rows do not show that rate well enough to resample by.
func (l *lineReader) checkHead(head *table.Sheet) error {
	const mostDoubt = 0.05 // a few rows of a jittery clock show little
	uses := columns.Uses(columns.Judge([]columns.Look{columns.LookAt(head)}, columns.Recording))
	for _, channel := range l.uses {
		fault := head.Fault(channel.Place)
		if fault != nil && head.Columns[channel.Place].Holds != table.Numbers {
			return fmt.Errorf("%w; send numbers for %q, or list other channels with --channels", fault, channel.Name)
		}
		uses[channel.Place].Role = columns.Signal // even if it rises as a clock does
	}
	if err := columns.CheckTurns(head, uses); err != nil {
		return err
	}
	l.clock = clockOf(head, uses)
	l.rate = head.Rate
	if l.Rate > 0 || l.rate > 0 {
		return nil
	}
	timing := columns.TimingOf(head, uses)
	if l.Reading == nil && timing.Doubt <= mostDoubt && timing.Rate > 0 {
		l.rate = columns.RoundRate(timing.Rate)
	}
	usual := cmp.Or(l.reading.ClockRate, l.reading.Rate)
	if timing.Rate == 0 || usual == 0 || timing.Doubt > mostDoubt {
		return nil
	}
	// A ratio of 1000 is a clock in another unit than was guessed.
	ratio := timing.Rate / usual
	ratio /= math.Pow(1000, math.Round(math.Log10(ratio)/3))
	if math.Abs(ratio-1) <= mostDoubt {
		return nil
	}
	const format = "its clock shows %g Hz, and the model was trained at %g Hz; " +
		"set the device to that rate, or give the true rate with --rate"
	return fmt.Errorf(format, columns.RoundRate(timing.Rate), usual)
}
