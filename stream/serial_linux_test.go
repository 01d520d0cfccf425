package stream

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
)

// plugIn makes a pseudo-terminal appear under a name, and returns the device's end of it.
func plugIn(t *testing.T, name string) *os.File {
	device := Must(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))
	t.Cleanup(func() { device.Close() })
	fd := int(device.Fd())
	Must(0, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	os.Remove(name) // there is none the first time
	Must(0, os.Symlink(fmt.Sprint("/dev/pts/", Must(unix.IoctlGetUint32(fd, unix.TIOCGPTN))), name))
	return device
}

func TestASerialPortSurvivesBootMessagesTornLinesGapsAndUnplugging(t *testing.T) {
	ctx, stop := context.WithTimeout(t.Context(), 20*time.Second)
	defer stop()
	model, name := motionModel(), filepath.Join(t.TempDir(), "ttyUSB0")
	device := plugIn(t, name)
	source := Must(Open(ctx, name, SourceOptions{Options: data.Options{Reading: new(model.Reading())}, Baud: 57600}))
	defer source.Close()
	if speed := Must(unix.IoctlGetTermios(int(device.Fd()), unix.TCGETS)).Cflag & unix.CBAUD; speed != unix.B57600 {
		t.Errorf("the port's speed has the code %#o", speed)
	}

	r, named, notes := Must(New(model, Options{})), "", ""
	// await takes pieces until the answers or the notes have some text.
	await := func(text string) {
		for !strings.Contains(named+"\n"+notes, text) {
			piece, err := source.Next(ctx)
			if err != nil {
				t.Fatalf("%v while waiting for %q, with %q and the notes\n%s", err, text, named, notes)
			}
			named, notes = named+spell(Must(r.Take(ctx, piece))), notes+piece.Note+"\n"
		}
	}
	const boot = "\xff\x00\xfeets Jun  8 2016 00:22:57\r\nrst:0x1 (POWERON_RESET)\r\nIMU ready\r\n"
	feed, _ := motionFeed(Rand(2), 200, 0, 1, 2)
	lines := clockedLines(feed)
	lines[20] = lines[20][:9] + "\r\n"
	lines = append(lines[:400:400], lines[450:]...)
	go device.WriteString(boot + strings.Join(lines, ""))
	await("abc")
	await(`passed over the line "`)
	await("a gap of about 50 time samples")
	if _, damaged := r.Position(); damaged != 1 {
		t.Errorf("%d time samples were damaged", damaged)
	}

	device.Close()
	await("unplugged")
	device = plugIn(t, name)
	await("is back")
	feed, _ = motionFeed(Rand(3), 200, 2, 0)
	go device.WriteString("37,0.01\r\n" + boot + strings.Join(clockedLines(feed), ""))
	await("abcca")
}

func TestWhatIsNoPortIsRefused(t *testing.T) {
	plain := filepath.Join(t.TempDir(), "log.csv")
	Must(0, os.WriteFile(plain, nil, 0o666))
	refusals := map[string]string{plain: "no serial port", plain + "x": "no such port", "-": "name one"}
	for name, refusal := range refusals {
		_, err := Open(t.Context(), name, SourceOptions{Baud: 9600})
		Refuses(t, err, refusal)
	}
}

func TestAWrongBaudRateIsSuggested(t *testing.T) {
	name := filepath.Join(t.TempDir(), "ttyUSB0")
	device := plugIn(t, name)
	source := Must(Open(t.Context(), name, SourceOptions{}))
	defer source.Close()
	go device.WriteString(strings.Repeat("\x80\xf8x\xfe\n", 400))
	var err error
	for err == nil {
		_, err = source.Next(t.Context())
	}
	Refuses(t, err, "read at 115200 baud")
}

func TestAPortThatIsNotThereNamesTheCure(t *testing.T) {
	_, err := Open(t.Context(), "/dev/ttyNoSuchPort", SourceOptions{})
	Refuses(t, err, "plug the device in")
}
