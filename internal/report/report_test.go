package report

import (
	"bytes"
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/internal/testkit/browser"
	"github.com/subtend/subtend/sim"
)

// awkward names must come through every format as text.
var awkward = map[string]string{"Wave": `<b id="injected">a</b>`, "Pinch": "=1+1", "Swipe": `\input{x} 50% & é_中`, "Click": `"quoted", too`}

func awkwardPage(t *testing.T) *Page {
	set := Must(sim.Study{People: 3, Repeats: 4}.Set())
	for i := range set.Samples {
		s := &set.Samples[i]
		s.Name, s.Label = awkward["Wave"]+s.Name, awkward[s.Label]
		s.Columns[data.Subject] = "@" + s.Columns[data.Subject] + "<i>"
	}
	pipelines := []string{"db | yen | pca-knn(dim={2,8})", "log1p | resize(rows=8) | cov | isometry(dim={3,9}) | airm | knn"}
	r := Must(eval.Run(t.Context(), set, pipelines, eval.Options{Details: true, TrainFractions: []float64{0.5, 1}}))
	return New(r, awkward["Wave"], "subtend eval '<x>'", "v0")
}

func TestExportedFiles(t *testing.T) {
	files := Must(awkwardPage(t).Files())
	for _, name := range []string{"comparison", "folds", "sweep-dim", "learning", "convergence-isometry", "map", "singular-values"} {
		if !bytes.HasPrefix(files[name+".pdf"], []byte("%PDF")) {
			t.Errorf("%s.pdf is missing", name)
		}
		for decoder := xml.NewDecoder(bytes.NewReader(files[name+".svg"])); ; {
			token, err := decoder.Token()
			if start, ok := token.(xml.StartElement); ok && slices.Contains([]string{"b", "i"}, start.Name.Local) || err != nil && err != io.EOF {
				t.Errorf("%s.svg has %v, %v", name, token, err)
			}
			if err != nil {
				break
			}
		}
	}
	for name, want := range map[string]string{
		"confusion-1.csv": "\n'=1+1,",
		"folds.csv":       "\n'@A<i>,16,",
		"confusion-1.tex": `\textbackslash{}input\{x\} 50\% \& é\_中 &`,
		"comparison.tex":  `db \textbar{} yen`,
	} {
		if !strings.Contains(string(files[name]), want) {
			t.Errorf("%s lacks %s:\n%s", name, want, files[name])
		}
	}
}

func TestPageInChromium(t *testing.T) {
	ctx := browser.Tab(t)
	path := filepath.Join(t.TempDir(), "report.html")
	var page bytes.Buffer
	Must(0, awkwardPage(t).WriteHTML(&page))
	Must(0, os.WriteFile(path, page.Bytes(), 0o666))

	for _, width := range []int64{1280, 375} {
		Must(chromedp.Run(ctx, chromedp.EmulateViewport(width, 800)))
		Must(chromedp.Run(ctx, chromedp.Navigate("file://"+path)))
		faults, err := chromedp.Run(ctx, chromedp.Evaluate[[]string](`[
			document.documentElement.scrollWidth > document.documentElement.clientWidth && "the page scrolls sideways",
			document.querySelector("#injected, i, script") && "a name became markup",
			!document.querySelector("#confused").innerText.includes('<b id="injected">a</b>') && "a label is not shown as text",
			[...document.images].some(i => !i.naturalWidth) && "a picture is broken",
			[...document.querySelectorAll("[src], [href]")].some(e => !(e.src || e.href).startsWith("data:")) && "it needs another file",
			!document.querySelector("#origin").innerText.includes("subtend eval '<x>'") && "the command is missing",
			...["answer", "confused", "hard", "next", "comparison", "folds", "sweeps", "convergence", "samples", "mistakes"].map(id => !document.getElementById(id) && "no " + id),
		].filter(Boolean)`))
		if err != nil || len(faults) > 0 {
			t.Errorf("at %d pixels: %v, %v", width, faults, err)
		}
	}
}

func TestPointsAreDrawnAsFigures(t *testing.T) {
	set := Must(sim.Study{People: 2, Repeats: 1}.SetOf(sim.Points))
	pipelines := []string{"points | histogram | flat | euclid | knn"}
	r := Must(eval.Run(t.Context(), set, pipelines, eval.Options{Details: true}))
	var page bytes.Buffer
	Must(0, New(r, "points", "subtend eval", "v0").WriteHTML(&page))
	want := len(r.Details.Examples) + len(r.Details.Mistakes)
	if got := strings.Count(page.String(), `<figure class="radar">`); got != want || got < 4 {
		t.Errorf("the page has %d figures of %d samples", got, want)
	}
}
