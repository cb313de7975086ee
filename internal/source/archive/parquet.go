package archive

import (
	"fmt"
	"io"
	"sync"

	"github.com/parquet-go/parquet-go"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/jsontree"
)

// parquet visits a Parquet file as JSON Lines, so that all that is known of tables holds for it too.
func (w *walk) parquet(name string, whole sizedFile) error {
	lines, out := io.Pipe()
	var writing sync.WaitGroup
	writing.Go(func() {
		err := writeLines(out, whole, w.selector)
		if err != nil {
			err = site.Errorf(site.ErrInvalid, "the Parquet file cannot be read: %v", err)
		}
		out.CloseWithError(err)
	})
	defer writing.Wait()
	defer lines.Close()
	return w.visit(File{Reader: lines, Name: name, Parquet: io.NewSectionReader(whole, 0, whole.Size())})
}

func writeLines(out io.Writer, whole sizedFile, selector Selector) (err error) {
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
	var selection *jsontree.Selection
	if selector != nil {
		var names []string
		for _, c := range file.Root().Columns() {
			names = append(names, c.Name())
		}
		selection = selector(names)
	}
	a, lines := newAssembler(file.Root(), selection), newLineWriter(out, selection)
	defer lines.wait()
	for _, group := range file.RowGroups() {
		if err := a.writeGroup(lines, group); err != nil {
			return err
		}
	}
	return nil
}

func (a *assembler) writeGroup(out *lineWriter, group parquet.RowGroup) (err error) {
	const draftBytes = 256 << 10
	for _, c := range a.root.columns {
		c.reader, c.values = parquet.NewColumnChunkValueReader(group.ColumnChunks()[c.index]), nil
		defer c.reader.Close()
	}
	for left := group.NumRows(); left > 0 && err == nil; left-- {
		a.appendOne(a.root)
		if a.text = append(a.text, '\n'); len(a.text) >= draftBytes || left == 1 {
			err = out.write(&a.draft)
		}
	}
	return err
}

// A column is one of those that are read, within one group of rows.
type column struct {
	index  int
	reader parquet.ColumnChunkValueReader
	values []parquet.Value // what is left of the buffer
	buffer [128]parquet.Value
}

// more reports whether a value is left. Like the library, it panics on a damaged file.
func (c *column) more() bool { return len(c.values) > 0 || c.refill() }

func (c *column) refill() bool {
	n, err := c.reader.ReadValues(c.buffer[:])
	if err != nil && err != io.EOF {
		panic(err)
	}
	c.values = c.buffer[:n]
	return n > 0
}

// peek and take return a value that is valid until the next is asked for.
func (c *column) peek() *parquet.Value {
	c.more()
	return &c.values[0]
}

func (c *column) take() *parquet.Value {
	v := c.peek()
	c.values = c.values[1:]
	return v
}
