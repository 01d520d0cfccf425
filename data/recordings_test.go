package data

import (
	"slices"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func TestFilesOfManySamples(t *testing.T) {
	all := fixtures(t)
	all["a.sigmf-data"], all["a.bin"] = pack([]int16{1, 2, 3, 4, 5, 6, 7, 8}), pack([]int16{1, 2, 3, 4, 5, 6, 7, -1})
	all["ucr.tsv"], all["long.npy"] = []byte("1\t0.5\t7\n2\t0.25\t9\n"), npyFile(counting(5, 2))
	inFolder(t, all)
	for _, c := range []struct {
		path string
		opts Options
		want string
	}{
		{"a.h5", Options{Var: "set.x", Labels: "a.h5"}, "a.h5[0]=up/:[5 7]34 a.h5[1]=é/:[5 7]69 a.h5[2]=up/:[5 7]104"},
		{"rows.csv", Options{}, "rows.csv:2=up/0005:[2]2 rows.csv:3=down/0006:[2]4"},
		{"ucr.tsv", Options{LabelColumn: "1"}, "ucr.tsv:1=1/:[2]7 ucr.tsv:2=2/:[2]9"},
		{"a.ts", Options{}, "a.ts[0]=a/:[2 2]4 a.ts[1]=b/:[2 1]6"},
		{"a.arff", Options{}, "a.arff[0]=a/:[2 2]4 a.arff[1]=b, c/:[2 1]6"},
		{"a.sigmf-data", Options{}, "a.sigmf-data@1=x/:[1 2]0.000152587890625"},
		{"a.bin", Options{Layout: "int16,channels=2"}, "a.bin=/:[2 4]-1"},
		{"a.edf", Options{Epoch: [2]float64{0, 1}, Channels: []string{"c3"}}, "a.edf@1.000s=T1/:[1 2]6e-06 a.edf@2.500s=T2/:[1 2]9e-06"},
		{"a.edf", Options{Epoch: [2]float64{-1, 1}, Events: map[string]string{"T1": "fists"}}, "a.edf@1.000s=fists/:[2 4]7e-06"},
		{"a.gdf", Options{Epoch: [2]float64{0, 0.25}}, "a.gdf@0.500s=769/:[1 1]0.003"},
		{"long.npy", Options{Transpose: true, Channels: []string{"2"}, Window: Span{Length: 3}, Hop: Span{Length: 2}}, "long.npy@0=/:[1 3]5 long.npy@2=/:[1 3]9"},
	} {
		if got, err := listOf(t, c.path, c.opts); got != c.want {
			t.Errorf("%s %+v:\n got %s, %v\nwant %s", c.path, c.opts, got, err, c.want)
		}
	}
	_, err := listOf(t, "a.bin", Options{Layout: "int16,iq,channels=3"})
	Refuses(t, err, "a.bin: its size does not fit the layout: frames of 12 bytes leave 4 bytes over")
	_, err = listOf(t, "a.edf", Options{Epoch: [2]float64{0, 1}, Events: map[string]string{"T9": ""}})
	Refuses(t, err, `there is no event "T9"; there are ["T1" "T2"]`)

	for layout, want := range map[string][]float64{ // real parts, then imaginary
		"int16,qi,channels=2":          {2, 6, 4, -1, 1, 5, 3, 7},
		"dca1000,channels=2,samples=2": {1, 2, 5, 6, 3, 4, 7, -1},
	} {
		a := Must(ReadArray(t.Context(), "a.bin", Options{Layout: layout}))
		Close(t, layout, slices.Concat(a.Re, a.Im), want, 0)
	}
}
