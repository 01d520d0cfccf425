package data

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

// gestureFile has two points in each of 8 frames from 3000 on. odd gives some rows other frame numbers.
func gestureFile(scale float64, odd map[int]int) []byte {
	text := "frame,x,y,doppler"
	for row := range 16 {
		frame, isOdd := odd[row]
		if !isOdd {
			frame = 3000 + row/2
		}
		text += fmt.Sprintf(" %d,%g,%g,1", frame, scale*float64(row)/100, scale*1.5)
	}
	return lines(text)
}

func TestAStrayFrameNumberIsMendedOrNamed(t *testing.T) {
	read := func(odd map[int]int) string {
		inFolder(t, files{"a.csv": gestureFile(1, odd), "train.csv": gestureFile(1, nil)})
		got := pointsOf(t, "a.csv", Options{})[0]
		forModel := pointsOf(t, "a.csv", Options{Reading: trainedOn(t, "train.csv", Options{})})[0]
		if forModel != got {
			t.Errorf("%v gives a model %s", odd, forModel)
		}
		return got
	}
	clean := read(nil)
	for _, odd := range []map[int]int{{0: 0}, {7: 0}, {7: 65535}, {15: 9000}} {
		if got := read(odd); got != clean {
			t.Errorf("%v gives %s", odd, got)
		}
	}
	if got := read(map[int]int{0: 0, 1: 0}); !strings.Contains(got, "from 0 to 3007, leap by 3001 at one place") {
		t.Errorf("a stray frame gives %s", got)
	}
	if got := read(map[int]int{0: 2990}); !strings.HasSuffix(got, "| 17 0.15 1.5 1") {
		t.Errorf("a short pause gives %s", got)
	}
}

func TestPointsInOtherUnitsThanTheModelsAreNoted(t *testing.T) {
	for scale, isNoted := range map[float64]bool{1: false, 4: false, 0.2: false, 100: true, 0.001: true} {
		inFolder(t, files{"train.csv": gestureFile(1, nil), "new.csv": gestureFile(scale, nil)})
		reading, _, err := opened(t, "train.csv", Options{}).Settle(t.Context())
		check(err)
		notes := fmt.Sprint(Must(Open(t.Context(), "new.csv", Options{Reading: &reading})).Notes)
		if strings.Contains(notes, "the units seem to differ") != isNoted {
			t.Errorf("%g times as far gives the notes %s", scale, notes)
		}
	}
}
