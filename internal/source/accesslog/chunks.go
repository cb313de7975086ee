package accesslog

import (
	"bytes"
	"io"

	"example.com/usher/internal/site"
)

const (
	chunkBytes  = 256 << 10             // stays in a core's cache
	bufferBytes = site.MaxLineBytes + 2 // the longest line, and its ending
)

// A chunker cuts a stream into runs of whole lines.
type chunker struct {
	in     io.Reader
	err    error  // what ended the stream
	carry  []byte // the start of a line, left from the last chunk
	offset int64  // of carry
}

// next reads the next lines into buffer. A line that is too long for it is
// dropped and reported. What follows the last line ending comes only if takeRest.
func (c *chunker) next(buffer []byte, takeRest bool) (lines []byte, tooLong bool) {
	n := copy(buffer, c.carry)
	var dropped int64
	for size := min(n+chunkBytes, len(buffer)); ; size = len(buffer) {
		for n < size && c.err == nil {
			var read int
			read, c.err = c.in.Read(buffer[n:size])
			n += read
		}
		// A server that does not append leaves a hole of zeros in a log that was truncated under it.
		if n > 0 && buffer[0] == 0 && !tooLong {
			text := bytes.TrimLeft(buffer[:n], "\x00")
			dropped, n = dropped+int64(n-len(text)), copy(buffer, text)
			continue
		}
		end := bytes.LastIndexByte(buffer[:n], '\n') + 1
		if c.err == io.EOF && takeRest {
			end = n
		}
		switch {
		case end > 0 || c.err == io.EOF && takeRest:
			c.carry = append(c.carry[:0], buffer[end:n]...)
			c.offset += dropped + int64(end)
			if lines = buffer[:end]; tooLong {
				_, lines, _ = bytes.Cut(lines, []byte("\n"))
			}
			return lines, tooLong
		case c.err != nil:
			return nil, false
		case n == len(buffer):
			dropped, n, tooLong = dropped+int64(n), 0, true
		}
	}
}
