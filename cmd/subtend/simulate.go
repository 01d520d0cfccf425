package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/sim"
)

// usualStudy is what demo runs on, and what simulate writes without options.
var usualStudy = sim.Study{People: 6, Repeats: 20}

func (a *app) simulate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate -o DIR",
		Short: "Write labelled radar gestures from a point-scatterer model",
		Args:  cobra.NoArgs,
	}
	var output, format string
	study, flags := usualStudy, cmd.Flags()
	flags.StringVarP(&output, "output", "o", "", "a new or empty `DIR`")
	flags.StringVar(&format, "format", string(sim.Spectrograms),
		"npy (spectrograms), iq (raw signals), points, range-doppler, cube, dca1000 (cubes as captured), "+
			"fmcw (chirps as captured) or dopnet (Dop-NET's MAT files)")
	flags.IntVar(&study.People, "people", study.People, "how many people perform")
	flags.IntVar(&study.Repeats, "repeats", study.Repeats, "how often each performs each gesture")
	flags.BoolVar(&study.Full, "full", false,
		"Dop-NET's size: 2,433 spectrograms of 800 x 43..540, about 8 GB as dopnet")
	var feed feedOptions
	flags.Float64Var(&feed.seconds, "feed", 0,
		"write this many `SECONDS` of I/Q to standard output as complex64, for stream; inf never ends")
	flags.BoolVar(&feed.live, "live", false, "send the feed at the radar's own pace")
	flags.BoolVar(&feed.quiet, "no-gestures", false, "put only clutter and noise in the feed")
	flags.StringVar(&feed.truth, "truth", "", "write the feed's gestures to this CSV `FILE`")
	regroup(cmd, "repeats", "What to simulate")
	regroup(cmd, "truth", "What to write")
	cmd.MarkFlagsOneRequired("output", "feed")
	for _, other := range []string{"feed", "live", "no-gestures", "truth"} {
		cmd.MarkFlagsMutuallyExclusive("output", other)
	}
	cmd.MarkFlagsMutuallyExclusive("full", "people")
	cmd.MarkFlagsMutuallyExclusive("full", "repeats")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := cmp.Or(sim.Format(format).Check(), study.Check()); err != nil {
			return usageError{err}
		}
		study.Seed = a.seed
		if cmd.Flags().Changed("feed") {
			return feed.write(cmd.Context(), study, a.out)
		}
		n, err := study.Write(cmd.Context(), output, sim.Format(format))
		switch {
		case err != nil:
			return err
		case a.json:
			a.printJSON(map[string]any{"output": output, "format": format, "samples": n})
		default:
			a.say("wrote %d simulated gestures to %s", n, output)
		}
		return nil
	}
	return cmd
}
