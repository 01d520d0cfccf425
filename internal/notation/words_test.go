package notation

import (
	"fmt"
	"testing"
)

func TestViewsInWords(t *testing.T) {
	for text, want := range map[string]string{
		"(flat | euclid | gauss) + (bandpass(lo=8, hi=13) | cov | tangent | euclid | gauss(weight=3)) | ridge": "" +
			"[{how the channels vary together, from 8 to 13 Hz 0.75} {the values as they are 0.25}]",
		"stft | db | focus(time=warp, band=whole) | cells | logeuclid | knn": "" +
			"[{local shapes of the spectrogram, timing evened out 1}]",
		"(spd | logm | euclid | gauss) + (spd | logm | euclid | laplace) | ridge": "" +
			"[{the logarithms of the matrices 1}]",
		// Stages with no words of their own:
		"notch | cov2d | airm | knn": "[{the covariance of a set of pictures, after notch 1}]",
	} {
		specs, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(specs[0].InWords()); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", text, got, want)
		}
	}
}
