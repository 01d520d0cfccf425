package pipe

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// A stage is one row of the catalogue. Rows may share a name, and then options, if they take different kinds.
// Which functions a row has says what it does; fits come with a load that undoes their result's save.
type stage struct {
	name, help string
	in, out    *kind
	options    []Option
	axes       int // that it takes an array to have; 0 for any number
	gain       response

	implies []*stage // run before it, with its options, and have no text

	each func(args, any) (any, error) // on one sample, with nothing learned; it runs before any fit

	fit       func(context.Context, args, *training) (mapping, error)
	load      func(args, *reader) mapping
	memorises bool // its training points come out unlike new ones

	metric func(args) metric

	fitKernel  func(context.Context, args, *training, *nd.Matrix) (scale float64, err error)
	makeKernel func(a args, t *training, scale float64) (learn.Kernel, error)

	regresses bool // a learner can estimate numbers
	// leaveOneOut is its mean squared error on them, by which a kernel picks its width.
	leaveOneOut func(ctx context.Context, a args, t *training, gram *nd.Matrix) (float64, error)

	fitScorer  func(context.Context, args, *training) (mapping, error)
	loadScorer func(args, *training, *reader) mapping

	fitRule  func(ctx context.Context, a args, t *training, table func() (*nd.Matrix, error)) (learn.Rule, error)
	saveRule func(*writer, learn.Rule)
	loadRule func(args, *training, *reader) learn.Rule
}

// training is all that a fit can see.
type training struct {
	Training
	points []any
	kind   *kind                                  // of the points
	metric metric                                 // that follows them, for a kernel or a learner
	dists  func(metric) (*nd.Matrix, error)       // among the points; shared, so not to be changed
	judge  func(gram *nd.Matrix) (float64, error) // the leaveOneOut of a regression's learner
	column func(name string) ([]string, error)    // of each sample
	note   func(format string, a ...any)
	// fitOnWhole is set when the points are only the landmarks of a larger set.
	fitOnWhole func(ridge learn.Ridge, among *nd.Matrix) (*learn.Expansion, error)
	// final is set when the fit will be saved, so that it must work on samples that no table holds.
	final bool
}

// A mapping is a fitted stage. What it makes of a point does not depend on the other points.
type mapping interface {
	apply(ctx context.Context, points []any) ([]any, error)
	save(*writer)
}

// A tableMapping reads only distances to the training points, which folds can share.
type tableMapping struct {
	mapping // nil: it is never applied to points, or saved
	metric  metric
	place   func(ctx context.Context, dists *nd.Matrix) ([]any, error)
}

// A metric is a geom.Metric with its type of point erased.
type metric struct {
	key     string // equal for equal metrics
	pairs   func(ctx context.Context, points []any) (*nd.Matrix, error)
	between func(ctx context.Context, rows, cols []any) (*nd.Matrix, error)
	mean    func(ctx context.Context, points []any) (any, error) // nil if it has none
}

func metricOf[P any](m geom.Metric[P]) metric {
	var mean func(context.Context, []any) (any, error)
	if averager, ok := m.(geom.Averager[P]); ok {
		mean = func(ctx context.Context, points []any) (any, error) { return averager.Mean(ctx, typed[P](points)) }
	}
	return metric{
		mean:  mean,
		key:   fmt.Sprintf("%#v", m),
		pairs: func(ctx context.Context, points []any) (*nd.Matrix, error) { return m.Pairs(ctx, typed[P](points)) },
		between: func(ctx context.Context, rows, cols []any) (*nd.Matrix, error) {
			return m.Between(ctx, typed[P](rows), typed[P](cols))
		},
	}
}

// fixed is the metric function of a distance that has no options.
func fixed[P any](m geom.Metric[P]) func(args) metric {
	return func(args) metric { return metricOf(m) }
}

// with is the each function of a typed function of the options and a point.
func with[A, B any](f func(args, A) (B, error)) func(args, any) (any, error) {
	return func(a args, p any) (any, error) { return f(a, p.(A)) }
}

// plain is the each function of a typed function of a point.
func plain[A, B any](f func(A) (B, error)) func(args, any) (any, error) {
	return func(_ args, p any) (any, error) { return f(p.(A)) }
}

// A remark is a point that each returns with something to say of its sample, as in "12 samples have ...".
type remark struct {
	point any
	text  string
}

func noteIf(condition bool, point any, text string) any {
	if condition {
		return remark{point, text}
	}
	return point
}

// run calls each, and parts the point from any remark.
func (s step) run(point any) (out any, text string, err error) {
	out, err = s.each(s.args, point)
	if r, ok := out.(remark); ok {
		return r.point, r.text, err
	}
	return out, "", err
}

// A pointError says which point of a batch was at fault.
type pointError struct {
	index int
	error
}

func (e pointError) Unwrap() error { return e.error }

// mapEach applies f to each point.
func mapEach[A, B any](ctx context.Context, points []any, f func(A) (B, error)) ([]any, error) {
	return par.Map(ctx, len(points), func(i int) (any, error) {
		out, err := f(points[i].(A))
		if err != nil {
			return nil, pointError{i, err}
		}
		return out, nil
	})
}

// An Option is a setting of a stage: one of Words, or a number from Min to Max if Max is above Min.
type Option struct {
	Name    string   `json:"name"`
	Default string   `json:"default"`
	Help    string   `json:"help"`
	Words   []string `json:"words,omitempty"`
	Min     float64  `json:"min"`
	Max     float64  `json:"max"`
	Whole   bool     `json:"whole"`
}

func whole(name string, def, lo, hi int, help string) Option {
	o := number(name, float64(def), float64(lo), float64(hi), help)
	o.Whole = true
	return o
}

func number(name string, def, lo, hi float64, help string) Option {
	return Option{Name: name, Default: numberText(def), Min: lo, Max: hi, Help: help}
}

// choice is an option whose default is the first of its words.
func choice(name, help string, words ...string) Option {
	return Option{Name: name, Default: words[0], Words: words, Help: help}
}

// or lets a number be one of some words too, the first of which becomes its default.
func (o Option) or(words ...string) Option {
	o.Default, o.Words = words[0], words
	return o
}

// also lets a number be a word too.
func (o Option) also(word string) Option {
	o.Words = []string{word}
	return o
}

func numberText(v float64) string {
	if v == float64(int32(v)) {
		return strconv.Itoa(int(v))
	}
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(v, 'g', -1, 64))
}

// Accepts says in words which values the option takes.
func (o Option) Accepts() string {
	choices := slices.Clone(o.Words)
	if o.Max > o.Min {
		what := "a number"
		if o.Whole {
			what = "a whole number"
		}
		choices = append(choices, fmt.Sprintf("%s from %s to %s", what, numberText(o.Min), numberText(o.Max)))
	}
	return either(choices)
}

// canonical returns the one spelling of a value, if the option takes it.
func (o Option) canonical(text string) (string, bool) {
	if slices.Contains(o.Words, text) {
		return text, true
	}
	v, err := strconv.ParseFloat(text, 64)
	return numberText(v), err == nil && o.Max > o.Min && v >= o.Min && v <= o.Max && (!o.Whole || v == float64(int(v)))
}

// either joins words as "a, b or c".
func either(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// args holds the checked value of every option of a stage.
type args map[string]string

// float returns a number, or 0 for a word.
func (a args) float(name string) float64 {
	v, _ := strconv.ParseFloat(a[name], 64)
	return v
}

func (a args) int(name string) int { return int(a.float(name)) }
