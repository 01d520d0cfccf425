// Package catalogue lists every stage and preset of the notation. Each file defines a family of stages.
// tangent.go is a whole stage, with an option, a fit and saved state, in one short file.
package catalogue

import (
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/stage"
)

// definitions has every stage, in the order of the help.
var definitions = slices.Concat(shapeStages, signalStages, radarStages, commonStages)

var commonStages = []stage.Definition{
	decibels, log1p, yen, crop, resize, equalize, hog,
	flat, rocketOfSignals, pcaOfVectors, standardize, compressVectors, compressCells, euclid,
	spd, covOfArrays, covOfClouds, cov2d, erpcov, tangent, csp, airm, logEuclid, stein,
	isometry, sspddr, maxVar, pddrspd, lgspddr, psssd, darg,
	svd, subspace, arma, projectionDistance, geodesic, svdDistance,
	cloud, pcaOfClouds, emd, hausdorff,
	floor, focus, gabor, cells, logEuclidOfCells, airmOfCells, steinOfCells, logmOfSPDs, logmOfCells,
	recenterSPDs, recenterVectors, recenterCells,
	gauss, laplace, hermite,
	knn, mdm, logistic, lda, svm, ridge, linearRidge, direct, cnn1, cnn2,
	autoOn(stage.Arrays), autoOn(stage.Vectors), autoOn(stage.SPDs), autoOn(stage.Products),
}

// Stages has a row for each definition. It must not be changed.
var Stages = func() (rows []*stage.Stage) {
	for _, d := range definitions {
		rows = append(rows, d.Stage())
	}
	return rows
}()

// Find returns the first row of that name which takes the kind, or any kind if in is nil. It is nil if there is none.
func Find(name string, in *stage.Kind) *stage.Stage {
	for _, s := range Stages {
		if s.Name == name && (in == nil || s.In == in) {
			return s
		}
	}
	return nil
}

// none is the options of a stage that has none.
type none = stage.NoOptions

// distance defines a metric that has no options.
func distance[P any](name, help string, metric geom.Metric[P]) stage.Def[none] {
	return stage.Def[none]{Name: name, Help: help, Does: stage.MeasureBy[none](metric)}
}

// autoOn defines auto for one kind of point.
func autoOn(in *stage.Kind) stage.Def[stage.AutoOp] {
	return stage.Def[stage.AutoOp]{
		Name:   "auto",
		Help:   "work out what the samples are, and fuse the views of them that do best on people left out",
		Traits: stage.Traits{Regresses: true},
		Options: func(o *stage.AutoOp) []stage.Binding {
			column := stage.Choice(&o.Recenter, "recenter", "put recenter in each view, by this column")
			size := stage.Choice(&o.Small, "size", "small keeps only weights, so the model does not grow with the data")
			return []stage.Binding{orGroupColumn(column.Or("none", "")), size.Or("usual", false).Or("small", true)}
		},
		Does: stage.Choose(in),
	}
}
