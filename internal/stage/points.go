package stage

import (
	"math"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/nd"
)

const bytesInDouble = 8

// Arrays have no metric, so no model keeps them.
var arrayPoint = pointOf[nd.Array]{
	array:  func(a nd.Array) nd.Array { return a },
	bytes:  func(a nd.Array) int { return bytesInDouble * (len(a.Re) + len(a.Im)) },
	sizes:  func(a nd.Array) []int { return slices.Clone(a.Shape) },
	padded: true,
}

var vectorPoint = pointOf[*geom.Vector]{
	array:  (*geom.Vector).Array,
	bytes:  (*geom.Vector).Bytes,
	sizes:  (*geom.Vector).Shape,
	padded: true,
	save:   saveVectors,
	load:   loadVectors,
}

var spdPoint = pointOf[*geom.SPD]{
	array: func(p *geom.SPD) nd.Array { return p.Matrix().Array() },
	bytes: func(p *geom.SPD) int { return 20 * p.Order() * p.Order() }, // with its factors
	sizes: func(p *geom.SPD) []int { return []int{p.Order(), p.Order()} },
	save:  savingMatrices((*geom.SPD).Matrix),
	load:  loadingMatrices(geom.NewSPD),
}

var productPoint = pointOf[*geom.Product]{
	array: productArray,
	bytes: func(p *geom.Product) int { return p.Vector().Bytes() },
	sizes: func(p *geom.Product) []int { return p.Vector().Shape() },
	save:  savingMatrices((*geom.Product).Logs),
	load:  loadingMatrices(geom.NewProduct),
}

// productArray stacks the cells' matrices.
func productArray(p *geom.Product) nd.Array {
	var a nd.Array
	for k := range p.Len() {
		part, err := p.Part(k)
		if err != nil { // only logarithms from a damaged file overflow
			return p.Logs().Array()
		}
		a.Shape = []int{k + 1, part.Order(), part.Order()}
		a.Re = append(a.Re, part.Matrix().Data...)
	}
	return a
}

var cloudPoint = pointOf[*geom.Cloud]{
	array: (*geom.Cloud).Array,
	bytes: func(c *geom.Cloud) int { return bytesInDouble * c.Len() * c.Dim() },
	sizes: func(c *geom.Cloud) []int { return []int{c.Dim(), 0} },
	save: savingMatrices(func(c *geom.Cloud) *nd.Matrix {
		return &nd.Matrix{Rows: c.Dim(), Cols: c.Len(), Data: c.Array().Re}
	}),
	load: loadingMatrices(func(m *nd.Matrix) (*geom.Cloud, error) { return geom.NewCloud(m.Array()) }),
}

var subspacePoint = pointOf[*geom.Subspace]{
	array:  func(s *geom.Subspace) nd.Array { return s.Basis().Array() },
	bytes:  func(s *geom.Subspace) int { return bytesInDouble * len(s.Basis().Data) },
	sizes:  func(s *geom.Subspace) []int { return s.Basis().Array().Shape },
	padded: true,
	save: func(w *modelfile.Writer, points []*geom.Subspace) {
		w.Ints("blocks", []int{points[0].Blocks()})
		savingMatrices((*geom.Subspace).Basis)(w, points)
	},
	load: func(r *modelfile.Reader) []*geom.Subspace {
		blocks := r.Ints("blocks", 1)
		restore := func(m *nd.Matrix) (*geom.Subspace, error) { return geom.RestoreSubspace(m, blocks[0]) }
		return loadingMatrices(restore)(r)
	},
}

var svdPoint = pointOf[*geom.SVD]{
	array:  func(s *geom.SVD) nd.Array { return svdMatrix(s).Array() },
	bytes:  func(s *geom.SVD) int { return bytesInDouble * len(svdMatrix(s).Data) },
	sizes:  func(s *geom.SVD) []int { return svdMatrix(s).Array().Shape },
	padded: true,
	save:   savingMatrices(svdMatrix),
	load: loadingMatrices(func(m *nd.Matrix) (*geom.SVD, error) {
		span, err := geom.RestoreSubspace(m.RowRange(0, m.Rows-1), 1)
		return &geom.SVD{Subspace: span, Values: m.Row(m.Rows - 1)}, err
	}),
}

// svdMatrix has a singular vector in each column, with its value under it.
func svdMatrix(s *geom.SVD) *nd.Matrix {
	m := s.Basis()
	m.Rows++
	m.Data = append(m.Data, s.Values...)
	return m
}

// savingMatrices writes a matrix for each point: their shapes, and their values end to end.
func savingMatrices[P any](matrixOf func(P) *nd.Matrix) func(*modelfile.Writer, []P) {
	return func(w *modelfile.Writer, points []P) {
		var shapes, values []float64
		for _, p := range points {
			m := matrixOf(p)
			shapes = append(shapes, float64(m.Rows), float64(m.Cols))
			values = append(values, m.Data...)
		}
		w.Array("shapes", nd.Real(shapes, len(points), 2))
		w.Floats("values", values)
	}
}

func loadingMatrices[P any](pointOf func(*nd.Matrix) (P, error)) func(*modelfile.Reader) []P {
	return func(r *modelfile.Reader) (points []P) {
		shapes := r.Matrix("shapes", modelfile.AnySize, 2)
		values := r.Floats("values", modelfile.AnySize)
		for i := range shapes.Rows {
			shape := r.AsShape(shapes.Row(i))
			if !r.OK() || !r.Require(shape[0]*shape[1] <= len(values)) {
				return nil
			}
			m := &nd.Matrix{Rows: shape[0], Cols: shape[1], Data: values[:shape[0]*shape[1]]}
			values = values[len(m.Data):]
			p, err := pointOf(m)
			r.Fail(err)
			points = append(points, p)
		}
		return points
	}
}

// asCodes returns vectors as the rows of a matrix, if they have one axis and one size,
// and hold whole numbers that fit a byte and not only a bit. That is what compress gives. Otherwise it is nil.
func asCodes(points []*geom.Vector) *nd.Matrix {
	shape, areBits := points[0].Shape(), true
	codes := &nd.Matrix{Rows: len(points), Cols: shape[0]}
	for _, v := range points {
		a := v.Array()
		if !slices.Equal(a.Shape, shape[:1]) || !linalg.AreWhole(a.Re) || linalg.MaxAbs(a.Re) > math.MaxInt8 {
			return nil
		}
		for _, x := range a.Re {
			areBits = areBits && (x == 0 || x == 1)
		}
		codes.Data = append(codes.Data, a.Re...)
	}
	if areBits {
		return nil
	}
	return codes
}

// saveVectors writes codes as they are. Of any other vectors it writes
// their shapes, a bit for each entry that is not 0, and those entries' values, unless they are all 1.
func saveVectors(w *modelfile.Writer, points []*geom.Vector) {
	if codes := asCodes(points); codes != nil {
		w.Matrix("codes", codes)
		return
	}
	var shapes, values []float64
	var mask []byte
	entries := 0
	leadingOnes := 0 // counted, and not kept, until some other value comes
	for _, v := range points {
		a := v.Array()
		for _, size := range a.Shape {
			shapes = append(shapes, float64(size))
		}
		mask = append(mask, make([]byte, (entries+len(a.Re)+7)/8-len(mask))...)
		for k, x := range a.Re {
			if x == 0 {
				continue
			}
			mask[(entries+k)/8] |= 1 << ((entries + k) % 8)
			if x == 1 && values == nil {
				leadingOnes++
				continue
			}
			if values == nil {
				values = slices.Repeat([]float64{1}, leadingOnes)
			}
			values = append(values, x)
		}
		entries += len(a.Re)
	}
	w.Array("shapes", nd.Real(shapes, len(points), len(shapes)/len(points)))
	w.Bytes("mask", mask)
	w.Floats("values", values)
}

func loadVectors(r *modelfile.Reader) (points []*geom.Vector) {
	if r.Has("codes") {
		return geom.ByteVectors(r.ByteRows("codes", modelfile.AnySize))
	}
	shapes := r.Matrix("shapes", modelfile.AnySize, modelfile.AnySize)
	mask := r.Bytes("mask")
	values := r.Floats("values", modelfile.AnySize)
	allOnes := len(values) == 0
	var entries []float64
	at := 0
	for i := range shapes.Rows {
		shape := r.AsShape(shapes.Row(i))
		size := geom.Window(shape).Size()
		if !r.Require(size <= 8*len(mask)-at) {
			return nil
		}
		entries = append(entries[:0], make([]float64, size)...)
		for k := range entries {
			marked := mask[at/8]>>(at%8)&1 == 1
			at++
			switch {
			case marked && allOnes:
				entries[k] = 1
			case marked && r.Require(len(values) > 0):
				entries[k], values = values[0], values[1:]
			}
		}
		v, err := geom.NewVector(nd.Real(entries, shape...))
		r.Fail(err)
		points = append(points, v)
	}
	return points
}
