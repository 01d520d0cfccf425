package stream

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/table"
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
	var statedRate float64
	err := l.feed.Start(min(rowsToJudge, cmp.Or(l.window, rowsToJudge)), func(head *table.Sheet) (err error) {
		statedRate = head.Rate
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
	if err := l.noteRate(statedRate); err != nil {
		return err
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
	if l.trueRate > 0 || head.Rate > 0 {
		return nil
	}
	timing := columns.TimingOf(head, uses)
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
