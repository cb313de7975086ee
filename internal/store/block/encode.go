// Package block turns events into bytes and back.
//
// A block is a version byte, a packing byte, and then, compressed or not, a
// fixed list of columns, each after its length. Numbers are varints; positions
// and times are differences from the event before; people and texts are numbers
// in the block's two dictionaries. Form values have no place in a block.
//
// The columns of feedback have an entry only for each event with any. The last
// column is for campaigns' variants. A block ends before those that it has no use for.
package block

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"sync"

	"github.com/klauspost/compress/zstd"

	"example.com/usher/internal/site"
)

const (
	version = 1

	plain      = 0
	compressed = 1

	// maxBytes keeps a damaged length from taking all memory.
	maxBytes = 256 << 20
)

// The columns, in their stored order.
const (
	peopleLengths = iota // a visitor's, then a user's
	peopleBytes
	textLengths
	textBytes
	positions
	times
	kinds // one byte: withFeedback, three bits of source plus frequency, and four of type
	people
	pages
	referrers
	names
	idLengths
	idBytes
	orders
	quantities // floats have their bytes reversed, which makes round ones short
	hasValues
	values
	variants
	columnCount
)

const withFeedback = 1 << 7

// A Codec encodes and decodes blocks. It is safe for concurrent use.
type Codec struct {
	packer   *zstd.Encoder
	unpacker *zstd.Decoder
	encoders sync.Pool
	decoders sync.Pool
}

// NewCodec returns a codec, which needs no closing.
func NewCodec() (*Codec, error) {
	packer, err1 := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20), zstd.WithAllLitEntropyCompression(true))
	unpacker, err2 := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxBytes))
	c := &Codec{packer: packer, unpacker: unpacker}
	c.encoders.New = func() any { return &encoder{people: map[site.Person]uint64{}, texts: map[string]uint64{}} }
	c.decoders.New = func() any { return new(decoder) }
	return c, errors.Join(err1, err2)
}

// Plain encodes events without compressing them. Like Compressed, it keeps
// positions relative to the first, so a block can be made before its place is known.
func (c *Codec) Plain(events []site.Event) []byte {
	e := c.encoders.Get().(*encoder)
	defer c.encoders.Put(e)
	return append([]byte{version, plain}, e.encode(events)...)
}

// Compressed encodes events, and returns a filter that holds the site.PersonKey
// of each visitor and of each user that they name.
func (c *Codec) Compressed(events []site.Event) ([]byte, Filter) {
	e := c.encoders.Get().(*encoder)
	defer c.encoders.Put(e)
	body := e.encode(events)
	keys := make([]uint64, 0, len(e.people))
	for p := range e.people {
		if p.Visitor != "" {
			keys = append(keys, uint64(site.Person{Visitor: p.Visitor}.Key()))
		}
		if p.User != "" {
			keys = append(keys, uint64(p.Key()))
		}
	}
	data := append(make([]byte, 0, len(body)/2+64), version, compressed)
	return c.packer.EncodeAll(body, data), NewFilter(keys)
}

type encoder struct {
	columns [columnCount][]byte
	body    []byte
	people  map[site.Person]uint64
	texts   map[string]uint64
}

// encode returns memory that its next call reuses.
func (e *encoder) encode(events []site.Event) []byte {
	clear(e.people)
	clear(e.texts)
	for i := range e.columns {
		e.columns[i] = e.columns[i][:0]
	}
	var position site.Position
	var at site.Time
	if len(events) > 0 {
		position = events[0].Position
	}
	hasVariants := false
	for i := range events {
		event := &events[i]
		hasVariants = hasVariants || event.Variant != ""
		e.number(positions, uint64(event.Position-position))
		e.columns[times] = binary.AppendVarint(e.columns[times], int64(event.Time-at))
		position, at = event.Position, event.Time
		kind := (byte(event.Source)+byte(event.Frequency))<<4 | byte(event.Type)
		if event.Feedback != (site.Feedback{}) {
			kind |= withFeedback
			e.feedback(&event.Feedback)
		}
		e.columns[kinds] = append(e.columns[kinds], kind)
		e.number(people, e.person(event.Person))
		e.number(pages, e.text(event.Page))
		e.number(referrers, e.text(event.Referrer))
		e.number(names, e.text(event.Name))
		e.spell(idLengths, idBytes, event.ID)
	}
	e.body = e.body[:0]
	used := e.columns[:variants]
	if hasVariants {
		for i := range events {
			e.number(variants, e.text(string(events[i].Variant)))
		}
		used = e.columns[:]
	} else if len(e.columns[orders]) == 0 {
		used = used[:orders]
	}
	for _, column := range used {
		e.body = append(binary.AppendUvarint(e.body, uint64(len(column))), column...)
	}
	return e.body
}

func (e *encoder) feedback(f *site.Feedback) {
	e.number(orders, e.text(f.Order))
	e.number(quantities, uint64(bits.ReverseBytes32(math.Float32bits(f.Quantity))))
	if !f.HasValue {
		e.number(hasValues, 0)
		return
	}
	e.number(hasValues, 1)
	e.number(values, bits.ReverseBytes64(math.Float64bits(f.Value)))
}

func (e *encoder) number(column int, n uint64) {
	e.columns[column] = binary.AppendUvarint(e.columns[column], n)
}

func (e *encoder) spell(lengths, bytes int, text string) {
	e.number(lengths, uint64(len(text)))
	e.columns[bytes] = append(e.columns[bytes], text...)
}

func (e *encoder) person(p site.Person) uint64 {
	n, ok := e.people[p]
	if !ok {
		n = uint64(len(e.people))
		e.people[p] = n
		e.spell(peopleLengths, peopleBytes, p.Visitor)
		e.spell(peopleLengths, peopleBytes, p.User)
	}
	return n
}

// text numbers texts from 1, and the empty one 0.
func (e *encoder) text(text string) uint64 {
	if text == "" {
		return 0
	}
	n, ok := e.texts[text]
	if !ok {
		n = uint64(len(e.texts)) + 1
		e.texts[text] = n
		e.spell(textLengths, textBytes, text)
	}
	return n
}
