package notation

import (
	"errors"
	"strings"
	"testing"

	"github.com/subtend/subtend/internal/catalogue"
	. "github.com/subtend/subtend/internal/testkit"
)

var expansions = map[string]string{
	"DB|yen( to = unit ) # a comment\n":                "db | yen(to=unit)",
	"{none, log1p} | resize(rows={8, 1e1})":            "resize(rows=8); resize(rows=10); log1p | resize(rows=8); log1p | resize(rows=10)",
	"{crop, resize}(rows={1,2})":                       "crop(rows=1); crop(rows=2); resize(rows=1); resize(rows=2)",
	"flat | euclid | {knn, gauss | svm(c=1e+7)}":       "flat | euclid | knn; flat | euclid | gauss | svm(c=10000000)",
	"pca-knn(k=1, dim=9)":                              "flat | pca(dim=9) | euclid | knn(k=1, balance=false)",
	"flat | euclid | gauss + laplace | svm":            "flat | euclid | (gauss) + (laplace) | svm",
	"db | (flat|euclid|gauss)+(yen|flat|euclid|gauss)": "db | (flat | euclid | gauss) + (yen | flat | euclid | gauss)",
}

func TestExpansions(t *testing.T) {
	for text, want := range expansions {
		var got []string
		for _, spec := range Must(Parse(text)) {
			got = append(got, spec.Short())
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s:\n got %s\nwant %s", text, strings.Join(got, "; "), want)
		}
	}
}

func TestErrorsPointAtThePlace(t *testing.T) {
	for marked, want := range map[string]string{ // » marks where the caret must stand
		"flat | »knn":                           "put euclid before it",
		"db | »svm":                             "put flat | euclid | gauss before it",
		"flat | euclid | gauss | »knn":          "here can come svm, ridge, linear or direct",
		"pca-knn | »db":                         "nothing follows a learner",
		"flat | »pac":                           "did you mean pca?",
		"flat | pca(»dims=3)":                   "it takes dim",
		"flat | pca(dim=»2.5)":                  "a whole number from 1 to 4096",
		"flat | pca(dim=»nan)":                  "cannot be nan",
		"flat | pca(»30)":                       "name=value",
		"flat | pca(dim=3, »dim=4)":             "given twice",
		"yen(to=»grey)":                         "binary or unit",
		"db »yen":                               "join stages with |",
		"db |»":                                 "a stage was expected",
		"{db, yen»":                             `"}" was expected`,
		"flat | euclid | gauss »+ flat":         "each side must end in one",
		"db | flat»":                            "needs a learner",
		"flat | euclid | hermite(n=»1e6) | svm": "from 1 to 128",
		strings.Repeat("{db,yen}|", 9) + "»{db,yen}": "limit of 1000 alternatives",
		strings.Repeat("(", 32) + "»(db":             "nest deeper",
	} {
		_, err := ParseLearners(strings.Replace(marked, "»", "", 1))
		Refuses(t, err, want)
		if syntax, ok := errors.AsType[*SyntaxError](err); !ok || syntax.At != strings.Index(marked, "»") {
			t.Errorf("%s: got %v", marked, err)
		}
	}
}

// FuzzParse holds every pipeline that parses to spelling itself the same way twice.
func FuzzParse(f *testing.F) {
	for text := range expansions {
		f.Add(text)
	}
	for _, preset := range catalogue.Presets {
		f.Add(preset.Name)
	}
	f.Fuzz(func(t *testing.T, text string) {
		specs, err := Parse(text)
		if err != nil && err.Error() == "" {
			t.Error("an empty message")
		}
		for _, spec := range specs[:min(len(specs), 5)] {
			for _, spelling := range []string{spec.String(), spec.Short()} {
				if again, err := Parse(spelling); err != nil || len(again) != 1 || again[0].String() != spec.String() {
					t.Errorf("%s parses back as %v, %v", spelling, again, err)
				}
			}
		}
	})
}
