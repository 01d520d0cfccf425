package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"

	"github.com/subtend/subtend/progress"
)

// A console sends results to one writer, and notes and progress to another.
type console struct {
	out, notes io.Writer
	outErr     error // the first failure to write a result
	width      int   // at which notes, errors, sentences and tables are wrapped; 0 for none

	mu       *sync.Mutex
	barShown bool
	lastDraw time.Time
}

func newConsole(out, notes io.Writer) console {
	return console{out: out, notes: notes, mu: new(sync.Mutex), lastDraw: time.Now()}
}

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// watch draws progress, if notes go to a terminal.
func (c *console) watch(ctx context.Context) context.Context {
	if !isTerminal(c.notes) {
		return ctx
	}
	return progress.Watch(ctx, func(e progress.Event) {
		const width = 30
		c.mu.Lock()
		defer c.mu.Unlock()
		if time.Since(c.lastDraw) > 100*time.Millisecond {
			filled := width * e.Done / max(1, e.Total)
			bar := strings.Repeat("=", filled)
			fmt.Fprintf(c.notes, "\r%-11s [%-*s] %d/%d\x1b[K", e.Task, width, bar, e.Done, e.Total)
			c.barShown, c.lastDraw = true, time.Now()
		}
	})
}

func (c *console) clearProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.barShown {
		fmt.Fprint(c.notes, "\r\x1b[K")
		c.barShown = false
	}
}

// printf writes a result. Text from the user's files goes through plain first.
func (c *console) printf(format string, a ...any) {
	c.clearProgress()
	_, err := fmt.Fprintf(c.out, format, a...)
	if c.outErr == nil {
		c.outErr = err
	}
}

// say writes a sentence, which may hold text from the user's files.
func (c *console) say(format string, a ...any) { c.printWrapped(plain(fmt.Sprintf(format, a...)), 0) }

// printWrapped writes a line, or several if it is too long. Those after the first are indented.
func (c *console) printWrapped(line string, indent int) {
	c.printf("%s\n", strings.Join(wrap(line, c.width, indent), "\n"))
}

// unwrapped prints something with its lines whole, so that they can be copied.
func (c *console) unwrapped(print func()) {
	width := c.width
	c.width = 0
	print()
	c.width = width
}

// printJSON writes a value on one line.
func (c *console) printJSON(v any) {
	text, err := json.Marshal(v)
	if err != nil {
		c.outErr = err
		return
	}
	c.printf("%s\n", text)
}

// printTable writes rows in columns. align has a letter for each: l or r, the last repeating.
// A row that is too long goes on under its last column, or further left if that leaves too little room.
func (c *console) printTable(align string, rows [][]string) {
	const gap, leastRoom, fallbackIndent = "  ", 36, 4
	var widths []int
	for _, row := range rows {
		for j, cell := range row {
			if j == len(widths) {
				widths = append(widths, 0)
			}
			widths[j] = max(widths[j], columnsOf(plain(cell)))
		}
	}
	for _, row := range rows {
		line, indent := "", 0
		for j, cell := range row {
			indent = columnsOf(line)
			padding := strings.Repeat(" ", widths[j]-columnsOf(plain(cell)))
			if align[min(j, len(align)-1)] == 'l' {
				line += plain(cell) + padding + gap
			} else {
				line += padding + plain(cell) + gap
			}
		}
		if indent > c.width-leastRoom {
			indent = fallbackIndent
		}
		c.printWrapped(strings.TrimRight(line, " "), indent)
	}
}

func (c *console) tell(prefix string, lines ...string) {
	const indent = 2
	c.clearProgress()
	for _, line := range lines {
		fmt.Fprintln(c.notes, strings.Join(wrap(prefix+plain(line), c.width, indent), "\n"))
	}
}

// report passes on what a command noticed, and the samples that it left out.
func (c *console) report(notes, skipped []string) {
	c.tell("skipped ", skipped...)
	c.tell("note: ", notes...)
}

func (c *console) complain(err error) { c.tell("subtend: ", err.Error()) }

// complainAtLength is for errors whose line breaks are our own.
func (c *console) complainAtLength(err error) {
	c.tell("", strings.Split("subtend: "+err.Error(), "\n")...)
}

// plain spells out control characters, so that a label or a file name cannot steer the terminal.
func plain(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// count writes "1 sample" or "2 samples".
func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
