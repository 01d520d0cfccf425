package data

import (
	"path/filepath"
	"slices"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func TestFilesListsAllThatSamplesAreReadFrom(t *testing.T) {
	inFolder(t, files{
		"a.sigmf-meta": []byte(`{"global": {"core:datatype": "ru8", "core:dataset": "capture.dat"}}`),
		"capture.dat":  {0, 64, 128, 192},
		"clip/1.png":   pngFile(greyPicture(1)),
		"clip/2.png":   pngFile(greyPicture(2)),
		"b.npy":        npyFile(counting(4)),
		"unused.npy":   npyFile(counting(4)),
		"list.csv":     []byte("path,label\na.sigmf-meta,x\nclip,y\nb.npy,z\n"),
	})
	got := Must(Open(t.Context(), "list.csv", Options{})).Files()
	want := []string{"a.sigmf-meta", "b.npy", "capture.dat"}
	want = append(want, filepath.Join("clip", "1.png"), filepath.Join("clip", "2.png"), "list.csv")
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
