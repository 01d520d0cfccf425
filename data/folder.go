package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

// A listing holds the paths in a folder, in natural order, without what systems leave there.
type listing struct{ folders, files, unknown []string }

var litter = regexp.MustCompile(`(?i)^(\..*|thumbs\.db|desktop\.ini|__macosx|__pycache__|` +
	`~\$.*|(readme|licen[cs]e)(\..*)?)$`)

// sidecar matches the tables that BIDS keeps beside its recordings.
var sidecar = regexp.MustCompile(`(^|_)(events|channels|electrodes|scans|sessions|participants)\.tsv$`)

func list(dir string) (l listing, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return l, raw.WithoutPath(err)
	}
	slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return CompareNatural(a.Name(), b.Name()) })
	names := map[string]bool{}
	for _, entry := range entries {
		names[strings.ToLower(entry.Name())] = true
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		isDir := entry.IsDir()
		if entry.Type()&os.ModeSymlink != 0 {
			info, err := os.Stat(path)
			isDir = err == nil && info.IsDir()
		}
		switch {
		case litter.MatchString(entry.Name()):
		case isDir:
			l.folders = append(l.folders, path)
		case extension(path) == ".sigmf-data": // it goes with its metadata
		case sidecar.MatchString(entry.Name()), isCompanion(path, names):
		case isReadable(path):
			l.files = append(l.files, path)
		default:
			l.unknown = append(l.unknown, path)
		}
	}
	return l, nil
}

// takeCaptures counts the files of no known kind as captures, if there is a layout.
func (l *listing) takeCaptures(opts Options) {
	if opts.Layout != "" || opts.layout() != "" && l.files == nil {
		l.files, l.unknown = l.unknown, l.files
	}
}

func (l listing) onlyPictures() bool {
	isOther := func(path string) bool { return !isPicture(path) }
	return len(l.folders) == 0 && len(l.files) > 0 && !slices.ContainsFunc(l.files, isOther)
}

// CompareNatural orders text with runs of digits taken as numbers: frame2 comes before frame10.
func CompareNatural(a, b string) int {
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, "0123456789"), strings.TrimLeft(b, "0123456789")
		order := cmp.Compare(a[0], b[0])
		if restA != a && restB != b {
			x, y := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
			order, a, b = cmp.Or(len(x)-len(y), strings.Compare(x, y)), restA, restB
		} else {
			a, b = a[1:], b[1:]
		}
		if order != 0 {
			return order
		}
	}
	return len(a) - len(b)
}

// addFolder adds the files that a pattern of paths matches, or what a folder's manifest lists, or
// Dop-NET's training files, or the samples in its subfolders, or else loose recordings without labels.
func (s *Set) addFolder(ctx context.Context, dir string, opts Options) error {
	if found, err := s.addPaths(ctx, dir, opts); found || err != nil {
		return err
	}
	top, err := list(dir)
	if err != nil {
		return err
	}
	if found, err := s.addOwnManifest(top, opts); found || err != nil {
		return err
	}
	if found, err := s.addBIDS(ctx, dir, top, opts); found || err != nil {
		return err
	}
	if files := findDopNet(top, 3); files != nil {
		return s.addDopNet(ctx, files)
	}
	if len(top.folders) > 0 {
		return s.addSubfolders(ctx, top, opts)
	}
	if found, err := s.addSideFiles(ctx, top, opts); found || err != nil {
		return err
	}
	top.takeCaptures(opts)
	s.Form = "a folder of recordings"
	s.addEntries(dir, top, nil, opts)
	s.noteUnknown(top.unknown)
	return nil
}

// listsFiles matches the other names that a folder's manifest goes by.
var listsFiles = regexp.MustCompile(`(?i)^(manifest|meta|metadata|labels|index|annotations)\.[ct]sv$`)

// addOwnManifest adds what a folder's manifest.csv lists, or else a manifest of another usual name.
func (s *Set) addOwnManifest(top listing, opts Options) (found bool, err error) {
	for _, path := range top.files {
		if !strings.EqualFold(filepath.Base(path), "manifest.csv") {
			continue
		}
		found, err = s.addManifest(path, opts)
		if !found && err == nil {
			if sheet, _ := readSheet(path, opts); sheet != nil { // whatever is wrong with it, it is no manifest
				found, err = s.addRows(path, sheet, opts)
			}
		}
		if !found && err == nil {
			err = fmt.Errorf("a manifest needs a header with the columns %s and %s", pathColumn, labelColumn)
		}
		return true, inFile(path, err)
	}
	for _, path := range top.files {
		if !listsFiles.MatchString(filepath.Base(path)) || len(top.folders) > 1 { // several folders are classes
			continue
		}
		if found, err := s.addManifest(path, opts); found {
			return true, inFile(path, err)
		}
	}
	return false, nil
}

// addEntries adds a sample for each file and subfolder of dir, unless dir is itself a video.
func (s *Set) addEntries(dir string, l listing, columns map[string]string, opts Options) {
	paths := slices.Concat(l.files, l.folders)
	if opts.rank() == 3 && l.onlyPictures() {
		paths = []string{dir}
		if len(columns) == 1 { // its name is that of the video, and not of a class
			columns = nil
		}
	}
	for _, path := range paths {
		sample := fileSample(path, opts)
		maps.Copy(sample.Columns, columns)
		s.Samples = append(s.Samples, sample)
	}
}

// usualCapture matches the names that headerless captures go by.
var usualCapture = regexp.MustCompile(`(?i)\.(bin|raw|dat|adc|iq|pcm|cfile|c[fsu]\d+|[fs]c\d+)$`)

const needsLayout = "a headerless capture needs --layout, as in --layout dca1000,channels=4,chirps=64,samples=256"

// noteUnknown notes the files of no known kind, and how to read them if they may be captures.
func (s *Set) noteUnknown(paths []string) {
	s.noteLeftOut(paths, "of an unknown kind")
	if slices.ContainsFunc(paths, usualCapture.MatchString) {
		s.note(needsLayout)
	}
}

func (s *Set) noteLeftOut(paths []string, why string) {
	if len(paths) > 0 {
		s.note("left out %d %s, such as %s", len(paths), why, paths[0])
	}
	for _, path := range paths {
		s.Ignored = append(s.Ignored, Ignored{path, why})
	}
}

// readFrames reads a folder of pictures of one size, in natural order.
func readFrames(ctx context.Context, dir string) (nd.Array, error) {
	l, err := list(dir)
	if err != nil {
		return nd.Array{}, err
	}
	pictures := slices.DeleteFunc(l.files, func(path string) bool { return !isPicture(path) })
	if len(pictures) == 0 {
		const text = "it is a folder with no pictures; list deeper files in a manifest.csv, or match them with --paths"
		return nd.Array{}, errors.New(text)
	}
	var frames nd.Array
	for i, path := range pictures {
		frame, _, err := readMarked(ctx, path, Options{})
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return frames, fmt.Errorf("%s: %w", filepath.Base(path), err)
		}
		if i == 0 {
			frames.Shape = append([]int{len(pictures)}, frame.Shape...)
			count, err := nd.Count(frames.Shape...)
			if err != nil {
				return frames, err
			}
			frames.Re = make([]float64, 0, count)
		}
		if !slices.Equal(frame.Shape, frames.Shape[1:]) {
			const format = "%s is %s, and the frames before it are %s"
			before := nd.ShapeText(frames.Shape[1:])
			return frames, fmt.Errorf(format, filepath.Base(path), nd.ShapeText(frame.Shape), before)
		}
		frames.Re = append(frames.Re, frame.Re...)
	}
	return frames, nil
}
