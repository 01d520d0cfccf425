package data

import (
	"os/exec"
	"slices"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestHDF5(t *testing.T) {
	inFolder(t, fixtures(t))
	read := func(name, variable string) (nd.Array, error) {
		return ReadArray(t.Context(), name, Options{Var: variable})
	}
	Close(t, "chunks", Must(read("a.h5", "/set/x")).Re, counting(105).Re, 0)
	Close(t, "complex", Must(read("a.h5", "z")).Im, []float64{0, 2, 4, 6, 8, 10}, 0)
	Close(t, "complex in a cell", Must(read("v73.mat", "")).Im, []float64{0, -1, -2, -3, -4, -5}, 0)
	for variable, want := range map[string]string{"lzf": "HDF5 filter 32000", "table": "HDF5 datatype of class 6", "elsewhere": "external link"} {
		_, err := read("a.h5", variable)
		Refuses(t, err, want)
	}
}

func TestVideo(t *testing.T) {
	ffmpeg := Program(t, "ffmpeg")
	inFolder(t, files{"1.png": pngFile(greyPicture(0)), "2.png": pngFile(greyPicture(51)), "3.png": pngFile(greyPicture(255)), "list.mp4": []byte("ffconcat version 1.0\nfile 1.png\n")})
	Must(exec.Command(ffmpeg, "-i", "%d.png", "-vf", "setpts=PTS*PTS", "-fps_mode", "passthrough", "-c:v", "ffv1", "file:-a: b.mkv").Output())
	a := Must(ReadArray(t.Context(), "-a: b.mkv", Options{}))
	Close(t, "every frame once", a.Re, slices.Concat(make([]float64, 6), slices.Repeat([]float64{0.2}, 6), slices.Repeat([]float64{1}, 6)), 0)
	_, err := ReadArray(t.Context(), "list.mp4", Options{})
	Refuses(t, err, "ffmpeg cannot read it")

	t.Setenv("PATH", "")
	_, err = ReadArray(t.Context(), "-a: b.mkv", Options{})
	Refuses(t, err, "needs ffmpeg")
}
