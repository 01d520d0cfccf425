package data

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
)

const dopNetForm = "Dop-NET's layout"

var (
	dopNetGestures = []string{"Wave", "Pinch", "Swipe", "Click"} // in the order of the cells
	dopNetFile     = regexp.MustCompile(`(?i)Training_Person_([a-z0-9]+)[^/\\]*\.mat$`)
	dopNetCaption  = regexp.MustCompile(`(?i)^\s*(wave|pinch|swipe|click)(?:.*person[ _]*(\w+))?`)
)

// findDopNet returns the training files nearest the top, as the download unpacks into subfolders.
func findDopNet(l listing, depth int) (files []string) {
	for _, path := range l.files {
		if dopNetFile.MatchString(path) {
			files = append(files, path)
		}
	}
	if files != nil || depth == 0 || len(l.folders) > 8 { // many folders are classes
		return files
	}
	for _, dir := range l.folders {
		inside, _ := list(dir) // what cannot be listed is reported when it is read as a class
		files = append(files, findDopNet(inside, depth-1)...)
	}
	return files
}

func (s *Set) addDopNet(ctx context.Context, paths []string) error {
	s.Form = dopNetForm
	files, step := make([]*file, len(paths)), progress.Start(ctx, "unpacking", len(paths))
	err := par.Do(ctx, len(paths), func(i int) (err error) {
		defer step()
		files[i], err = openFile(ctx, paths[i], Options{})
		return inFile(paths[i], err)
	})
	for i, f := range files {
		if f != nil {
			s.open = append(s.open, f)
		}
		if err != nil {
			continue
		}
		var samples []Sample
		if samples, err = dopNetSamples(paths[i], f.root); err == nil && samples == nil {
			err = errors.New("it has no Data_Training.Doppler_Signals, as Dop-NET's files do")
		}
		s.Samples, err = append(s.Samples, samples...), inFile(paths[i], err)
	}
	return err
}

// dopNetSamples returns the samples of a training or test file, or none if it is neither.
func dopNetSamples(path string, root *tree.Node) (samples []Sample, err error) {
	add := func(place string, matrix *tree.Node, columns map[string]string) {
		samples = append(samples, Sample{Name: path + place, File: path, Columns: columns, Load: func(context.Context) (nd.Array, error) {
			return format{}.read(matrix)
		}})
	}
	if gestures := root.Field("Data_Training").Field("Doppler_Signals"); gestures != nil {
		if gestures.Kind != tree.List || len(gestures.Children) != len(dopNetGestures) {
			return nil, fmt.Errorf("Doppler_Signals is %s, and Dop-NET has a cell for each of 4 gestures", describe(gestures))
		}
		person := filepath.Base(path)
		if match := dopNetFile.FindStringSubmatch(path); match != nil {
			person = match[1]
		}
		for g, gesture := range gestures.Children {
			for i, matrix := range gesture.Children {
				add(fmt.Sprintf("{%d}{%d}", g+1, i+1), matrix, map[string]string{labelColumn: dopNetGestures[g], Subject: person})
			}
		}
	} else if test := root.Field("Data_rand"); test != nil && test.Kind == tree.List && len(test.Children) > 0 {
		count := min(test.Shape[0], len(test.Children))
		for i, matrix := range test.Children[:count] {
			columns := map[string]string{}
			if count+i < len(test.Children) { // the second column reads "Click 20 Person F"
				caption := strings.Join(test.Children[count+i].Unwrap().Strings, " ")
				if match := dopNetCaption.FindStringSubmatch(caption); match != nil {
					columns[labelColumn], columns[Subject] = strings.ToUpper(match[1][:1])+strings.ToLower(match[1][1:]), match[2]
				}
			}
			if matrix.Kind == tree.List && len(matrix.Children) > 0 {
				matrix = matrix.Children[0]
			}
			add(fmt.Sprintf("{%d}", i+1), matrix, columns)
		}
	}
	return samples, nil
}
