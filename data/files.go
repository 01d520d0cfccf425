package data

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files lists, in order of name, every file that bears on the values of the set's samples. Some may not exist.
func (s *Set) Files() []string {
	paths, seen := slices.Concat(s.manifests, s.Companions()), map[string]bool{"": true}
	for _, sample := range s.Samples {
		if !seen[sample.File] {
			paths = append(paths, filesOfRecording(sample.File)...)
		}
		seen[sample.File] = true
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// filesOfRecording lists the frames in a folder of pictures, the two files of a SigMF recording, or else the one file.
func filesOfRecording(path string) (paths []string) {
	if isSigMF(path) {
		meta := strings.TrimSuffix(path, filepath.Ext(path)) + ".sigmf-meta"
		if samples, _, _, err := openSigMF(path); err == nil {
			return []string{meta, samples}
		}
		return []string{meta}
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}
	}
	frames, _ := os.ReadDir(path) // a folder that cannot be listed gives no sample either
	for _, frame := range frames {
		paths = append(paths, filepath.Join(path, frame.Name()))
	}
	return paths
}
