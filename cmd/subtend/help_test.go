package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestHelpShowsEveryOptionOnce(t *testing.T) {
	root := new(app).root()
	for _, cmd := range root.Commands() {
		if !cmd.Hidden && strings.Count(root.UsageString(), "\n  "+cmd.Name()+" ") != 1 {
			t.Errorf("%s is not listed once", cmd.Name())
		}
		help := cmd.UsageString()
		cmd.Flags().VisitAll(func(option *pflag.Flag) {
			listing := regexp.MustCompile(`(?m)^  (-\w,|   ) --` + option.Name + `[ \[]`)
			if n := len(listing.FindAllString(help, -1)); n != 1 && !option.Hidden {
				t.Errorf("%s lists --%s %d times", cmd.Name(), option.Name, n)
			}
		})
		for line := range strings.SplitSeq(help, "\n") {
			if columnsOf(line) > lineWidth {
				t.Errorf("%s has a long line: %s", cmd.Name(), line)
			}
		}
	}
}

func TestHelpPlacesWhatNoGroupLists(t *testing.T) {
	cmd := &cobra.Command{Use: "novel", Short: "Do a new thing", Run: func(*cobra.Command, []string) {}}
	for _, name := range []string{"hop", "window", "unlisted", "repeats"} {
		cmd.Flags().Bool(name, false, "what it does")
	}
	regroup(cmd, "repeats", "What to simulate")
	root := new(app).root()
	root.AddCommand(cmd)
	help := root.UsageString() + cmd.UsageString()
	for _, pattern := range []string{
		`Other commands:\n  novel +Do a new thing`,
		`Cutting long recordings:\n +--window .*\n +--hop `,
		`What to simulate:\n +--repeats `,
		`Other options:\n +--unlisted .*\n\nFor every command:\n +--json `,
	} {
		if !regexp.MustCompile(pattern).MatchString(help) {
			t.Errorf("the help lacks %s:\n%s", pattern, help)
		}
	}
}
