package stream

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
)

func TestBytesAreNotTakenForLinesWithoutAModel(t *testing.T) {
	rng, noise := Rand(1), make([]byte, 1<<16)
	for i := range noise {
		noise[i] = byte(rng.Uint32())
	}
	endOf := func(feed io.Reader) (err error) {
		source := Must(NewSource(t.Context(), feed, SourceOptions{}))
		defer source.Close()
		for err == nil {
			_, err = source.Next(t.Context())
		}
		return err
	}
	Refuses(t, endOf(bytes.NewReader(noise)), "--layout")
	garbledStart := string(noise[:2000]) + "\n" + strings.Repeat("1.5,2,3\n2.5,1,4\n", 2000)
	if err := endOf(strings.NewReader(garbledStart)); !errors.Is(err, io.EOF) {
		t.Errorf("text after a garbled start: %v", err)
	}
}

func TestAGarbledFeedIsNotCalledSilent(t *testing.T) {
	read := SourceOptions{Options: data.Options{Reading: new(motionModel().Reading())}}
	synctest.Test(t, func(t *testing.T) {
		feed, sender := io.Pipe()
		defer sender.Close()
		source := Must(NewSource(t.Context(), feed, read))
		defer source.Close()
		time.AfterFunc(time.Second, func() { Must(sender.Write([]byte("\xf8\x80\x9e\xfe"))) })
		if note := Must(source.Next(t.Context())).Note; !strings.Contains(note, "--baud") {
			t.Errorf("got %q", note)
		}
	})
}

func TestALayoutOfOneValueIsToldItsChannels(t *testing.T) {
	read := data.Options{Reading: new(motionModel().Reading()), Layout: "float32"}
	_, err := NewSource(t.Context(), strings.NewReader(""), SourceOptions{Options: read})
	Refuses(t, err, "add channels=3")
}
