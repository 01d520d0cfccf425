package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/internal/teach"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/stream"
)

const (
	// usualPort stays the same from run to run, so that an open page finds its server again.
	usualPort      = 7828
	modelExtension = ".model"
)

func (a *app) teach() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "teach [MODEL] [FEED]",
		Short: "Record examples, train and try a model, on a page in your browser",
		Long: `Record examples, train and try a model, on a page in your browser.

The feed is what stream would read: standard input, a serial port or a recording.
A MODEL that exists is tried at once, and adapted to the takes. One that does not is where the page saves.
The first line of the output is the page's address.`,
		Example: `  subtend teach /dev/ttyUSB0
  subtend teach --simulate
  subtend simulate --feed inf --live | subtend teach --layout complex64,rate=1000`,
		Args: cobra.MaximumNArgs(2),
	}
	var opts teach.Options
	var port int
	var simulates bool
	read, flags := sourceFlags(cmd), cmd.Flags()
	flags.StringVar(&opts.Takes, "takes", "takes", "the `DIR` that keeps the takes")
	flags.StringVarP(&opts.Output, "output", "o", "", "the `MODEL` file that the page saves (default taught.model)")
	flags.IntVar(&port, "port", usualPort, "the page's `PORT`; 0 means any that is free")
	flags.BoolVar(&simulates, "simulate", false, "use a simulated radar, at which someone performs what you record")
	load := modelLoader(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, stop := context.WithCancel(cmd.Context())
		defer stop()
		if port < 0 || port > 65535 {
			return usagef("--port must be from 0 to 65535, not %d", port)
		}
		modelPath, feed := modelAndFeed(args)
		if err := settleModel(&opts, modelPath, load); err != nil {
			return err
		}
		if opts.Base != nil {
			read.Reading = new(opts.Base.Reading())
		}
		var source teach.Source
		switch {
		case simulates && feed != "-":
			return usagef("--simulate stands in for a feed, so give only one of them")
		case !simulates:
			opened, err := stream.Open(ctx, feed, *read)
			if errors.Is(err, stream.ErrLayout) {
				return usageError{err}
			}
			if err != nil {
				return err
			}
			defer opened.Close()
			source = atItsOwnPace(opened, feed)
		}
		listener, err := listenOn(port, flags.Changed("port"))
		if err != nil {
			return err
		}
		defer listener.Close()
		opts.Seed = a.seed
		session, err := teach.Open(ctx, opts)
		if err != nil {
			return err
		}
		defer session.Close()
		if simulates {
			performer, dismiss := session.Simulate()
			defer dismiss()
			source = teach.Replay(performer)
		}

		a.printAddress(listener, opts.Takes)
		var following sync.WaitGroup
		following.Go(func() { a.follow(ctx, session, source) })
		err = session.Serve(ctx, listener)
		stop()
		following.Wait()
		return err
	}
	return cmd
}

// modelAndFeed reads the arguments. One alone is a model if it is, or is named like, a model's file.
func modelAndFeed(args []string) (model, feed string) {
	switch {
	case len(args) == 0:
		return "", "-"
	case len(args) == 2:
		return args[0], args[1]
	case filepath.Ext(args[0]) == modelExtension || pipe.IsModel(args[0]):
		return args[0], "-"
	}
	return "", args[0]
}

// settleModel decides whether MODEL is one to start from, and where the page saves.
// A model from elsewhere is never overwritten, since the takes could not make it again.
func settleModel(opts *teach.Options, path string, load func(string) (*pipe.Model, error)) error {
	output, inputs := cmp.Or(path, "taught"+modelExtension), []string(nil)
	if _, err := os.Stat(path); path != "" && !errors.Is(err, fs.ErrNotExist) {
		model, err := load(path)
		switch {
		case err != nil:
			return err
		case model.Regresses():
			return fmt.Errorf("%s: it estimates a number, and teach is for classes", path)
		case !teach.Made(opts.Takes, model):
			opts.Base, inputs = model, []string{path}
			output = strings.TrimSuffix(path, modelExtension) + "-taught" + modelExtension
		}
	}
	opts.Output = cmp.Or(opts.Output, output)
	opts.CheckOutput = func(path string) error { return checkOutput(path, modelFile, inputs...) }
	return opts.CheckOutput(opts.Output)
}

// listenOn takes any free port in place of a busy one, unless the user asked for that one.
func listenOn(port int, isAskedFor bool) (net.Listener, error) {
	listener, err := teach.Listen(port)
	switch {
	case err != nil && isAskedFor:
		return nil, fmt.Errorf("%w; give another --port, or 0 for any", err)
	case err != nil:
		return teach.Listen(0)
	}
	return listener, nil
}

func (a *app) printAddress(listener net.Listener, takes string) {
	a.printf("http://%s/\n", listener.Addr())
	a.tell("", fmt.Sprintf("Open that address in a browser. The takes are kept in %s, and Ctrl-C ends.", takes))
}

// atItsOwnPace slows a recording, which would otherwise be over before the page had opened.
func atItsOwnPace(source teach.Source, feed string) teach.Source {
	info, err := os.Stat(feed)
	if feed == "-" {
		info, err = os.Stdin.Stat()
	}
	if err == nil && (info.Mode().IsRegular() || info.IsDir()) {
		return teach.Replay(source)
	}
	return source
}

// follow passes the feed to the session, and says when it is over.
func (a *app) follow(ctx context.Context, session *teach.Session, source teach.Source) {
	switch err := session.Follow(ctx, source); {
	case ctx.Err() != nil:
	case err != nil:
		a.tell("note: ", "the page goes on, but the feed cannot be read: "+err.Error())
	default:
		a.tell("note: ", "the feed has ended, and the page goes on")
	}
}
