package reduce

import (
	"context"
	"errors"
	"fmt"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// The methods in this file take epochs of channels x time, which are locked to an event.

// Xdawn finds, for each class, the mixtures of channels in which its
// mean response stands highest above the whole signal (Rivet and others, 2009).
type Xdawn struct {
	Dim int // the most filters for each class; there are no more than the signal's rank
}

// Fit returns a filter of unit length in each row: those of the first class, best first, and then of the next.
func (x Xdawn) Fit(ctx context.Context, epochs []*nd.Matrix, labels learn.Labels) (*nd.Matrix, error) {
	responses, err := meanResponses(epochs, labels)
	if err != nil {
		return nil, err
	}
	if x.Dim < 1 {
		return nil, errors.New("dim must be at least 1")
	}
	whole, err := scatterOf(ctx, epochs...)
	if err != nil {
		return nil, err
	}
	white, err := whitener(whole)
	if err != nil {
		return nil, err
	}
	var filters [][]float64
	for _, response := range responses {
		evoked, err := scatterOf(ctx, response)
		if err != nil {
			return nil, err
		}
		directions, err := strongestDirections(evoked, white)
		if err != nil {
			return nil, err
		}
		for k := range min(x.Dim, directions.Rows) {
			filter := directions.Row(k)
			simd.Scale(linalg.LeadingSign(filter)/linalg.Norm(filter), filter)
			filters = append(filters, filter)
		}
	}
	return nd.FromRows(filters)
}

// Whiten finds mixtures of channels that have a variance of 1 and no correlation, from no labels.
// Noise that many channels share then no longer hides a small response.
type Whiten struct {
	Dim int // the most mixtures, which are the principal components of the standardised channels; 0 keeps their rank
}

// Fit returns a filter in each row, that of the largest component first. The epochs may differ in length.
func (w Whiten) Fit(ctx context.Context, epochs []*nd.Matrix) (*nd.Matrix, error) {
	if len(epochs) == 0 || w.Dim < 0 {
		return nil, errors.New("it needs an epoch, and a dim that is not negative")
	}
	for _, epoch := range epochs {
		if epoch.Rows != epochs[0].Rows {
			return nil, fmt.Errorf("the epochs have %d channels and %d", epochs[0].Rows, epoch.Rows)
		}
	}
	scatter, err := scatterOf(ctx, epochs...)
	if err != nil {
		return nil, err
	}
	if linalg.MaxAbs(scatter.Data) == 0 { // every channel is flat
		return nd.NewMatrix(1, scatter.Cols), nil
	}
	simd.Scale(1/float64(momentsIn(epochs)), scatter.Data)
	filters, err := whitener(scatter)
	if err != nil || w.Dim == 0 {
		return filters, err
	}
	return filters.RowRange(0, min(w.Dim, filters.Rows)), nil
}

// Prototypes are the classes' mean responses. The covariance of an epoch
// that is stacked under them says how it follows each (Congedo and others, 2013).
type Prototypes struct {
	Dim int // the most components to keep of each response, by its singular vectors; 0 keeps its channels
}

// Fit returns the rows of the first class's response, and then of the next.
func (p Prototypes) Fit(epochs []*nd.Matrix, labels learn.Labels) (*nd.Matrix, error) {
	responses, err := meanResponses(epochs, labels)
	if err != nil {
		return nil, err
	}
	stacked := &nd.Matrix{Cols: epochs[0].Cols}
	for _, response := range responses {
		if p.Dim > 0 {
			if response, err = leadingComponents(response, p.Dim); err != nil {
				return nil, err
			}
		}
		stacked.Rows += response.Rows
		stacked.Data = append(stacked.Data, response.Data...)
	}
	return stacked, nil
}

// leadingComponents returns U' X, for up to dim left singular vectors U of X whose values are more than rounding.
func leadingComponents(x *nd.Matrix, dim int) (*nd.Matrix, error) {
	const rounding = 1e-13
	e, err := linalg.SymmetricEigen(linalg.MulSymmetric(linalg.N(x), linalg.T(x)))
	if err != nil {
		return nil, err
	}
	dim = min(dim, x.Rows)
	for dim > 1 && e.Values[dim-1] <= rounding*e.Values[0] {
		dim--
	}
	for k := range dim {
		simd.Scale(linalg.LeadingSign(e.Vectors.Row(k)), e.Vectors.Row(k))
	}
	return linalg.Mul(linalg.N(e.Top(dim).Vectors), linalg.N(x)), nil
}

// meanResponses returns the mean epoch of each class that has any.
func meanResponses(epochs []*nd.Matrix, labels learn.Labels) (responses []*nd.Matrix, err error) {
	classes, err := membersOfClasses(labels, len(epochs))
	if err != nil {
		return nil, err
	}
	first := epochs[0]
	for _, epoch := range epochs {
		if epoch.Rows != first.Rows || epoch.Cols != first.Cols {
			const format = "it averages epochs of one size, and these are %d x %d and %d x %d; put crop or resize first"
			return nil, fmt.Errorf(format, first.Rows, first.Cols, epoch.Rows, epoch.Cols)
		}
	}
	for _, members := range classes {
		responses = append(responses, meanOf(members, func(i int) *nd.Matrix { return epochs[i] }))
	}
	return responses, nil
}

func momentsIn(epochs []*nd.Matrix) (count int) {
	for _, epoch := range epochs {
		count += epoch.Cols
	}
	return count
}

// scatterOf returns Σ (x_t − m)(x_t − m)' over the moments of some epochs, where m is the mean of them all.
func scatterOf(ctx context.Context, epochs ...*nd.Matrix) (*nd.Matrix, error) {
	const epochsAtOnce = 32
	channels := epochs[0].Rows
	origin := epochs[0].T().Row(0) // measured from here, a flat channel is exactly 0
	mean := make([]float64, channels)
	for _, epoch := range epochs {
		for i, v := range epoch.Data {
			mean[i/epoch.Cols] += v - origin[i/epoch.Cols]
		}
	}
	simd.Scale(1/float64(momentsIn(epochs)), mean)
	simd.Axpy(1, origin, mean)
	sum, err := par.Sum(ctx, len(epochs), epochsAtOnce, channels*channels, func(lo, hi int, sum []float64) error {
		for _, epoch := range epochs[lo:hi] {
			centred := epoch.Clone()
			for i := range centred.Data {
				centred.Data[i] -= mean[i/epoch.Cols]
			}
			simd.Axpy(1, linalg.MulSymmetric(linalg.N(centred), linalg.T(centred)).Data, sum)
		}
		return nil
	})
	return &nd.Matrix{Rows: channels, Cols: channels, Data: sum}, err
}
