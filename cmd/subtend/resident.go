package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/resident"
)

func (a *app) resident() *cobra.Command {
	return &cobra.Command{
		Use:    "resident",
		Short:  "Answer the Python package, on standard input and output",
		Args:   cobra.NoArgs,
		Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Ctrl-C is for Python to act on: it may be meant for something else. A closed pipe fails the write.
			signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGPIPE)
			ctx, stop := signal.NotifyContext(context.WithoutCancel(cmd.Context()), syscall.SIGTERM)
			defer stop()
			err := resident.Serve(ctx, os.Stdin, os.Stdout, resident.Command{
				Version:     version(),
				ReadOptions: parseDataFlags,
				CheckOutput: func(path string) error { return checkOutput(path, modelFile) },
				Summary:     summaryOf,
			})
			if err != nil {
				return errReported // Python has gone, or has given up the call
			}
			return nil
		},
	}
}

func parseDataFlags(flags []string) (data.Options, error) {
	if len(flags) == 0 {
		return data.Options{}, nil
	}
	var cmd cobra.Command
	opts := dataFlags(&cmd)
	err := cmd.Flags().Parse(flags)
	return *opts, err
}

func summaryOf(r *eval.Report) string {
	var text strings.Builder
	printer := app{console: newConsole(&text, io.Discard)}
	printer.width = lineWidth
	printer.printResults(r)
	return text.String()
}
