package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/subtend/subtend/examples/internal/papertest"
	. "github.com/subtend/subtend/internal/testkit"
)

// The figures of the loss reduce to the paper's own orders, so each recipe must give matrices that are large enough.
func TestAQuickRunMakesEveryTableAndFigure(t *testing.T) {
	s := papertest.Script(t)
	s.Quick = true
	Must(0, s.Run(t.Context(), parts(s, experiments())))
	for number := 2; number <= 16; number++ {
		if caption := papertest.Caption(t, s, figure(number)); !strings.Contains(caption, "simulated") {
			t.Errorf("figure %d does not say that it is simulated: %s", number, caption)
		}
	}
	for _, e := range experiments() {
		for _, row := range papertest.Table(s, figure(e.figures.accuracy)+"-table") {
			if papertest.Number(row[1]) < 70 { // chance is 33
				t.Errorf("%s: it has learned little: %v", e.name, row)
			}
		}
	}
	settings := fmt.Sprint(papertest.Table(s, "table-2"))
	for _, want := range []string{
		"sspddr within=3, between=1", "farthest=3, classes=3, members=3", "lgspddr within=5, between=20", "sigma=1",
	} {
		if !strings.Contains(settings, want) {
			t.Errorf("Table 2 lacks %s: %s", want, settings)
		}
	}
}

func TestThePapersOwnFacesAreSplitInTenths(t *testing.T) {
	s := papertest.Script(t)
	bbt := faces("bbt", "BBT", figureNumbers{8, 10, 12}, "A", "B")
	bbt.source.Path = papertest.Videos(t, 40)
	// Smaller matrices keep this quick.
	bbt.pictures, bbt.matrix = "equalize", "cloud | pca(dim=4) | "+covariance
	bbt.orders, bbt.lossOrders = []int{3}, []int{3}
	Must(0, bbt.run(t.Context(), s))
	if caption := papertest.Caption(t, s, "figure-10"); !strings.Contains(caption, "on BBT.") {
		t.Errorf("the caption is %s", caption)
	}

	set := Must(s.Open(t.Context(), bbt.source))
	defer set.Close()
	sizes := map[string]int{}
	for _, sample := range dealtIntoTenths(set.Set) {
		sizes[sample.Columns[tenthColumn]+sample.Label]++
	}
	for group, size := range sizes {
		Within(t, group, float64(size), 4, 0)
	}
	Within(t, "classes in all the tenths", float64(len(sizes)), 30, 0)
}
