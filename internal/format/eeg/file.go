package eeg

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

// A File is a Recording on disk, whose samples may lie in a companion file. It holds nothing open.
type File struct {
	*Recording
	// Packed says that the samples are text or compressed, so that all must be read, and held, to give any.
	Packed bool

	samples   string // the path of the file that holds them
	companion bool   // that file is not the one with the header
}

// OpenFile reads the header of a recording, and the markers beside it. The extension says which format it has.
func OpenFile(ctx context.Context, path string) (f *File, err error) {
	handle, content, err := raw.Open(path)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	switch strings.ToLower(filepath.Ext(path)) {
	case ".vhdr":
		f, err = openBrainVision(path, content)
	case ".set":
		f, err = openEEGLAB(ctx, path, content)
	default:
		r, err := Open(content)
		return &File{Recording: r, samples: path}, err
	}
	if err != nil {
		return nil, err
	}
	return f, f.withSamples(f.findRoles)
}

// withSamples opens the file of samples for as long as use runs.
func (f *File) withSamples(use func(*io.SectionReader) error) error {
	handle, content, err := raw.Open(f.samples)
	if err == nil {
		defer handle.Close()
		err = use(content)
	}
	if err != nil && f.companion {
		return fmt.Errorf("its data file %s: %w", filepath.Base(f.samples), err)
	}
	return err
}

// Read is the Recording's.
func (f *File) Read(picked []int, lo, hi int) (a nd.Array, err error) {
	err = f.withSamples(func(content *io.SectionReader) error {
		a, err = f.Recording.Read(content, picked, lo, hi)
		return err
	})
	return a, err
}

// Events is the Recording's.
func (f *File) Events() (events []Event, err error) {
	err = f.withSamples(func(content *io.SectionReader) error {
		events, err = f.Recording.Events(content)
		return err
	})
	return events, err
}

// headers has, for the extension of each kind of companion file, that of the header which it goes with.
var headers = map[string]string{".eeg": ".vhdr", ".vmrk": ".vhdr", ".fdt": ".set"}

// HeaderOf returns the path that the header of a companion file would have, or "" for any other file.
func HeaderOf(path string) string {
	extension, isCompanion := headers[strings.ToLower(filepath.Ext(path))]
	if !isCompanion {
		return ""
	}
	return withExtension(path, extension)
}

func withExtension(path, extension string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + extension
}

// findCompanion returns the path of the file that a header names, which must lie in the header's folder.
// Files that were renamed together still name one another by their old names, so the header's own name is tried next.
func findCompanion(header, name, what string) (string, error) {
	stem := withExtension(filepath.Base(header), "")
	name = strings.ReplaceAll(name, "$b", stem) // BrainVision's sign for the header's own name
	folders := strings.Split(strings.ReplaceAll(name, `\`, "/"), "/")
	base := folders[len(folders)-1]
	var found string
	switch {
	case slices.Contains(folders, ".."):
	case base != name: // it has the folders of the machine that wrote it
		found = findBeside(header, base)
	default:
		found = findBeside(header, base, stem+filepath.Ext(base))
	}
	switch {
	case found != "":
		return found, nil
	case base != name || name == "..":
		const format = "it names the %s %.200q, which is outside its folder; put that file beside it, and name it alone"
		return "", fmt.Errorf(format, what, name)
	}
	return "", fmt.Errorf("its %s %.200q is missing; put that file beside it", what, name)
}

// findBeside returns the first of some names that another file in a header's folder has, in any case, or "".
func findBeside(header string, names ...string) string {
	dir := filepath.Dir(header)
	names = slices.DeleteFunc(names, func(name string) bool {
		return !filepath.IsLocal(name) || name == "." || strings.EqualFold(name, filepath.Base(header))
	})
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
		entries, _ := os.ReadDir(dir) // a folder that cannot be listed has no match
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), name) {
				return filepath.Join(dir, entry.Name())
			}
		}
	}
	return ""
}

// Companions returns the other files of a recording, as far as they can be found. It reads no samples.
func Companions(path string) (paths []string) {
	for companion, header := range headers {
		if strings.EqualFold(filepath.Ext(path), header) {
			paths = append(paths, withExtension(path, companion))
		}
	}
	if strings.EqualFold(filepath.Ext(path), ".vhdr") {
		paths = append(paths, namedInBrainVision(path)...)
	}
	return paths
}

// wrongSize is the fault of a data file that does not hold what its header describes.
func wrongSize(size int64, wanted string) error {
	const format = "it has %d bytes, and the header describes %s; it is cut short, or belongs to another recording"
	return fmt.Errorf(format, size, wanted)
}
