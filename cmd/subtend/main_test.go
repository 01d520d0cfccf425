package main

import (
	"errors"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"subtend": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/script", Cmds: scriptCommands})
}

var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	// exits STATUS ARGS... runs subtend, which must end with that status.
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		exit, ok := errors.AsType[*exec.ExitError](ts.Exec("subtend", args[1:]...))
		if !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
			ts.Fatalf("got %v, want exit status %s", exit, args[0])
		}
	},
}
