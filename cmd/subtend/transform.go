package main

import (
	"bufio"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/atomicfile"
	"github.com/subtend/subtend/internal/format/npy"
	"github.com/subtend/subtend/internal/render"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

func (a *app) transform() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "transform DATA -p PIPELINE -o OUT.npy",
		Short: "Stop a pipeline anywhere, and write pictures, features, distances or a kernel",
		Long: `Stop a pipeline anywhere, and write what it gives as one array whose first axis counts samples.

With -p, anything fitted is fitted on all of DATA. To keep test samples out of the
fit, train a model on the rest and pass it as --model.`,
		Example: `  subtend transform gestures -p 'db | yen | flat | pca(dim=30)' -o features.npy
  subtend transform new --model features.model -o new.npy`,
		Args: cobra.ExactArgs(1),
	}
	var pipeline, modelPath, output string
	read, opts, flags := dataFlags(cmd), studyFlags(cmd), cmd.Flags()
	flags.StringVarP(&pipeline, "pipeline", "p", "", "a `PIPELINE` without a learner, or @FILE")
	flags.StringVar(&modelPath, "model", "", "apply this saved `MODEL`, up to its learner")
	flags.StringVarP(&output, "output", "o", "",
		"the `FILE` to write: an array (.npy), one picture (.png), or a new folder of pictures (DIR/)")
	_ = cmd.MarkFlagRequired("output") // fails only for a flag that does not exist
	machines := clusterFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("slurm", "model")
	cmd.MarkFlagsOneRequired("pipeline", "model")
	cmd.MarkFlagsMutuallyExclusive("pipeline", "model")
	cmd.MarkFlagsMutuallyExclusive("skip-bad", "model")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx := cmd.Context()
		form := strings.ToLower(filepath.Ext(output))
		if _, name := filepath.Split(output); name == "" && output != "" {
			form = "/"
		} else if form != ".npy" && form != ".png" {
			return usagef("%s: the output must end in .npy, in .png, or in / for a folder of pictures", output)
		}
		var spec pipe.Spec
		var model *pipe.Model
		if modelPath == "" {
			spec, err = oneTransform(pipeline)
			read.Rank, read.Several = spec.Rank(), spec.Compares()
		} else if model, err = pipe.Load(ctx, modelPath); err == nil {
			read.Reading = new(model.Reading())
		}
		if err = cmp.Or(err, machines.check()); err != nil {
			return err
		}
		set, err := data.Open(ctx, args[0], *read)
		if err != nil {
			return err
		}
		defer set.Close()
		if form == "/" {
			err = atomicfile.CheckFolder(output)
		} else {
			inputs := append(inputsOf(set, args[0], read), modelPath)
			inputs = append(inputs, pipelineFiles([]string{pipeline})...)
			err = checkOutput(output, map[string]fileKind{".npy": arrayFile, ".png": pictureFile}[form], inputs...)
		}
		if err != nil {
			return err
		}
		t := &eval.Transformed{Notes: set.Notes}
		opts.Seed, opts.Outline = a.seed, a.assignment.outline()
		if machines.dir != "" {
			var work *eval.Work[*eval.Transformed]
			if work, err = eval.TransformInParts(ctx, set, spec, *opts, machines.parts); err == nil {
				t, err = spread(ctx, a, machines, work)
			}
		} else if model == nil {
			t, err = eval.Transform(ctx, set, spec, *opts)
		} else {
			t.Output, err = model.Transform(ctx, set.Samples)
			for _, s := range set.Samples {
				t.Names = append(t.Names, s.Name)
			}
		}
		if err != nil {
			return err
		}
		figures := figuresOf(ctx, set, t, form)
		if t.Padded && figures == nil {
			t.Notes = append(t.Notes, "the samples differ in size, and are padded with zeros about their centres")
		}
		a.report(t.Notes, t.Skipped)
		switch {
		case form == "/":
			err = writePictures(ctx, t.Output, t.Names, figures, output)
		case figures != nil:
			var notes []string
			notes, err = writeFigures(ctx, figures, output)
			a.report(notes, nil)
		case form == ".png":
			err = writeSheet(ctx, t.Output, output)
		default:
			err = writeStack(ctx, t.Output, output)
		}
		if err == nil {
			a.printOutput(t.Output, output)
		}
		return err
	}
	return cmd
}

// figuresOf returns the results that are to be drawn with labelled axes. Those are the arrays that
// come of points, maps or cubes. Anything else is drawn with a pixel for each value.
func figuresOf(ctx context.Context, set *data.Set, t *eval.Transformed, form string) (figures []drawable) {
	if form == ".npy" || t.Kind != stage.Arrays.Name {
		return nil
	}
	reading, _, err := set.Settle(ctx)
	isRadar := err == nil && render.IsRadar(nd.Array{Shape: reading.Shape, Axes: reading.Axes})
	if !isRadar && !render.IsRadar(t.Unpadded(0)) {
		return nil
	}
	labels := map[string]string{}
	for _, sample := range set.Samples {
		labels[sample.Name] = sample.Label
	}
	for i, name := range t.Names {
		load := func(context.Context) (nd.Array, error) { return t.Unpadded(i), nil }
		figures = append(figures, drawable{name, labels[name], load})
	}
	return figures
}

func oneTransform(value string) (pipe.Spec, error) {
	text, err := pipelineText(value)
	if err != nil {
		return pipe.Spec{}, err
	}
	specs, err := pipe.Parse(text)
	switch {
	case err != nil:
		return pipe.Spec{}, err
	case len(specs) > 1:
		return pipe.Spec{}, usagef("transform takes one pipeline, and the braces give %d", len(specs))
	case specs[0].Learns():
		return pipe.Spec{}, usagef("transform stops before the learner; leave off the last stage")
	}
	return specs[0], nil
}

func writeStack(ctx context.Context, out *pipe.Output, path string) error {
	return atomicfile.Write(ctx, path, func(file *os.File) error {
		w := bufio.NewWriter(file)
		err := npy.WriteHeader(w, append([]int{out.Len}, out.Shape...), out.Complex, npy.Double)
		for i := 0; i < out.Len && err == nil && ctx.Err() == nil; i++ {
			err = npy.WriteValues(w, out.Entry(i), npy.Double)
		}
		return cmp.Or(err, w.Flush())
	})
}

func (a *app) printOutput(out *pipe.Output, path string) {
	shape := append([]int{out.Len}, out.Shape...)
	if a.json {
		a.printJSON(map[string]any{"output": path, "kind": out.Kind, "shape": shape, "reducers": out.Reducers})
		return
	}
	a.printReducers(out.Reducers)
	a.printf("wrote %s of %s to %s\n", out.Kind, nd.ShapeText(shape), plain(path))
}
