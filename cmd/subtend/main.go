// Subtend learns to recognise radar gestures and other signals from a few
// hundred examples. Run "subtend help" for its commands.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/pipe"
)

// Exit statuses.
const (
	exitFailure = 1
	exitUsage   = 2
)

// A usageError is a mistake on the command line, as opposed to one in the data.
type usageError struct{ error }

func usagef(format string, a ...any) error { return usageError{fmt.Errorf(format, a...)} }

// errReported ends a command that has already said what went wrong.
var errReported = errors.New("reported")

// An app holds what every command shares.
type app struct {
	console
	json         bool
	seed         uint64
	threads      int
	showPipeline bool
	started      bool // the command line has been understood

	// In a worker, which runs the planner's command again:
	assignment   *assignment
	fixedThreads int
}

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), endingSignals()...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once

	a := &app{console: newConsole(os.Stdout, os.Stderr)}
	cmd, err := a.root().ExecuteContextC(a.watch(ctx))
	a.clearProgress()
	a.chooseWidth(cmd) // in case it never started
	if err == nil || err == errDone {
		err = a.outErr
	}
	_, badFlag := errors.AsType[usageError](err)
	syntax, badPipeline := errors.AsType[*pipe.SyntaxError](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		a.complain(errors.New("interrupted"))
	case badPipeline && error(syntax) == err:
		a.complainAtLength(err)
		return exitUsage
	case badFlag:
		a.complain(err)
		return exitUsage
	case !a.started:
		a.complainAtLength(fmt.Errorf("%w\nsee %s --help", err, cmd.CommandPath()))
		return exitUsage
	case err != errReported:
		a.complain(err)
	}
	return exitFailure
}

// endingSignals stop the work, and let it clear away what it has half written.
// A hangup is one of them, unless nohup has asked for it to be ignored.
func endingSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "subtend",
		Short:         "Recognise radar gestures and other signals from a few hundred examples",
		Version:       fmt.Sprintf("%s (%s/%s, %s)", version(), runtime.GOOS, runtime.GOARCH, simd.Name()),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if a.threads < 1 || a.threads > 1024 {
				return fmt.Errorf("--threads must be from 1 to 1024, not %d", a.threads)
			}
			if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
				return err
			}
			runtime.GOMAXPROCS(cmp.Or(a.fixedThreads, a.threads))
			tuneCollector(cmd.Name())
			a.chooseWidth(cmd)
			a.started = true
			return nil
		},
	}
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print results as JSON")
	flags.Uint64Var(&a.seed, "seed", 1, "fixes every random choice")
	flags.IntVar(&a.threads, "threads", runtime.GOMAXPROCS(0), "processors to use; results do not depend on it")
	root.AddCommand(
		a.demo(), a.simulate(), a.inspect(), a.eval(), a.train(), a.predict(),
		a.transform(), a.calibrate(), a.stream(), a.teach(), a.stages(), a.worker(), a.resident(),
	)
	groupHelp(root)
	return root
}

// chooseWidth wraps the output that a person reads. A program that reads it gets each message on one line.
func (a *app) chooseWidth(cmd *cobra.Command) {
	a.width = 0
	forPeople := []string{"demo", "simulate", "inspect", "eval", "train", "calibrate", "transform"}
	if !a.json && slices.Contains(forPeople, cmd.Name()) {
		a.width = lineWidth
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
