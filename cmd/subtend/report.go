package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/atomicfile"
	"github.com/subtend/subtend/internal/report"
)

// reportFlags say where an evaluation is written, besides the terminal.
type reportFlags struct{ page, folder, predictions string }

func addReportFlags(cmd *cobra.Command, page string) *reportFlags {
	var f reportFlags
	cmd.Flags().StringVar(&f.page, "report", page, "write a self-contained page to this `FILE.html`")
	cmd.Flags().StringVar(&f.folder, "export", "",
		"write its tables as CSV and LaTeX, and its figures as SVG and PDF, to a new `DIR`")
	return &f
}

func (f *reportFlags) wanted() bool { return f.page != "" || f.folder != "" }

// check refuses, before any work, what could not be written after it.
func (f *reportFlags) check(inputs ...string) error {
	if f.folder != "" {
		if err := atomicfile.CheckFolder(f.folder); err != nil {
			return err
		}
	}
	if f.predictions != "" {
		if err := checkOutput(f.predictions, predictionsFile, inputs...); err != nil {
			return err
		}
	}
	if f.page == "" {
		return nil
	}
	if ext := strings.ToLower(filepath.Ext(f.page)); ext != ".html" && ext != ".htm" {
		return usagef("%s: the report must end in .html", f.page)
	}
	return checkOutput(f.page, reportFile, inputs...)
}

func (f *reportFlags) write(ctx context.Context, r *eval.Report, title string) error {
	if err := f.writePredictions(ctx, r); err != nil || !f.wanted() {
		return err
	}
	page := report.New(r, title, commandLine(), version())
	return cmp.Or(f.export(ctx, page), f.writePage(ctx, page)) // the page may go into the new folder
}

func (f *reportFlags) writePredictions(ctx context.Context, r *eval.Report) error {
	if f.predictions == "" {
		return nil
	}
	return atomicfile.Write(ctx, f.predictions, func(file *os.File) error {
		// It is for programs, which would take a byte order mark for a part of the first name.
		_, err := file.Write(bytes.TrimPrefix(report.Predictions(r).CSV(), []byte("\ufeff")))
		return err
	})
}

func (f *reportFlags) writePage(ctx context.Context, page *report.Page) error {
	if f.page == "" {
		return nil
	}
	return atomicfile.Write(ctx, f.page, func(file *os.File) error {
		w := bufio.NewWriter(file)
		return cmp.Or(page.WriteHTML(w), w.Flush())
	})
}

func (f *reportFlags) export(ctx context.Context, page *report.Page) error {
	if f.folder == "" {
		return nil
	}
	files, err := page.Files()
	if err != nil {
		return err
	}
	return atomicfile.WriteFolder(ctx, f.folder, func(dir string) (err error) {
		for name, content := range files {
			err = cmp.Or(err, os.WriteFile(filepath.Join(dir, name), content, 0o666))
		}
		return err
	})
}

var shellSafe = regexp.MustCompile(`^[\w./:=,@+-]+$`)

// commandLine returns this run's command, quoted for a POSIX shell.
func commandLine() string {
	words := []string{"subtend"}
	for _, arg := range os.Args[1:] {
		words = append(words, shellQuote(arg))
	}
	return strings.Join(words, " ")
}

func shellQuote(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
