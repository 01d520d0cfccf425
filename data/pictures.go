package data

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/subtend/subtend/internal/format/picture"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/nd"
)

// A set's colour map is decided once, so that a colour has one level in all of its pictures:
//
//   - pictures are opened by openPicture;
//   - before any file is opened, withColourMap gives the context a model's map;
//   - once the samples are listed, and before any is read or cut, settleColourMap gives the name for the Reading.
//
// The name travels in the context, because the loaders are made before it is known.

type colourMapKey struct{}

// withColourMap returns a context under which pictures are read through the named map.
// Under "", each is judged by itself.
func withColourMap(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, colourMapKey{}, name)
}

func colourMapOf(ctx context.Context) string {
	name, _ := ctx.Value(colourMapKey{}).(string)
	return name
}

// openPicture opens a picture through the context's colour map.
func openPicture(ctx context.Context, s source) (*tree.Node, error) {
	return arrayNode(picture.ReadAs(s.SectionReader, colourMapOf(ctx)))
}

// picturesSurveyed is how many pictures decide a set's colour map. If picturesGlanced of
// them are grey, the set is taken to be, and the rest are not decoded an extra time.
const (
	picturesSurveyed = 16
	picturesGlanced  = 3
)

// settleColourMap makes every sample load through one colour map, and returns its name: "none" for photographs,
// and "" if there are no pictures in colour. Under a model's Reading it is the context's, whatever the pictures
// are, so that no answer depends on the other files that came with it.
func (s *Set) settleColourMap(ctx context.Context, opts Options) (name string, err error) {
	name = colourMapOf(ctx)
	if opts.Reading == nil {
		name, err = decideColourMap(ctx, s.somePictures())
	}
	if err != nil || name == "" {
		return "", err
	}
	for i := range s.Samples {
		load := s.Samples[i].Load
		s.Samples[i].Load = func(ctx context.Context) (nd.Array, error) { return load(withColourMap(ctx, name)) }
	}
	return name, nil
}

// somePictures returns the paths of pictures from all over the training side.
// A folder of frames gives its middle one.
func (s *Set) somePictures() (paths []string) {
	var files []string
	for _, i := range trainingSide(s.Samples) {
		if sample := s.Samples[i]; isPicture(sample.File) || sample.File != "" && !isReadable(sample.File) {
			files = append(files, sample.File)
		}
	}
	for _, path := range survey.Evenly(slices.Compact(files), picturesSurveyed) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			inside, _ := list(path) // a fault is reported when the sample is used
			frames := slices.DeleteFunc(inside.files, func(file string) bool { return !isPicture(file) })
			if len(frames) > 0 {
				paths = append(paths, frames[len(frames)/2])
			}
		} else if isPicture(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func decideColourMap(ctx context.Context, paths []string) (string, error) {
	isColoured := func(path string) bool { return !coloursOf(path).AreGrey() }
	if len(paths) == picturesSurveyed && !slices.ContainsFunc(survey.Evenly(paths, picturesGlanced), isColoured) {
		return "", nil
	}
	colours, err := par.Map(ctx, len(paths), func(i int) (picture.Colours, error) { return coloursOf(paths[i]), nil })
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return "", err
	}
	name, err := picture.Decide(colours)
	if err == nil {
		return name, nil
	}
	for i, path := range paths { // name a picture that shows the fault by itself
		if _, own := picture.Decide(colours[i : i+1]); own != nil {
			return "", inFile(path, own)
		}
	}
	return "", inFile(paths[0], err)
}

// coloursOf gives none for a picture with a fault, which is reported, or skipped, when its sample is used.
func coloursOf(path string) picture.Colours {
	file, content, err := raw.Open(path)
	if err != nil {
		return picture.Colours{}
	}
	defer file.Close()
	colours, _ := picture.Look(content)
	return colours
}
