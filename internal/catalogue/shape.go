package catalogue

import (
	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
)

// shapeStages move the axes of a sample.
var shapeStages = []stage.Definition{transpose, arrange, tile}

var transpose = stage.Def[none]{
	Name:   "transpose",
	Help:   "move the last axis to the front: for a matrix saved with time in its rows, or frames saved last",
	Traits: stage.Traits{Transposes: true},
	Does: stage.Plain(func(a nd.Array) (nd.Array, error) {
		// Whatever the axes were taken for, the user says that they are now in the standard order.
		roles := a.Roles()
		out, err := dsp.Transpose(a)
		return out.WithRoles(nd.Pick(roles, nd.StandardOrder(roles))...), err
	}),
}

var arrange = stage.Def[none]{
	Name:  "arrange",
	Help:  "put the axes in the standard order by their roles: time last in a matrix, and otherwise first",
	Does:  stage.Plain(dsp.Arrange),
	Reach: stage.Instant[none],
}

var tile = stage.Def[none]{
	Name: "tile",
	Help: "make frames of a sample with more than three axes, by stacking the pictures of each moment",
	Does: stage.Plain(dsp.Tile),
}
