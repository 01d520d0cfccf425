package catalogue

import (
	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
)

var spd = stage.Def[none]{
	Name:   "spd",
	Help:   "a matrix that is a covariance already, real or Hermitian; a singular one has its diagonal raised by 1e-4",
	Traits: stage.Traits{Rank: 2},
	Does: stage.EachInCall(func(call stage.Call, _ none, a nd.Array) (*geom.SPD, error) {
		point, lifted, err := geom.AsSPD(a)
		if lifted {
			call.Note("have low rank, so their diagonals were raised a little")
		}
		return point, err
	}),
}

var covOfArrays = stage.Def[geom.Covariance]{
	Name:     "cov",
	Help:     "the covariance of the channels, or of the pixels of frames, shrunk so that it is well conditioned",
	Traits:   stage.Traits{Rank: 2},
	Defaults: usualCovariance,
	Options:  covarianceOptions,
	Does:     stage.EachInCall(covariance),
}

var covOfClouds = stage.Def[geom.Covariance]{
	Name:     "cov",
	Defaults: usualCovariance,
	Options:  covarianceOptions,
	Does: stage.EachInCall(func(call stage.Call, o geom.Covariance, c *geom.Cloud) (*geom.SPD, error) {
		return covariance(call, o, c.Array())
	}),
}

var usualCovariance = geom.Covariance{Shrinkage: geom.OAS, Delay: 1}

const leastRidge, mostRidge = 1e-15, 1000

func covarianceOptions(o *geom.Covariance) []stage.Binding {
	return append(shrinkageOptions(o),
		opposite(&o.Uncentred, "center", "remove each channel's mean"),
		stage.Whole(&o.Lags, "lags", 0, 256, "add this many delayed copies of the channels"),
		stage.Whole(&o.Delay, "delay", 1, maxSide, "time samples between the copies"),
	)
}

func shrinkageOptions(o *geom.Covariance) []stage.Binding {
	const shrinkHelp = "the rule: oracle approximating, or Ledoit and Wolf's; it works on correlations"
	const ridgeHelp = "add this times the trace to the diagonal, in place of shrinking"
	return []stage.Binding{
		stage.Choice(&o.Shrinkage, "shrink", shrinkHelp).Or("oas", geom.OAS).Or("lw", geom.LedoitWolf),
		stage.Number(&o.Ridge, "ridge", leastRidge, mostRidge, ridgeHelp).Or("none", 0),
	}
}

func covariance(call stage.Call, o geom.Covariance, a nd.Array) (*geom.SPD, error) {
	if o.Ridge > 0 || o.Lags > 0 { // delayed copies may well be dependent
		return o.OfAnyRank(a)
	}
	point, rank, err := o.Of(a)
	if err == nil && rank < point.Order() {
		call.Note("have a lower rank than channels (flat or dependent channels, or few time samples), " +
			"which cov makes up for")
	}
	return point, err
}

type cov2dOptions struct{ ridge float64 }

var cov2d = stage.Def[cov2dOptions]{
	Name:     "cov2d",
	Help:     "the covariance of a set of pictures, as matrices; its order is their height",
	Traits:   stage.Traits{Rank: 3},
	Defaults: cov2dOptions{ridge: 1e-5},
	Options: func(o *cov2dOptions) []stage.Binding {
		return []stage.Binding{
			stage.Number(&o.ridge, "ridge", leastRidge, mostRidge, "add this times the trace to the diagonal"),
		}
	},
	Does: stage.Each(func(o cov2dOptions, a nd.Array) (*geom.SPD, error) {
		return geom.ImageSetCovariance(a, o.ridge)
	}),
}

var logmOfSPDs = stage.Def[none]{
	Name: "logm",
	Help: "matrix logarithms as a vector, so that euclid after it is logeuclid",
	Does: stage.Plain((*geom.SPD).LogVector),
}

var (
	airm      = distance("airm", "the affine-invariant Riemannian distance", geom.AIRM{})
	logEuclid = distance("logeuclid", "the Euclidean distance between matrix logarithms", geom.LogEuclid{})
	stein     = distance("stein", "the square root of the Stein divergence", geom.Stein{})
)
