package eval

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/pipe"
)

// A Report is the outcome of Run.
type Report struct {
	Samples    int      `json:"samples"`
	Duplicates int      `json:"duplicates"` // samples that copy an earlier one
	Split      string   `json:"split"`
	Within     string   `json:"within,omitempty"`
	Seed       uint64   `json:"seed"`
	Classes    []string `json:"classes"` // none for a regression
	// Uneven classes make the balanced accuracy the figure to go by, as Best and PValue then do.
	Uneven  bool     `json:"uneven"`
	Results []Result `json:"results"`
	Best    int      `json:"best"` // the index of the result with the fewest errors
	Notes   []string `json:"notes"`
	Skipped []string `json:"skipped"` // each unusable sample, with the cause
	Details *Details `json:"-"`       // if Options asked for them
	// GroupColumn names what each Score's Groups are: those of the split, or else people. It may be empty.
	GroupColumn string `json:"-"`
	// Strangers is set if no tested person was trained on, and Acquaintances if some were. Unnamed people are neither.
	Strangers, Acquaintances bool `json:"-"`
}

// A Result is one row of the comparison.
type Result struct {
	Pipeline      string         `json:"pipeline"` // with every option spelled out; as it was typed, if tuned
	Label         string         `json:"label"`    // with only the options that were typed
	Settings      []pipe.Setting `json:"-"`
	TrainFraction float64        `json:"train_fraction"`
	// Recentred marks a row that used the held-out group's unlabelled recordings.
	Recentred bool `json:"recentred"`
	// Personal marks a row whose models learned each held-out person first.
	Personal
	Error  string `json:"error,omitempty"`
	*Score        // nil if there is an Error
}

// A Score is how a pipeline did. It has a Classification or a Regression.
type Score struct {
	*Classification
	*Regression
	// Unadapted is how the same models did on the same samples, before they learned their users.
	Unadapted *Score `json:"unadapted,omitempty"`
	// PValue is the chance of so large a gap to the best row, if the two were equally good.
	PValue  float64      `json:"p_value"`
	Folds   []FoldResult `json:"folds"`
	Seconds Seconds      `json:"seconds"`
	// Auto says what auto made of the samples, if it chose the pipeline.
	Auto *Choice `json:"auto,omitempty"`
	// Groups pools the answers for each value of the Report's GroupColumn.
	Groups []FoldResult `json:"-"`
	// Predictions has every held-out answer, fold after fold.
	Predictions []Prediction `json:"-"`

	losses []float64 // of each group, or else each distinct sample
}

// A Prediction is the answer for one held-out sample.
type Prediction struct {
	Sample, Fold  string
	Label, Answer string    // the true class or number, and the predicted one
	Scores        []float64 // in the order of the Report's Classes
}

// A Classification has shares from 0 to 1.
type Classification struct {
	Accuracy         float64    `json:"accuracy"`          // pooled over all held-out predictions
	BalancedAccuracy float64    `json:"balanced_accuracy"` // the mean over classes
	Interval         [2]float64 `json:"interval"`          // 95%, for Accuracy
	BalancedInterval [2]float64 `json:"balanced_interval"`
	// AUC is the mean over folds, each class against the rest. It is nil if no fold tests two classes.
	AUC       *float64 `json:"auc"`
	Chance    float64  `json:"chance"`    // the balanced accuracy of guessing: 1 over the number of classes
	Majority  float64  `json:"majority"`  // the accuracy of always naming the commonest class
	Confusion [][]int  `json:"confusion"` // true class, then predicted
}

// A Regression is pooled over all held-out estimates.
type Regression struct {
	RMSE float64 `json:"rmse"`
	R2   float64 `json:"r2"`
}

// A FoldResult is how a pipeline did on one held-out group or fold.
type FoldResult struct {
	Name             string         `json:"name"`
	Train            int            `json:"train"`
	Test             int            `json:"test"`
	Accuracy         *float64       `json:"accuracy,omitempty"`
	BalancedAccuracy *float64       `json:"balanced_accuracy,omitempty"`
	RMSE             *float64       `json:"rmse,omitempty"`
	Chosen           string         `json:"chosen,omitempty"` // by tuning
	Reducers         []pipe.Reducer `json:"reducers,omitempty"`
}

// Seconds is the time that a row took. Work shared with other rows is charged to each.
type Seconds struct {
	Prepare float64 `json:"prepare"` // reading, and all else that no fold influences
	Train   float64 `json:"train"`   // summed over folds
	Test    float64 `json:"test"`
}

// report sums up a comparison whose jobs have run.
func (c *comparison) report(ctx context.Context, details bool) (*Report, error) {
	r := &Report{Samples: len(c.usable), Duplicates: c.copies, Split: c.split.String(), Seed: c.seed, Best: -1}
	r.Within, r.Uneven = c.withinColumns, c.tested(c.jobsAt(0)).Uneven()
	r.GroupColumn = c.groupColumn()
	r.Strangers, r.Acquaintances = c.whoIsTested(c.jobsAt(0))
	r.Classes = []string{}
	if c.values == nil {
		r.Classes = c.classes
	}
	var failure error
	for row := range c.rows {
		for fraction := range c.fractions {
			result, err := c.result(row, fraction)
			failure = cmp.Or(failure, err)
			if err == nil && (r.Best < 0 || linalg.Total(result.losses) < linalg.Total(r.Results[r.Best].losses)) {
				r.Best = len(r.Results)
			}
			r.Results = append(r.Results, result)
		}
	}
	if r.Best < 0 {
		return nil, failure
	}
	for _, result := range r.Results {
		if result.Score != nil {
			result.PValue = signFlipTest(result.losses, r.Results[r.Best].losses)
		}
	}
	for _, j := range c.jobs {
		for _, note := range j.notes {
			c.note("%s", note)
		}
	}
	if details {
		row, fraction := r.Best/len(c.fractions), r.Best%len(c.fractions)
		var err error
		if r.Details, err = c.details(ctx, c.jobsAt(fraction), row); err != nil {
			return nil, err
		}
	}
	r.Notes = append([]string{}, c.notes...)
	r.Skipped = append([]string{}, c.skipped...)
	return r, nil
}

// jobsAt returns the folds at one of the training fractions.
func (c *comparison) jobsAt(fraction int) []job {
	folds := len(c.jobs) / len(c.fractions)
	return c.jobs[fraction*folds:][:folds]
}

// result scores one row at one training fraction. If the row failed, the Result says so too.
func (c *comparison) result(row, fraction int) (Result, error) {
	text, candidates := c.rows[row].text, c.rows[row].candidates
	result := Result{
		Pipeline:      text,
		Label:         strings.Join(strings.Fields(text), " "),
		TrainFraction: c.fractions[fraction],
		Personal:      c.personal,
		Recentred:     slices.ContainsFunc(candidates, notation.Spec.Recentres),
	}
	if len(candidates) == 1 {
		result.Pipeline = candidates[0].String()
		result.Label = candidates[0].Short()
		result.Settings = candidates[0].Settings()
	}
	var err error
	if result.Score, err = c.score(c.jobsAt(fraction), row, c.rows[row].chooses()); err != nil {
		result.Error = err.Error()
	} else if c.personal.any() {
		result.Unadapted, err = c.score(unadapted(c.jobsAt(fraction), row), row, false)
	}
	return result, err
}
