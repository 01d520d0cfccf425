package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/pipe"
)

func (a *app) stages() *cobra.Command {
	return &cobra.Command{
		Use:   "stages [NAME]",
		Short: "List every stage and preset, with types, options and defaults",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			stages, presets := pipe.Stages(), pipe.Presets()
			if len(args) == 1 {
				name := strings.ToLower(args[0])
				stages = slices.DeleteFunc(stages, func(s pipe.Stage) bool { return s.Name != name })
				presets = slices.DeleteFunc(presets, func(p pipe.Preset) bool { return p.Name != name })
				if len(stages)+len(presets) == 0 {
					return usagef("there is no stage %q; subtend stages lists them", args[0])
				}
			}
			if a.json {
				a.printJSON(map[string]any{"stages": stages, "presets": presets})
				return nil
			}
			for i, s := range stages {
				if i == 0 || s.Role != stages[i-1].Role {
					a.printf("%s\n\n", strings.ToUpper(s.Role))
				}
				a.printStage(s)
			}
			if len(presets) > 0 {
				a.printf("PRESETS\n\n")
			}
			for _, p := range presets {
				a.printf("%s\n    %s\n\n", strings.TrimSuffix(p.Name+" = "+p.Chain, " = "), p.Help)
			}
			return nil
		},
	}
}

func (a *app) printStage(s pipe.Stage) {
	var types []string
	for i, takes := range s.Takes {
		types = append(types, takes+" -> "+s.Gives[i])
	}
	a.printf("%s: %s\n    %s\n", s.Name, strings.Join(types, ", "), s.Help)
	var rows [][]string
	for _, o := range s.Options {
		rows = append(rows, []string{"    " + o.Name + "=" + o.Default, o.Help + " (" + o.Accepts() + ")"})
	}
	a.printTable("l", rows)
	a.printf("\n")
}
