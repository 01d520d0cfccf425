package geom

import (
	"fmt"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/nd"
)

// A Cloud is a set of vectors of equal weight: the frames of a video, or the columns of a matrix.
type Cloud struct{ points *nd.Matrix }

// NewCloud makes a point of each time step of a real array. It shares no memory with a.
func NewCloud(a nd.Array) (*Cloud, error) {
	m, err := byTime(a)
	if err != nil {
		return nil, err
	}
	return &Cloud{m.Clone()}, nil
}

// byTime returns a row for each time sample of a real array.
func byTime(a nd.Array) (*nd.Matrix, error) {
	if err := checkReal(a); err != nil {
		return nil, err
	}
	a, _ = dsp.AlongTime(a) // its shape is sound
	a = a.MoveAxis(a.TimeAxis(), 0)
	return &nd.Matrix{Rows: a.Shape[0], Cols: len(a.Re) / a.Shape[0], Data: a.Re}, nil
}

func checkReal(a nd.Array) error {
	if a.IsComplex() {
		return fmt.Errorf("it is %s, and real values are needed; put db first", a)
	}
	return a.Check()
}

// Len returns the number of points.
func (c *Cloud) Len() int { return c.points.Rows }

// Dim returns the length of each.
func (c *Cloud) Dim() int { return c.points.Cols }

// Array returns the points as the columns of a matrix.
func (c *Cloud) Array() nd.Array { return c.points.T().Array() }

// Vectors returns the points, in order.
func (c *Cloud) Vectors() []*Vector {
	vectors := make([]*Vector, c.Len())
	for i := range vectors {
		vectors[i] = denseVector([]int{c.Dim()}, c.points.Row(i))
	}
	return vectors
}
