package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A group is a heading of --help, and the names that stand under it, in their order.
type group struct{ title, names string }

func (g group) has(name string) bool { return slices.Contains(strings.Fields(g.names), name) }

// commandGroups sorts the commands by what they are for. One that is not listed shows after them.
var commandGroups = []group{
	{"Trying it out", "demo simulate"},
	{"From recordings to a model", "inspect eval train teach"},
	{"Using a model", "predict stream calibrate"},
	{"Going further", "transform stages worker"},
}

// optionGroups does the same for the options of every command. One that is not listed shows under "Other options".
var optionGroups = []group{
	{"What to write", "output takes report export predictions show-pipeline"},
	{"What to learn", "pipeline model tune regress background classes"},
	{"What to simulate", "format people full feed live no-gestures"},
	{"The feed and the page", "baud simulate port"},
	{"Which samples to hold out", "split within test test-labels repeats train-fraction"},
	{"Answering", "reject rise truth"},
	{"Learning a new person", "adapt calibrate"},
	{"Where the labels and people are", "paths label labels labels-var no-labels"},
	{"Cutting long recordings", "window hop epoch events"},
	{"Reading samples that do not describe themselves", "kind axes rate channels var stack layout transpose skip-bad"},
	{"Running on a cluster", "slurm sbatch parts plan-only"},
	{"For every command", "json seed threads help version"},
}

// groupAnnotation lets a command put an option of its own under another heading than its name would.
const groupAnnotation = "group"

// regroup moves one of a command's options to the group with that title.
func regroup(cmd *cobra.Command, option, title string) {
	_ = cmd.Flags().SetAnnotation(option, groupAnnotation, []string{title}) // fails only for a flag that does not exist
}

// groupHelp makes --help list the commands and the options by what they are for.
func groupHelp(root *cobra.Command) {
	for _, g := range commandGroups {
		root.AddGroup(&cobra.Group{ID: g.title, Title: g.title + ":"})
		for _, cmd := range root.Commands() {
			if g.has(cmd.Name()) {
				cmd.GroupID = g.title
			}
		}
	}
	cobra.AddTemplateFunc("groupedOptions", groupedOptions)
	root.SetUsageTemplate(usageTemplate)
}

const usageTemplate = `Usage:
  {{if .HasAvailableSubCommands}}{{.CommandPath}} COMMAND{{else}}{{.UseLine}}{{end}}
{{- with .Example}}

Examples:
{{.}}{{end}}
{{- range $group := .Groups}}

{{.Title}}{{range $.Commands}}{{if and .IsAvailableCommand (eq .GroupID $group.ID)}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}{{end}}
{{- if .HasAvailableSubCommands}}

Other commands:{{range .Commands}}{{if and .IsAvailableCommand (not .GroupID)}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}
  {{rpad "help" (index .Commands 0).NamePadding}} Show the options of a command, as in "{{.CommandPath}} help eval"
{{- end}}
{{groupedOptions .}}`

// groupedOptions lists a command's options under the headings of optionGroups.
func groupedOptions(cmd *cobra.Command) string {
	var options []*pflag.Flag
	collect := func(option *pflag.Flag) { options = append(options, option) }
	cmd.LocalFlags().VisitAll(collect)
	cmd.InheritedFlags().VisitAll(collect)

	other := group{title: "Other options"}
	titleOf := func(option *pflag.Flag) string {
		for _, g := range optionGroups {
			moved := option.Annotations[groupAnnotation]
			if moved == nil && g.has(option.Name) || slices.Contains(moved, g.title) {
				return g.title
			}
		}
		return other.title
	}
	var text string
	for _, g := range slices.Insert(slices.Clone(optionGroups), len(optionGroups)-1, other) {
		members := pflag.NewFlagSet(g.title, pflag.ContinueOnError)
		members.SortFlags = false
		place := func(option *pflag.Flag) uint { return uint(slices.Index(strings.Fields(g.names), option.Name)) }
		byPlace := func(a, b *pflag.Flag) int { return cmp.Compare(place(a), place(b)) } // the unlisted go last
		for _, option := range slices.SortedStableFunc(slices.Values(options), byPlace) {
			if titleOf(option) == g.title {
				members.AddFlag(option)
			}
		}
		if members.HasAvailableFlags() {
			text += "\n" + g.title + ":\n" + members.FlagUsagesWrapped(lineWidth)
		}
	}
	return text
}
