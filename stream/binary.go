package stream

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/format/capture"
	"github.com/subtend/subtend/nd"
)

// A binaryForm says how to read a feed in a stated layout, such as "int16,iq,channels=4".
type binaryForm struct {
	capture.Layout
	listed []int // the channels that the user picked, if any
	order  []int // of a time sample's axes, if the model has them in another
}

// binaryForm parses the layout, and checks that it fits the model.
func (f *form) binaryForm() (b *binaryForm, err error) {
	b = new(binaryForm)
	if b.Layout, err = capture.ParseLayout(f.Layout); err != nil {
		return nil, err
	}
	if f.reading != nil && f.reading.Kind == data.Points || f.Kind == data.Points {
		return nil, errors.New("points come as lines of text, with a point on each")
	}
	perChannel := b.PerChannel()
	width := b.Channels * perChannel
	if len(f.Channels) > 0 && !(f.reading != nil && f.picks(f.Channels) && f.layout.takes(width)) {
		if b.listed, err = f.listedAmong(b.Channels); err != nil {
			return nil, err
		}
		width = len(b.listed) * perChannel
	}
	one := b.decode(make([]byte, b.FrameSize()))
	if f.reading == nil {
		return b, f.learnFromBinary(one)
	}
	if b.listed != nil && width != f.layout.keptWidth {
		const format = "--channels gives %d values in each time sample, and the model takes %d"
		return nil, fmt.Errorf(format, width, f.layout.keptWidth)
	}
	if !f.layout.takes(width) && width == 1 {
		const format = "the layout %q does not fit the model, as it has one value in each time sample; add channels=%d"
		return nil, fmt.Errorf(format, f.Layout, f.layout.sentWidth)
	}
	if !f.layout.takes(width) || (b.Order != "") != f.reading.Complex {
		const format = "the layout %q does not fit the model, which takes %s with %d values in each time sample, " +
			"unless --channels picks among more"
		return nil, fmt.Errorf(format, f.Layout, f.reading, f.layout.sentWidth)
	}
	for _, axis := range f.axes {
		b.order = append(b.order, slices.Index(one.Roles(), axis.Role))
	}
	if !slices.Equal(slices.Sorted(slices.Values(b.order)), nd.Range(len(one.Shape))) || b.order[0] != 0 {
		b.order = nil // the layout does not tell the model's axes apart, so the values come in the model's order
	}
	return b, nil
}

// learnFromBinary holds a feed to the shape of one time sample, with the roles that the user gave, if any.
func (f *form) learnFromBinary(one nd.Array) error {
	if f.Axes != nil {
		if len(f.Axes) != len(one.Shape) || f.Axes[0] != nd.Time && f.Axes[0] != nd.Chirp {
			const format = "--axes must name time and then %d more axes, as the layout gives time samples of %s"
			return fmt.Errorf(format, len(one.Shape)-1, nd.ShapeText(one.Shape[1:]))
		}
		one = one.WithRoles(f.Axes...)
	}
	return f.holdTo(data.Reading{Shape: one.Shape, Axes: one.Axes, Complex: one.IsComplex()})
}

// decode returns whole time samples, with time first and the listed channels.
func (b *binaryForm) decode(frames []byte) nd.Array {
	a := b.Decode(frames)
	a = a.MoveAxis(a.TimeAxis(), 0)
	if b.listed != nil {
		a = a.Along(1, b.listed)
	}
	if b.order != nil {
		a = a.Permute(b.order)
	}
	return a
}

func (d *decoder) readBinary(feed io.Reader, emit emitter) error {
	b := d.binary
	if _, err := io.CopyN(io.Discard, feed, b.Skip); err != nil {
		return err
	}
	size, held := b.FrameSize(), 0
	buffer := make([]byte, size*max(1, 1<<16/size))
	for {
		n, err := io.ReadAtLeast(feed, buffer[held:], size-held)
		if err == io.EOF && held > 0 || err == io.ErrUnexpectedEOF {
			return emit(news(Message, "the feed ended inside a time sample, which is left out"))
		}
		if err != nil {
			return err
		}
		whole := (held + n) / size * size
		a := b.decode(buffer[:whole])
		held = copy(buffer, buffer[whole:held+n])
		if b.listed == nil && len(a.Re) == a.Shape[0]*d.layout.sentWidth {
			a.Re, a.Im = d.layout.pick(a.Re), d.layout.pick(a.Im)
		}
		if err := emit(d.piece(a.Re, a.Im, b.Rate)); err != nil {
			return err
		}
	}
}
