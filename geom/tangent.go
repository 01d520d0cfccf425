package geom

import (
	"errors"
	"math"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// A TangentSpace flattens the matrices near a base point M. Lengths in it are AIRM distances from M.
type TangentSpace struct {
	base              *SPD
	root, inverseRoot *nd.Matrix
}

// NewTangentSpace returns the tangent space at base.
func NewTangentSpace(base *SPD) (*TangentSpace, error) {
	e, err := base.eigen()
	if err != nil {
		return nil, err
	}
	// M^−½ = Q L⁻¹ with Q orthogonal. In that form it whitens exactly, whatever the channels' units.
	q := linalg.Orthonormalise(product(e.Func(power(-0.5)), base.factor()))
	return &TangentSpace{base, linalg.Mul(linalg.N(base.factor()), linalg.T(q)), product(q, base.whitener())}, nil
}

// Base returns M.
func (t *TangentSpace) Base() *SPD { return t.base }

// Whiten returns M^−½ X M^−½, which moves M to the identity and keeps every AIRM distance.
func (t *TangentSpace) Whiten(x *SPD) (*SPD, error) { return x.Project(t.inverseRoot.T()) }

// Vector returns log(M^−½ X M^−½) as its upper triangle, by rows, with the entries off the diagonal times √2.
func (t *TangentSpace) Vector(x *SPD) (*Vector, error) {
	if err := sameOrder(t.base, x); err != nil {
		return nil, err
	}
	e, err := linalg.EigenOfFactor(product(t.inverseRoot, x.factor()))
	if err != nil {
		return nil, err
	}
	return vectorOf(e.Func(math.Log)), nil
}

// Point undoes Vector.
func (t *TangentSpace) Point(v *Vector) (*SPD, error) {
	log, err := Symmetric(v)
	if err != nil {
		return nil, err
	}
	if log.Rows != t.base.Order() {
		return nil, errors.New("the vector belongs to matrices of another order")
	}
	half, err := halfExp(log)
	if err != nil {
		return nil, err
	}
	return fromFactor(product(t.root, half))
}
