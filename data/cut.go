package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"weak"

	"github.com/subtend/subtend/internal/format/eeg"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/nd"
)

// Recording is the column that names the file which a sample was cut from.
const Recording = "recording"

// A Span is a stretch of time, in seconds or else in time samples.
type Span struct {
	Length  float64 `json:"length"`
	Seconds bool    `json:"seconds,omitempty"`
}

// ParseSpan reads "2.5s" or "512".
func ParseSpan(text string) (s Span, err error) {
	text, s.Seconds = strings.CutSuffix(strings.TrimSpace(text), "s")
	if s.Length, err = strconv.ParseFloat(text, 64); err != nil || !(s.Length > 0 && s.Length < 1e9) || !s.Seconds && s.Length != math.Trunc(s.Length) {
		return s, errors.New("a span is a number of time samples, or of seconds as in 2.5s")
	}
	return s, nil
}

// Samples returns the span's length at a sample rate.
func (s Span) Samples(rate float64) (int, error) {
	switch {
	case !s.Seconds:
		return int(s.Length), nil
	case rate == 0:
		return 0, errors.New("it has no sample rate, so give spans in time samples")
	}
	return int(max(1, min(math.Round(s.Length*rate), math.MaxInt32))), nil
}

// A cutting says how recordings become samples.
type cutting struct {
	epoch       [2]float64
	events      map[string]string
	window, hop Span
	// inherited is set if it comes from a model. A recording that cannot be cut so is then a sample already.
	inherited bool
}

// cutting returns what the user asked for, or else what was done to a model's training files.
func (o Options) cutting() (cutting, error) {
	c := cutting{epoch: o.Epoch, events: o.Events, window: o.Window, hop: o.Hop}
	if trained := o.trained(); c.epoch == [2]float64{} && c.window.Length == 0 && o.Reading != nil {
		c = cutting{trained.Epoch, trained.Events, trained.Window, cmp.Or(o.Hop, trained.Hop), true}
		if o.Events != nil {
			c.events, c.inherited = o.Events, false
		}
	}
	if !(c.epoch[1] > c.epoch[0]) && (c.events != nil || c.epoch != [2]float64{}) {
		return c, errors.New("events need an epoch that ends after it starts, as in 0.5:3.5")
	}
	return c, nil
}

// expand replaces each sample by its parts.
func (s *Set) expand(ctx context.Context, parts func(Sample) ([]Sample, error)) error {
	all, err := par.Map(ctx, len(s.Samples), func(i int) ([]Sample, error) {
		cut, err := parts(s.Samples[i])
		return cut, inFile(s.Samples[i].Name, err)
	})
	if s.Samples = slices.Concat(all...); err == nil && len(s.Samples) > MaxSamples {
		err = fmt.Errorf("%d samples are past the limit of %d", len(s.Samples), MaxSamples)
	}
	return err
}

// part returns a sample cut from s.
func (s Sample) part(place string, load Loader) Sample {
	s.Columns = maps.Clone(s.Columns)
	s.Columns[Recording] = cmp.Or(s.Columns[Recording], s.Name)
	s.Name, s.Load = s.Name+"@"+place, load
	return s
}

// cutEpochs cuts every recording at its events.
func (s *Set) cutEpochs(ctx context.Context, how cutting, channels []string) error {
	var mu sync.Mutex
	seen, overhanging := map[string]bool{}, 0
	err := s.expand(ctx, func(whole Sample) (epochs []Sample, err error) {
		if !formats[extension(whole.File)].events {
			if how.inherited {
				return []Sample{whole}, nil
			}
			return nil, errors.New("only EDF, BDF and GDF recordings have events to cut at")
		}
		r, picked, events, err := readEvents(whole.File, channels)
		if err != nil {
			return nil, err
		}
		mu.Lock()
		defer mu.Unlock()
		rate, end, source := r.Rate(picked), 0.0, ""
		for _, e := range events {
			label, wanted := how.events[e.Name]
			if seen[e.Name] = true; how.events != nil && !wanted {
				continue
			}
			lo := math.Round((e.Seconds + how.epoch[0]) * rate)
			hi := lo + math.Round((how.epoch[1]-how.epoch[0])*rate)
			if lo < 0 || hi > float64(r.Length(picked)) {
				overhanging++
				continue
			}
			epoch := whole.part(strconv.FormatFloat(e.Seconds, 'f', 3, 64)+"s", func(context.Context) (nd.Array, error) {
				file, content, err := raw.Open(whole.File)
				if err != nil {
					return nd.Array{}, err
				}
				defer file.Close()
				return r.Read(content, picked, int(lo), int(hi))
			})
			if source == "" || lo >= end { // epochs that overlap stay together
				source = epoch.Name
			}
			if epoch.Source, end = source, hi; how.events != nil || epoch.Columns[labelColumn] == "" {
				epoch.Columns[labelColumn] = cmp.Or(label, e.Name)
			}
			epochs = append(epochs, epoch)
		}
		return epochs, nil
	})
	for _, name := range slices.Sorted(maps.Keys(how.events)) {
		if !seen[name] && !how.inherited && err == nil {
			err = fmt.Errorf("there is no event %q; there are %.40q", name, slices.Sorted(maps.Keys(seen)))
		}
	}
	if s.Form += ", cut at events"; overhanging > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("left out %d epochs that reach outside their recordings", overhanging))
	}
	return err
}

func readEvents(path string, channels []string) (r *eeg.Recording, picked []int, events []eeg.Event, err error) {
	file, content, err := raw.Open(path)
	if err != nil {
		return nil, nil, nil, err
	}
	defer file.Close()
	if r, err = eeg.Open(content); err == nil {
		picked, err = r.Select(channels)
	}
	if err == nil {
		events, err = r.Events(content)
	}
	return r, picked, events, err
}

// Events counts the events of an EDF, BDF or GDF recording by name. Other files have none.
func Events(path string) (map[string]int, error) {
	if !formats[extension(path)].events {
		return nil, nil
	}
	_, _, events, err := readEvents(path, nil)
	counts := map[string]int{}
	for _, e := range events {
		counts[e.Name]++
	}
	return counts, inFile(path, err)
}

// cutWindows slides a window along every sample, which it must read to learn its length.
func (s *Set) cutWindows(ctx context.Context, how cutting) error {
	s.Form += ", cut into windows"
	return s.expand(ctx, func(whole Sample) (windows []Sample, err error) {
		load := keptUntilCollected(whole.Load)
		a, err := load(ctx)
		if err == nil {
			err = a.CheckShape()
		}
		if err != nil { // the fault is reported, or skipped, like any other
			whole.Load = func(context.Context) (nd.Array, error) { return nd.Array{}, err }
			return []Sample{whole}, ctx.Err()
		}
		size, err := how.window.Samples(a.Rate)
		hop, hopErr := cmp.Or(how.hop, Span{Length: float64(max(1, size/2))}).Samples(a.Rate)
		switch {
		case err != nil || hopErr != nil:
			return nil, cmp.Or(err, hopErr)
		case size >= a.Length() && how.inherited:
			return []Sample{whole}, nil
		case size > a.Length():
			return nil, fmt.Errorf("it has %d time samples, fewer than the window of %d; if time runs down its rows, add --transpose", a.Length(), size)
		case (a.Length()-size)/hop >= MaxSamples:
			return nil, fmt.Errorf("it gives more than the limit of %d windows", MaxSamples)
		}
		for lo := 0; lo <= a.Length()-size; lo += hop {
			w := whole.part(strconv.Itoa(lo), func(ctx context.Context) (nd.Array, error) {
				a, err := load(ctx)
				if err == nil && (a.CheckShape() != nil || a.Length() < lo+size) {
					err = errors.New("it changed while it was being read")
				}
				if err != nil {
					return a, err
				}
				return a.Between(lo, lo+size), nil
			})
			w.Source = cmp.Or(whole.Source, whole.Name)
			windows = append(windows, w)
		}
		return windows, nil
	})
}

// keptUntilCollected lets neighbouring windows share one reading of their recording, without holding them all.
func keptUntilCollected(load Loader) Loader {
	var mu sync.Mutex
	var kept weak.Pointer[nd.Array]
	return func(ctx context.Context) (nd.Array, error) {
		mu.Lock()
		defer mu.Unlock()
		if a := kept.Value(); a != nil {
			return *a, nil
		}
		a, err := load(ctx)
		if err == nil {
			kept = weak.Make(&a)
		}
		return a, err
	}
}

// shortenRecordings names each recording by its file alone, if that tells them apart.
func (s *Set) shortenRecordings() {
	full := map[string]string{}
	for _, sample := range s.Samples {
		name := sample.Columns[Recording]
		if other, ok := full[filepath.Base(name)]; ok && other != name || name != sample.File {
			return
		}
		full[filepath.Base(name)] = name
	}
	for _, sample := range s.Samples {
		sample.Columns[Recording] = filepath.Base(sample.File)
	}
}
