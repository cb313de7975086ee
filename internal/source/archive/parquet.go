package archive

import (
	"fmt"
	"io"
	"sync"

	"github.com/parquet-go/parquet-go"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
)

// parquet visits a Parquet file as JSON Lines, so that all that is known of tables holds for it too.
func (w *walk) parquet(name string, whole sizedFile) error {
	lines, out := io.Pipe()
	var writing sync.WaitGroup
	writing.Go(func() {
		err := writeLines(out, whole)
		if err != nil {
			err = site.Errorf(site.ErrInvalid, "the Parquet file cannot be read: %v", err)
		}
		out.CloseWithError(err)
	})
	defer writing.Wait()
	defer lines.Close()
	return w.visit(File{Reader: lines, Name: name, Parquet: true})
}

func writeLines(out io.Writer, whole sizedFile) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library trusts a file's schema and levels
			err = fmt.Errorf("it is damaged (%v)", cause)
		}
	}()
	file, err := parquet.OpenFile(whole, whole.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10))
	if err != nil {
		return err
	}
	var size float64
	for _, group := range file.Metadata().RowGroups {
		size += float64(group.NumRows) // since a run of equal values takes no room
		for _, column := range group.Columns {
			size += float64(column.MetaData.TotalUncompressedSize)
		}
	}
	if limit, exceeded := source.UnpackedLimit(whole.Size()); size > float64(limit) {
		return exceeded
	}
	a := newAssembler(file.Root())
	for _, group := range file.RowGroups() {
		if err := a.writeGroup(out, group); err != nil {
			return err
		}
	}
	return nil
}

func (a *assembler) writeGroup(out io.Writer, group parquet.RowGroup) error {
	const flushBytes = 256 << 10
	rows, batch := group.Rows(), make([]parquet.Row, 128)
	defer rows.Close()
	for {
		n, readErr := rows.ReadRows(batch)
		for i, row := range batch[:n] {
			if a.appendRow(row); len(a.text) >= flushBytes || i == n-1 {
				if _, err := out.Write(a.text); err != nil {
					return err
				}
				a.text = a.text[:0]
			}
		}
		if readErr == io.EOF {
			return nil
		} else if readErr != nil {
			return readErr
		}
	}
}
