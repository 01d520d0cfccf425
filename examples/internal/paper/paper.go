// Package paper has what the scripts of the two papers share: their flags, their data and their files.
package paper

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// A Script is one run of a paper's experiments.
type Script struct {
	Folder   string // that gets the tables and figures
	StandIns string // the folder of public sets, if the user has named one
	Only     string // the parts to run, with commas between them; empty for all
	Full     bool   // leave out nothing, however long it takes
	Quick    bool   // simulate all the data

	Out   io.Writer // gets the tables, and the names of the files
	Notes io.Writer // gets what is being done
}

// FromFlags returns a Script that RunCommand will fill in from the command line.
func FromFlags(name string) *Script {
	s := &Script{Out: os.Stdout, Notes: os.Stderr}
	flag.StringVar(&s.Folder, "o", name+"-results", "write the tables and figures into this `folder`")
	flag.StringVar(&s.StandIns, "data", os.Getenv("SUBTEND_DATA"),
		"the `folder` of the sets that stand in for the paper's (default $SUBTEND_DATA, or else "+usualStandIns+")")
	flag.BoolVar(&s.Full, "full", false, "try many more settings, as the paper does; it takes hours")
	flag.BoolVar(&s.Quick, "quick", false, "try the script in a few seconds, on simulated data")
	return s
}

// A Part makes some of a paper's tables and figures.
type Part struct {
	Name string
	Make func(context.Context) error
}

func namesOf(parts []Part) (names []string) {
	for _, part := range parts {
		names = append(names, part.Name)
	}
	return names
}

// RunCommand parses the command line, and makes the parts that it asks for.
func (s *Script) RunCommand(parts []Part) error {
	flag.StringVar(&s.Only, "only", "", "run only the parts in this `list`, out of "+strings.Join(namesOf(parts), ","))
	flag.Parse()
	if flag.NArg() > 0 {
		return fmt.Errorf("%s needs a flag before it, to say which set it is; -h lists them", flag.Arg(0))
	}
	return s.Run(context.Background(), parts)
}

// Run makes the parts that were asked for.
func (s *Script) Run(ctx context.Context, parts []Part) error {
	names := namesOf(parts)
	wanted := strings.Split(cmp.Or(s.Only, strings.Join(names, ",")), ",")
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no part %q; the parts are %s", name, strings.Join(names, ", "))
		}
	}
	if err := os.MkdirAll(s.Folder, 0o777); err != nil {
		return err
	}
	for _, part := range parts {
		if !slices.Contains(wanted, part.Name) {
			continue
		}
		fmt.Fprintf(s.Notes, "working on %s\n", part.Name)
		if err := part.Make(ctx); err != nil {
			return fmt.Errorf("%s: %w", part.Name, err)
		}
	}
	return nil
}

// Evaluate returns a result for each pipeline in turn, and within that for each training fraction. None has failed.
// The seed is that of subtend eval, so that the same split gives the same figures there.
func (s *Script) Evaluate(
	ctx context.Context, set *Set, split string, opts eval.Options, pipelines []string,
) (results []eval.Result, err error) {
	opts.Seed = 1
	if opts.Split, err = eval.ParseSplit(split); err != nil {
		return nil, err
	}
	report, err := eval.Run(ctx, set.Set, pipelines, opts)
	if err != nil {
		return nil, err
	}
	for _, note := range report.Notes {
		fmt.Fprintf(s.Notes, "note: %s\n", note)
	}
	for _, result := range report.Results {
		if result.Score == nil {
			return nil, fmt.Errorf("%s: %s", result.Label, result.Error)
		}
	}
	return report.Results, nil
}

// Classes returns the names of a set's classes, and the samples of each.
func Classes(set *data.Set) (names []string, members [][]data.Sample) {
	labels := make([]string, len(set.Samples))
	for i, sample := range set.Samples {
		labels[i] = sample.Label
	}
	names, places := data.Index(labels)
	members = make([][]data.Sample, len(names))
	for i, class := range places {
		members[class] = append(members[class], set.Samples[i])
	}
	return names, members
}

// Prepared returns what some stages that learn nothing make of some of a set's samples.
func Prepared(ctx context.Context, set *Set, samples []data.Sample, stages string) ([]nd.Array, error) {
	specs, err := pipe.Parse(stages)
	if err != nil {
		return nil, err
	}
	out, err := eval.Transform(ctx, set.Subset(samples), specs[0], eval.Options{})
	if err != nil {
		return nil, err
	}
	arrays := make([]nd.Array, out.Len)
	for i := range arrays {
		arrays[i] = out.Unpadded(i)
	}
	return arrays, nil
}
