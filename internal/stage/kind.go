package stage

import (
	"fmt"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/nd"
)

// A Kind is what flows from one stage to the next: a kind of point, or else a table.
type Kind struct {
	Name string
	Point
}

// Point has what the engine needs to know of a kind of point.
type Point interface {
	// Array returns a point's numbers, as transform writes them.
	Array(point any) nd.Array
	// Bytes returns the memory that a point takes.
	Bytes(point any) int
	// Sizes lists what must agree between samples, with 0 for a size that may vary freely.
	Sizes(point any) []int
	// Padded reports whether points of different sizes are compared by padding the smaller.
	Padded() bool
	Save(w *modelfile.Writer, points []any)
	Load(r *modelfile.Reader) []any
}

// The kinds.
var (
	Arrays    = &Kind{"arrays", arrayPoint}
	Vectors   = &Kind{"vectors", vectorPoint}
	SPDs      = &Kind{"SPD matrices", spdPoint}
	Products  = &Kind{"cells", productPoint}
	Clouds    = &Kind{"clouds", cloudPoint}
	Subspaces = &Kind{"subspaces", subspacePoint}
	SVDs      = &Kind{"SVDs", svdPoint}

	Distances    = &Kind{Name: "distances"}
	KernelValues = &Kind{Name: "kernel values"}
	Scores       = &Kind{Name: "scores"}
)

// KindOf returns the kind whose points have the type P. A stage on any other type is a mistake in the catalogue.
func KindOf[P any]() *Kind {
	var point P
	switch any(point).(type) {
	case nd.Array:
		return Arrays
	case *geom.Vector:
		return Vectors
	case *geom.SPD:
		return SPDs
	case *geom.Product:
		return Products
	case *geom.Cloud:
		return Clouds
	case *geom.Subspace:
		return Subspaces
	case *geom.SVD:
		return SVDs
	}
	panic(fmt.Sprintf("no kind of point has the type %T", point))
}

// pointOf implements Point with functions of the type P.
type pointOf[P any] struct {
	array  func(P) nd.Array
	bytes  func(P) int
	sizes  func(P) []int
	padded bool
	save   func(*modelfile.Writer, []P)
	load   func(*modelfile.Reader) []P
}

func (k pointOf[P]) Array(point any) nd.Array               { return k.array(point.(P)) }
func (k pointOf[P]) Bytes(point any) int                    { return k.bytes(point.(P)) }
func (k pointOf[P]) Sizes(point any) []int                  { return k.sizes(point.(P)) }
func (k pointOf[P]) Padded() bool                           { return k.padded }
func (k pointOf[P]) Save(w *modelfile.Writer, points []any) { k.save(w, Typed[P](points)) }
func (k pointOf[P]) Load(r *modelfile.Reader) []any         { return Erased(k.load(r)) }
