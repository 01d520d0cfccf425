package stream

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestLinesAsDevicesSendThem(t *testing.T) {
	var clips []nd.Array
	for i := range 8 {
		clip := Noise(Rand(i), 64, 2).Array()
		clip.Axes, clip.Rate = []nd.Axis{{Role: nd.Time}, {Names: []string{"x (g)", "y (g)"}}}, 100
		clips = append(clips, clip)
	}
	set := Must(data.FromArrays(clips, slices.Repeat([]string{"a", "b"}, 4)))
	model := Must(eval.Train(t.Context(), set, "cov | logeuclid | mdm", eval.Options{})).Model
	want := Noise(Rand(9), 50, 2)
	// read sends each row by a format, whose operands are x, y, and the time in milliseconds at 100 Hz and at 50.
	read := func(before, format string) (values []float64, err error) {
		for row := range want.Rows {
			before += fmt.Sprintf(format+"\r\n", want.Row(row)[0], want.Row(row)[1], 10*row, 20*row)
		}
		return drain(t, model, before, data.Options{})
	}
	boot := "\xffets Jun  8 2016 00:22:57\n" + strings.Repeat("load:0x3fff0030,len:1184\n", 40) + "IMU ready\n"
	for _, c := range [][2]string{
		{boot, "%[1]v,%[2]v"},
		{boot, "%[1]v %[2]v"},
		{"", "y:%[2]v, x:%[1]v"},
		{"", "%[3]v;%[1]v;%[2]v"},
		{"Y,millis,X\n", "%[2]v,%[3]v,%[1]v"},
		{"", "10:00:00.000 -> BEGIN,%[1]v,%[2]v"},
		{"", "%[1]v,%[2]v\nsensor awake and well"},
	} {
		got, err := read(c[0], c[1])
		if err != nil || !slices.Equal(got, want.Data) {
			t.Errorf("%q: got %d values, and %v", c[1], len(got), err)
		}
	}
	converted, _ := read("x (m/s^2),y (m/s^2)\n", "%[1]v,%[2]v")
	Within(t, "in g", converted[0], want.Data[0]/9.80665, 1e-12)
	if damaged, _ := read("1,2\n3\n", "%[1]v,%[2]v"); len(damaged) != 104 || !math.IsNaN(damaged[2]) {
		t.Errorf("a damaged line gave %v", damaged)
	}
	for _, c := range [][3]string{
		{"a,b\n", "%[1]v,%[2]v", `no column "x (g)"`},
		{"ms,x,y\n", "%[4]v,%[1]v,%[2]v", "its clock shows 50 Hz"},
		{"", "%[1]v,%[2]v,%[1]v", "not the 2 numbers"},
	} {
		_, err := read(c[0], c[1])
		Refuses(t, err, c[2])
	}
}
