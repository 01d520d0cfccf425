package eval

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/progress"
)

// An outline is what planning a Work learns from the data. Its fields are exported to travel between machines.
type outline struct {
	Stamps  string // a hash of the name, size and date of every file
	Content string // a hash of their bytes, and of how they are read
	Reading data.Reading
}

// A fileList has the files of a study, as they were when its Work was planned.
type fileList struct {
	paths  []string
	stamps map[string]string // by path
}

func listFiles(set, test *data.Set) fileList {
	list := fileList{stamps: map[string]string{}}
	for _, s := range []*data.Set{set, test} {
		if s != nil {
			list.paths = append(list.paths, s.Files()...)
		}
	}
	for _, path := range list.paths {
		list.stamps[path] = stampOf(path)
	}
	return list
}

// stampOf returns what shows, without reading a file, that it has been written to. It is empty if there is none.
func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), info.Mode())
}

func (list fileList) hashOfStamps() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", list.stamps))) // fmt sorts a map
}

// trusted returns an outline that was made earlier, if no file has been written to since. Otherwise it is nil.
func (list fileList) trusted(saved []byte) *outline {
	var o outline
	if engine.Decode(saved, &o) != nil || o.Stamps != list.hashOfStamps() {
		return nil
	}
	return &o
}

// checkUnchanged refuses a sample whose file has been written to since the list was made.
func (list fileList) checkUnchanged(s data.Sample) error {
	if stamp, isListed := list.stamps[s.File]; isListed && stamp != stampOf(s.File) {
		return errors.New(s.File + " has changed since this plan was made")
	}
	return nil
}

// outlineOf hashes the bytes of the files, which is far less work than to read the samples from them.
// It loads only a few samples, to see how the files are read, and any that have no file.
func outlineOf(ctx context.Context, st *study, list fileList) (*outline, error) {
	const loaded = 8
	step := progress.Start(ctx, "checking", len(list.paths))
	ofFiles, err := par.Map(ctx, len(list.paths), func(k int) (string, error) {
		defer step()
		return hashOfFile(list.paths[k]), nil
	})
	if err != nil {
		return nil, err
	}
	samples := slices.Concat(survey.Evenly(st.samples, loaded), withoutFiles(st.samples))
	ofSamples, err := par.Map(ctx, len(samples), func(k int) (string, error) {
		a, err := samples[k].Read(ctx)
		if err != nil {
			return err.Error(), ctx.Err()
		}
		return fmt.Sprint(data.ExactDigestOf(a).Exact), nil
	})
	if err != nil {
		return nil, err
	}
	content := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %#v", list.paths, ofFiles, ofSamples, st.settled))
	o := &outline{Content: fmt.Sprintf("%x", content), Reading: st.settled}
	if len(withoutFiles(st.samples)) == 0 { // or else no stamp can vouch for the samples
		o.Stamps = list.hashOfStamps()
	}
	return o, nil
}

func withoutFiles(samples []data.Sample) []data.Sample {
	return slices.DeleteFunc(slices.Clone(samples), func(s data.Sample) bool { return s.File != "" })
}

// hashOfFile returns a hash of a file's bytes, or why they cannot be read.
func hashOfFile(path string) string {
	file, content, err := raw.Open(path)
	if err != nil {
		return err.Error()
	}
	defer file.Close()
	h := xxh3.New()
	if _, err := io.Copy(h, content); err != nil {
		return err.Error()
	}
	return fmt.Sprint(h.Sum128())
}

// identity hashes the samples, and what is done with them.
func (st *study) identity(o *outline, opts Options, plan ...any) string {
	h := sha256.New()
	for _, s := range st.samples {
		fmt.Fprintf(h, "%q %q %q %q %q %d %d\n", s.Name, s.Label, s.Source, s.Columns, s.File, s.Start, s.End)
	}
	for _, spec := range st.specs {
		fmt.Fprintln(h, spec.String())
	}
	opts.Test, opts.Outline, opts.Details = nil, nil, false // these show in the samples, or change no part
	fmt.Fprintf(h, "%s %#v %v %#v", o.Content, opts, st.isTest, plan)
	return fmt.Sprintf("%x", h.Sum(nil))
}
