package notation

import (
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/catalogue"
	"github.com/subtend/subtend/internal/stage"
)

// The hints that go with a SyntaxError.

func takenBy(name string) (kinds []*stage.Kind) {
	for _, s := range catalogue.Stages {
		if s.Name == name {
			kinds = append(kinds, s.In)
		}
	}
	return kinds
}

func kindNames(kinds []*stage.Kind) (names []string) {
	for _, k := range kinds {
		names = append(names, k.Name)
	}
	return names
}

// stagesFrom names the stages that take one kind and give another, or anything if to is nil.
func stagesFrom(from, to *stage.Kind) (names []string) {
	for _, s := range catalogue.Stages {
		if s.In == from && (to == nil || s.Out == to) {
			names = append(names, s.Name)
		}
	}
	return names
}

// route names the stages that lead from one kind to another in a step, or else one shortest chain.
func route(from, to *stage.Kind) string {
	if names := stagesFrom(from, to); names != nil {
		return stage.Either(names)
	}
	chains := map[*stage.Kind][]string{from: nil}
	for queue := []*stage.Kind{from}; len(queue) > 0; queue = queue[1:] {
		for _, s := range catalogue.Stages {
			if _, seen := chains[s.Out]; s.In == queue[0] && !seen {
				chains[s.Out] = append(slices.Clone(chains[s.In]), s.Name)
				queue = append(queue, s.Out)
			}
		}
	}
	return strings.Join(chains[to], " | ")
}

func suggestBridge(have *stage.Kind, want []*stage.Kind) string {
	for _, k := range want {
		if r := route(have, k); r != "" {
			return "put " + r + " before it"
		}
	}
	if have == stage.Scores {
		return "nothing follows a learner"
	}
	return "here can come " + stage.Either(stagesFrom(have, nil))
}

func suggestStage(name string) string {
	const mostEdits = 2
	best, bestEdits := "", mostEdits+1
	consider := func(known string) {
		if edits := editDistance(name, known); edits < bestEdits {
			best, bestEdits = known, edits
		}
	}
	for _, s := range catalogue.Stages {
		consider(s.Name)
	}
	for _, preset := range catalogue.Presets {
		consider(preset.Name)
	}
	if best == "" {
		return "subtend stages lists them"
	}
	return "did you mean " + best + "?"
}

// editDistance counts the letters to insert, delete or change (Levenshtein).
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func listOptions(forms []form) string {
	var names []string
	for _, f := range forms {
		for _, c := range slices.Concat(f...) {
			for _, o := range catalogue.Find(c.name, nil).Options {
				if !slices.Contains(names, o.Name) {
					names = append(names, o.Name)
				}
			}
		}
	}
	if names == nil {
		return "it takes no options"
	}
	return "it takes " + stage.Either(names)
}
