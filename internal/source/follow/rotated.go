package follow

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const packedEnding = `\.(gz|bz2|zst)`

var packedName = regexp.MustCompile(packedEnding + `$`)

type rotatedFile struct {
	path    string
	size    int64
	changed time.Time
}

// rotatedFiles lists the files beside path that rotation tools name after it, least recently changed first:
// access.log.1, access.log.2.gz, access.log-20250131, access.log.old and access-2025-01-31T09-30-00.000.log.
func rotatedFiles(path string) []rotatedFile {
	folder, name := filepath.Split(path)
	extension := filepath.Ext(name)
	rotated := regexp.MustCompile(`^(` +
		regexp.QuoteMeta(name) + `[._-](\d[\dTZ._:-]*|old|bak)|` +
		regexp.QuoteMeta(strings.TrimSuffix(name, extension)) + `(\.\d+|[._-]\d{4}-?\d\d-?\d\d[\w.:-]*)` + regexp.QuoteMeta(extension) +
		`)(` + packedEnding + `)?$`)
	entries, _ := os.ReadDir(filepath.Clean(folder)) // the log may be readable in a folder that is not
	var files []rotatedFile
	for _, entry := range entries {
		if !rotated.MatchString(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, rotatedFile{folder + entry.Name(), info.Size(), info.ModTime()})
		}
	}
	slices.SortStableFunc(files, func(a, b rotatedFile) int { return a.changed.Compare(b.changed) })
	return files
}
