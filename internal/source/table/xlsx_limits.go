package table

import (
	"bufio"
	"bytes"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
)

const maxWorkbookBytes = 2 << 30 // unpacked

// checkWorkbook refuses a workbook that is past a limit. The library holds each
// text whole and several times over, so this looks first, in constant memory.
func checkWorkbook(book []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(book), int64(len(book)))
	if err != nil {
		return nil // the library will say what it is
	}
	var size float64 // which cannot overflow
	for _, part := range archive.File {
		size += float64(part.UncompressedSize64)
		if name := strings.ToLower(part.Name); path.Ext(name) == ".xml" && part.UncompressedSize64 > site.MaxLineBytes {
			ending := ">"
			if strings.HasSuffix(name, "sharedstrings.xml") {
				ending = "si>" // since one string may have many runs of text
			}
			if size <= maxWorkbookBytes && hasLongText(part, ending) {
				return site.Errorf(site.ErrInvalid, "the workbook has a text that is longer than the limit of %d bytes", site.MaxLineBytes)
			}
		}
	}
	if size > maxWorkbookBytes {
		return site.Errorf(site.ErrInvalid, "the workbook unpacks to more than the limit of 2 GiB; save it as CSV")
	} else if limit, exceeded := source.UnpackedLimit(int64(len(book))); size > float64(limit) {
		return exceeded
	}
	return nil
}

// hasLongText reports whether a part goes on for longer than a row may without the given ending.
func hasLongText(part *zip.File, ending string) bool {
	text, err := part.Open()
	if err != nil {
		return false
	}
	defer text.Close()
	texts := bufio.NewScanner(text)
	texts.Buffer(make([]byte, site.MaxLineBytes), site.MaxLineBytes)
	texts.Split(func(data []byte, _ bool) (int, []byte, error) {
		if last := bytes.LastIndex(data, []byte(ending)); last >= 0 {
			return last + len(ending), data[:0], nil
		}
		return 0, nil, nil
	})
	for texts.Scan() {
	}
	return texts.Err() == bufio.ErrTooLong
}
