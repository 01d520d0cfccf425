package data

import (
	"fmt"
	"os/exec"
	"slices"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func TestVideo(t *testing.T) {
	ffmpeg := Program(t, "ffmpeg")
	inFolder(t, files{
		"1.png":    pngFile(greyPicture(0)),
		"2.png":    pngFile(greyPicture(51)),
		"3.png":    pngFile(greyPicture(255)),
		"list.mp4": []byte("ffconcat version 1.0\nfile 1.png\n"),
	})
	Must(exec.Command(ffmpeg, "-i", "%d.png", "-vf", "setpts=PTS*PTS", "-fps_mode", "passthrough",
		"-c:v", "ffv1", "file:-a: b.mkv").Output())
	a := Must(ReadArray(t.Context(), "-a: b.mkv", Options{}))
	want := slices.Concat(make([]float64, 6), slices.Repeat([]float64{0.2}, 6), slices.Repeat([]float64{1}, 6))
	Close(t, "every frame once", a.Re, want, 0)
	_, err := ReadArray(t.Context(), "list.mp4", Options{})
	Refuses(t, err, "ffmpeg cannot read it")

	t.Setenv("PATH", "")
	_, err = ReadArray(t.Context(), "-a: b.mkv", Options{})
	Refuses(t, err, "needs ffmpeg")
}

func TestVideoOfVariableRate(t *testing.T) {
	ffmpeg := Program(t, "ffmpeg")
	inFolder(t, nil)
	const frames = 40
	// Each frame's grey is its number. They come in bursts of four, 2 ms apart.
	source := fmt.Sprintf("nullsrc=s=4x4:r=10:d=%d,format=gray,geq=lum=N", frames/10) +
		",settb=1/1000,setpts=400*floor(N/4)+2*N"
	for name, codec := range map[string]string{"a.mkv": "ffv1", "a.mov": "png"} {
		Must(exec.Command(ffmpeg, "-f", "lavfi", "-i", source, "-fps_mode", "passthrough", "-enc_time_base", "1:1000",
			"-c:v", codec, name).Output())
		a := Must(ReadArray(t.Context(), name, Options{}))
		var numbers []float64
		for i := range a.Shape[0] {
			numbers = append(numbers, 255*a.Slice(i).Re[0])
		}
		Close(t, name, numbers, counting(frames).Re, 1e-12)
	}
}

func TestPublicVideoOfVariableRate(t *testing.T) {
	Program(t, "ffmpeg")
	a := Must(ReadArray(t.Context(), PublicData(t, "formats", "radar", "variable-rate.mp4"), Options{}))
	Within(t, "frames", float64(a.Shape[0]), 171, 0)
}
