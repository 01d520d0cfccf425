package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/internal/testkit/browser"
	"github.com/subtend/subtend/internal/testkit/wand"
	"github.com/subtend/subtend/nd"
)

// A desk is a running subtend teach, with a motion sensor on its standard input.
type desk struct {
	address string
	kill    func()

	mu    sync.Mutex
	input io.Writer
	rng   *rand.Rand
}

func startTeach(t *testing.T, dir string, args ...string) *desk {
	cmd := exec.Command("subtend", append([]string{"teach", "--rate", fmt.Sprint(wand.Rate)}, args...)...)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	d := &desk{input: Must(cmd.StdinPipe()), rng: Rand(len(args))}
	output := bufio.NewReader(Must(cmd.StdoutPipe()))
	Must(0, cmd.Start())
	d.kill = sync.OnceFunc(func() {
		Must(0, cmd.Process.Kill())
		_ = cmd.Wait() // it reports the kill
	})
	t.Cleanup(d.kill)
	d.address = strings.TrimSpace(Must(output.ReadString('\n')))
	return d
}

// plugIn has the sensor rest until teach ends. Gestures come much faster than real time.
func (d *desk) plugIn() {
	fmt.Fprintf(d.input, "booting\n%s\n", strings.Join(wand.Channels, ","))
	d.perform(0, 1)
	go func() {
		rng := Rand(0)
		for d.send(wand.Rest(rng, 5)) == nil {
			time.Sleep(50 * time.Millisecond)
		}
	}()
}

func (d *desk) perform(gesture, times int) {
	for range times {
		Must(0, d.send(wand.Gesture(d.rng, gesture)))
	}
}

func (d *desk) send(signal nd.Array) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, err := d.input.Write(asLines(signal))
	return err
}

func asLines(signal nd.Array) (text []byte) {
	for row := range slices.Chunk(signal.Re, len(wand.Channels)) {
		text = fmt.Appendf(text, "%.3f,%.3f,%.3f\n", row[0], row[1], row[2])
	}
	return text
}

// A user works the page.
type user struct {
	*testing.T
	tab context.Context
}

func (u user) does(actions ...chromedp.Action[chromedp.Void]) {
	u.Helper()
	ctx, stop := context.WithTimeout(u.tab, time.Minute)
	defer stop()
	if err := chromedp.Do(ctx, actions...); err != nil {
		u.Fatal(err)
	}
}

func (u user) types(keys string) { u.Helper(); u.does(chromedp.KeyEvent(keys)) }

func (u user) clicks(selector string) { u.Helper(); u.does(chromedp.Click(selector)) }

// waitsFor waits until a JavaScript expression is true.
func (u user) waitsFor(expression string) {
	u.Helper()
	poll := chromedp.Poll[chromedp.Void](expression,
		chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(time.Minute))
	if err := chromedp.Do(u.tab, poll); err != nil {
		text, _ := chromedp.Run(u.tab, chromedp.Evaluate[string]("document.body.innerText"))
		u.Fatalf("%s: %v, on a page that says:\n%s", expression, err, text)
	}
}

// sees waits until an element is shown with some text in it.
func (u user) sees(selector, text string) {
	u.Helper()
	const format = "[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.innerText.includes(%s))"
	u.waitsFor(fmt.Sprintf(format, selector, Must(json.Marshal(text))))
}

func (u user) seesTakes(row, count int) {
	u.Helper()
	const format = "document.querySelectorAll('.class')[%d]?.querySelectorAll('.tile').length == %d"
	u.waitsFor(fmt.Sprintf(format, row, count))
}

// records names a class, and performs it, all by the keyboard.
func (u user) records(d *desk, name string, gesture, times int) {
	u.Helper()
	u.waitsFor("document.activeElement.id == 'new-name'")
	u.types(kb.Backspace + name + kb.Enter) // chromedp types the letter of a shortcut too, as no keyboard does
	u.waitsFor(fmt.Sprintf("document.querySelector('.is-chosen .name')?.textContent == %q", name))
	u.waitsFor("document.activeElement.id == 'record'")
	u.types(" ")
	u.sees("#record", "Stop")
	d.perform(gesture, times)
	u.seesTakes(gesture, times)
	u.types(" ")
	u.sees("#record", "Record")
}

func TestTeachInChromium(t *testing.T) {
	t.Parallel()
	names := []string{"=wave", `<img id="injected" src=x>`, "../tap, twice"}
	u, dir := user{t, browser.Tab(t)}, t.TempDir()
	Must(chromedp.Run(u.tab, chromedp.EmulateViewport(1280, 900)))
	d := startTeach(t, dir, "mine.model", "--port", "0")
	u.does(chromedp.Navigate(d.address))
	u.does(chromedp.Evaluate[chromedp.Void](`addEventListener("error", e => window.fault = e.message);
		addEventListener("unhandledrejection", e => window.fault = String(e.reason));
		console.error = e => window.fault = String(e); 0`))
	u.sees("#no-data", "No data yet")
	d.plugIn()
	u.sees("#feed", "Live · 3 channels (ax, ay, az) at 100 Hz")

	u.records(d, names[0], 0, 7)
	u.types("n")
	u.records(d, names[1], 1, 6)
	u.clicks("#classes .tile")
	u.clicks("#take .danger")
	u.seesTakes(0, 6)

	// The page outlives its server, and what was done before the kill can be undone after it.
	d.kill()
	u.sees("#offline", "not running")
	port := strings.Trim(d.address[strings.LastIndex(d.address, ":"):], ":/")
	d = startTeach(t, dir, "mine.model", "--port="+port)
	u.sees("#no-data", "No data yet")
	d.plugIn()
	u.sees("#feed", "Live")
	u.types("u")
	u.seesTakes(0, 7)
	u.types("n")
	u.records(d, names[2], 2, 6)

	u.types("t")
	u.sees("#verdict", "19 of 19 right on takes it had not seen")
	d.perform(2, 1)
	u.waitsFor("document.querySelectorAll('#answers .tile').length == 1")
	u.clicks("#scores li:nth-child(3) button")
	u.sees("#train-hint", "1 correction")
	u.seesTakes(2, 7)
	u.types("s")
	u.sees("#save-hint", "Saved as mine.model")

	u.does(chromedp.EmulateViewport(375, 800))
	faults := Must(chromedp.Run(u.tab, chromedp.Evaluate[[]string](`[
		window.fault,
		document.querySelector("#injected") && "a name became markup",
		document.documentElement.scrollWidth > document.documentElement.clientWidth && "a phone scrolls sideways",
		performance.getEntriesByType("resource").some(r => !r.name.startsWith(location.origin)) && "another site",
		["#trace", "#classes canvas"].some(c => document.querySelector(c).toDataURL().length < 500) && "no drawing",
	].filter(Boolean)`)))
	if len(faults) > 0 {
		t.Error(faults)
	}

	// The saved model is the folder's own, so it is taken up as it was, and not as one to adapt.
	d.kill()
	u.does(chromedp.Navigate(startTeach(t, dir, "mine.model", "--port", "0").address))
	u.sees("#verdict", "19 of 19")
	u.sees("#save-hint", "Saved as mine.model")

	for gesture, name := range names {
		path := filepath.Join(dir, "new.csv")
		fresh := wand.Gesture(Rand(9), gesture)
		Must(0, os.WriteFile(path, asLines(fresh.Between(wand.Rate*9/10, fresh.Length()-wand.Rate*9/10)), 0o666))
		if out, _ := succeed(t, "predict", filepath.Join(dir, "mine.model"), path); !strings.Contains(out, name) {
			t.Errorf("predict says %q of %s", out, name)
		}
	}
	if out, _ := succeed(t, "eval", filepath.Join(dir, "takes"), "--json"); !strings.Contains(out, `"samples":20`) {
		t.Errorf("eval says %s", out)
	}
}
