package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/slurm"
)

// errDone ends a command early, with success.
var errDone = errors.New("done")

// A cluster holds the flags that spread a command over machines.
type cluster struct {
	dir      string
	options  []string
	parts    int
	planOnly bool
}

func clusterFlags(cmd *cobra.Command) *cluster {
	c, flags := new(cluster), cmd.Flags()
	flags.StringVar(&c.dir, "slurm", "", "run as a Slurm job array, with its parts in this shared `DIR`")
	flags.StringArrayVar(&c.options, "sbatch", nil,
		"pass an `OPTION` on to sbatch, as in --sbatch=--partition=short; repeat it for more")
	flags.IntVar(&c.parts, "parts", 64, "split the work of --slurm into at most this many tasks")
	flags.BoolVar(&c.planOnly, "plan-only", false,
		"print the worker commands that are still to run, for another scheduler")
	return c
}

func (c *cluster) check() error {
	switch {
	case c.dir == "" && (c.options != nil || c.planOnly):
		return usagef("--sbatch and --plan-only need --slurm DIR")
	case c.parts < 1 || c.parts > slurm.MaxParts:
		return usagef("--parts must be from 1 to %d, not %d", slurm.MaxParts, c.parts)
	}
	return nil
}

// An assignment is the part that a worker was asked for.
type assignment struct {
	plan *slurm.Plan
	part int
}

// outline returns what the planner has learnt of the data. It is nil except in a worker.
func (job *assignment) outline() []byte {
	if job == nil {
		return nil
	}
	return job.plan.Outline
}

// spread has the missing parts of some work done, and joins them. In a worker, it does one part.
func spread[T any](ctx context.Context, a *app, c *cluster, work *eval.Work[T]) (none T, err error) {
	note := func(text string) { a.tell("note: ", text) }
	plan := &slurm.Plan{
		Args: os.Args[1:], Identity: version() + " " + work.Identity, Parts: work.Parts, Outline: work.Outline,
	}
	if job := a.assignment; job != nil {
		if job.plan.Identity != plan.Identity {
			return none, errors.New("the data, the pipeline or the program has changed since this plan was made")
		}
		work.Shelf = job.plan.Shelf(job.part, note).Share
		result, err := work.Do(ctx, job.part)
		if err == nil {
			err = job.plan.Put(ctx, job.part, result)
		}
		return none, cmp.Or(err, errDone)
	}
	if plan.WorkDir, err = os.Getwd(); err != nil {
		return none, err
	}
	if err := plan.Save(ctx, c.dir); err != nil {
		return none, err
	}
	missing := plan.Missing()
	note(fmt.Sprintf("%d of %d parts are still to do for these data and options, in %s",
		len(missing), plan.Parts, plan.Dir))
	if missing != nil {
		if err := a.handOut(ctx, c, plan, missing); err != nil {
			return none, err
		}
	}
	work.Shelf = plan.Shelf(0, note).Share
	joined, err := work.Join(ctx, plan.Get)
	if ctx.Err() == nil { // no part is left to need them
		if err := plan.RemoveShelf(); err != nil {
			note(fmt.Sprintf("the prepared samples could not be removed: %v", err))
		}
	}
	return joined, err
}

// handOut has Slurm do the missing parts of a plan. With --plan-only, it prints their commands and returns errDone.
func (a *app) handOut(ctx context.Context, c *cluster, plan *slurm.Plan, missing []string) error {
	program, err := os.Executable()
	if err = cmp.Or(err, plan.MakeShelf()); err != nil {
		return err
	}
	if c.planOnly {
		for _, part := range missing {
			a.printf("%s worker %s %s\n", shellQuote(program), shellQuote(plan.Dir), part)
		}
		return errDone
	}
	err = plan.Submit(ctx, program, missing, c.options)
	if errors.Is(err, slurm.ErrNotCancelled) { // an interrupted command reports no error of its own
		a.complain(err)
	}
	return err
}

func (a *app) worker() *cobra.Command {
	return &cobra.Command{
		Use:   "worker PLAN PART",
		Short: "Do one part of a job that eval or transform planned with --slurm",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := slurm.Open(args[0])
			if err != nil {
				return err
			}
			part, err := strconv.Atoi(args[1])
			if err != nil || part < 0 || part >= plan.Parts {
				return usagef("the part must be from 0 to %d, not %s", plan.Parts-1, args[1])
			}
			if err := os.Chdir(plan.WorkDir); err != nil {
				return err
			}
			planner := &app{console: a.console, assignment: &assignment{plan, part}}
			root := planner.root()
			if planned, _, err := root.Find(plan.Args); err != nil || planned.Flags().Lookup("slurm") == nil {
				return fmt.Errorf("%s: its plan is not one of eval or transform", args[0])
			}
			root.SetArgs(plan.Args)
			planner.fixedThreads = a.threads
			return root.ExecuteContext(cmd.Context())
		},
	}
}
