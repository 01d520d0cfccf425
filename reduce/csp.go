package reduce

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// CSP finds common spatial patterns: the mixtures of channels whose power differs most between the classes.
// Every class counts the same, however few samples it has.
type CSP struct {
	Dim int // the most filters to keep
}

// Fit returns a filter in each row, the most telling first.
// As in pyRiemann, a filter's powers in two classes sum to 1, and those in more classes have a mean of 1.
func (c CSP) Fit(ctx context.Context, points []*geom.SPD, labels learn.Labels) (*nd.Matrix, error) {
	classes, err := membersOfClasses(labels, len(points))
	if err != nil {
		return nil, err
	}
	if c.Dim < 1 || slices.ContainsFunc(points, func(p *geom.SPD) bool { return p.Order() != points[0].Order() }) {
		return nil, errors.New("the matrices must be of one order, and dim at least 1")
	}
	means := make([]*nd.Matrix, len(classes))
	for k, members := range classes {
		means[k] = meanOf(members, func(i int) *nd.Matrix { return points[i].Matrix() })
	}
	filters, err := jointDiagonaliser(ctx, means)
	if err != nil {
		return nil, err
	}
	information := make([]float64, filters.Rows)
	powers := make([]float64, len(means))
	for f := range information {
		for k, mean := range means {
			powers[k] = power(filters.Row(f), mean)
		}
		unit := linalg.Total(powers) / float64(len(powers))
		simd.Scale(1/unit, powers)
		information[f] = informationIn(powers)
		if len(powers) == 2 {
			unit *= 2
		}
		simd.Scale(linalg.LeadingSign(filters.Row(f))/math.Sqrt(unit), filters.Row(f))
	}
	best := nd.Range(filters.Rows)
	slices.SortStableFunc(best, func(a, b int) int { return cmp.Compare(information[b], information[a]) })
	return filters.Pick(best[:min(c.Dim, len(best))], nd.Range(filters.Cols)), nil
}

// informationIn estimates what a filter's output says of the class, from its power v in each, whose mean is 1
// (Grosse-Wentrup and Buss, 2008). With two classes, the order by |v − 1| is the same and stays true at the extremes.
//
//	I = −mean(log v)/2 − 3/16 mean(v² − 1)²
func informationIn(powers []float64) float64 {
	if len(powers) == 2 {
		return math.Abs(powers[0] - 1)
	}
	var meanLog, excess float64
	for _, v := range powers {
		meanLog += math.Log(v) / float64(len(powers))
		excess += (v*v - 1) / float64(len(powers))
	}
	return -meanLog/2 - 3*excess*excess/16
}

// LogPowers returns log(w' X w) for each row w of filters, which must be as long as X's order.
func LogPowers(filters *nd.Matrix, x *geom.SPD) []float64 {
	covariance, logs := x.Matrix(), make([]float64, filters.Rows)
	for f := range logs {
		logs[f] = math.Log(power(filters.Row(f), covariance))
	}
	return logs
}

// power returns w' C w.
func power(w []float64, covariance *nd.Matrix) (total float64) {
	for i, weight := range w {
		total += weight * simd.Dot(covariance.Row(i), w)
	}
	return total
}

// membersOfClasses lists the points of each class that has any. There must be two such classes.
func membersOfClasses(labels learn.Labels, points int) ([][]int, error) {
	if len(labels.Of) != points || labels.Values != nil {
		return nil, errors.New("it learns from classes, so each sample needs one")
	}
	if err := labels.Check(); err != nil {
		return nil, err
	}
	classes := slices.DeleteFunc(labels.Members(), func(members []int) bool { return len(members) == 0 })
	if len(classes) < 2 {
		return nil, errors.New("it needs samples of two or more classes")
	}
	return classes, nil
}

// meanOf returns the arithmetic mean of some matrices of one size.
func meanOf(members []int, matrix func(i int) *nd.Matrix) *nd.Matrix {
	first := matrix(members[0])
	mean := nd.NewMatrix(first.Rows, first.Cols)
	for _, i := range members {
		simd.Axpy(1/float64(len(members)), matrix(i).Data, mean.Data)
	}
	return mean
}
