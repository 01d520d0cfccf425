package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/report"
	"github.com/subtend/subtend/pipe"
)

// The paper prepares each spectrogram in two ways. These are the values of yen's option "to".
var preparations = []string{"binary", "unit"}

// A method is a row of the paper's tables.
type method struct {
	name string // of a preset, or of a stage
	// ranks are those of Table 2, for each preparation. Only the methods on singular vectors have them.
	ranks map[string]int
	// authors are the options that restore the constants of the paper's code.
	authors   string
	isNetwork bool
}

var (
	svdMethods = []method{
		{
			name: "gaussian-svd", ranks: map[string]int{"binary": 4, "unit": 3},
			authors: "beta=0.0042, signs=fixed, c=1",
		},
		{name: "grassmann-svd", ranks: map[string]int{"binary": 5, "unit": 7}, authors: "c=1"},
		{
			name: "laplace-svd", ranks: map[string]int{"binary": 11, "unit": 19},
			authors: "beta=0.12, signs=fixed, c=1",
		},
	}
	// Their code has C = 1 on kernels whose heights are 16 and about 1e19. Ours have height 1, so C takes the factor.
	// The largest C that svm allows is a hard margin too.
	pcaMethods = []method{
		{name: "pca-knn"},
		{name: "pca-locsvm16", authors: "scale=largest, c=16"},
		{name: "pca-locsvm64", authors: "scale=largest, c=1e12"},
	}
	networkMethods = []method{{name: "cnn1", isNetwork: true}, {name: "cnn2", isNetwork: true}}

	videoKernels = []method{
		{name: "arma-grassmann", authors: "dim=10, blocks=10, c=1"},
		{name: "euclid-svm", authors: "gamma=2.1e-7, c=1"},
	}
	videoBaselines = []method{{name: "pca-emd"}, {name: "pca-hd"}}
)

// with writes the method with some options. Empty ones are left out.
func (m method) with(options ...string) string {
	options = slices.DeleteFunc(options, func(option string) bool { return option == "" })
	if len(options) == 0 {
		return m.name
	}
	return m.name + "(" + strings.Join(options, ", ") + ")"
}

// rank is the option that gives the method its rank of Table 2, if it has one.
func (m method) rank(preparation string) string {
	if m.ranks == nil {
		return ""
	}
	return fmt.Sprint("rank=", m.ranks[preparation])
}

// settings makes Tables 1, 2 and 5.
func (s *study) settings(context.Context) error {
	ranks := report.Table{Name: "table-2", Align: "lr", Rows: [][]string{append([]string{"method"}, preparations...)}}
	for _, m := range svdMethods {
		binary, unit := strconv.Itoa(m.ranks["binary"]), strconv.Itoa(m.ranks["unit"])
		ranks.Rows = append(ranks.Rows, []string{m.name, binary, unit})
	}
	return cmp.Or(
		s.WriteTable(definitions("table-1", slices.Concat(svdMethods, pcaMethods)), "The methods for radar."),
		s.WriteTable(ranks, "The number of singular vectors for each preparation."),
		s.WriteTable(definitions("table-5", slices.Concat(videoKernels, videoBaselines)), "The methods for video."),
	)
}

func definitions(name string, methods []method) report.Table {
	chains := map[string]string{}
	for _, preset := range pipe.Presets() {
		chains[preset.Name] = preset.Chain
	}
	t := report.Table{Name: name, Align: "l", Rows: [][]string{{"method", "stages", "authors' constants"}}}
	for _, m := range methods {
		t.Rows = append(t.Rows, []string{m.name, chains[m.name], cmp.Or(m.authors, "-")})
	}
	return t
}
