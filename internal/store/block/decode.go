package block

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"example.com/usher/internal/site"
)

// ErrDamaged is the error for bytes that are no block.
var ErrDamaged = errors.New("a block of events is damaged")

// Decode appends a block's events to dst, given the position of its first.
// Where wanted is not nil, it takes only those of the people that wanted accepts.
// Equal strings share memory, and none refers to data.
func (c *Codec) Decode(dst []site.Event, data []byte, first site.Position, wanted func(site.Person) bool) ([]site.Event, error) {
	if len(data) < 2 || data[1] > compressed {
		return nil, ErrDamaged
	}
	if data[0] != version {
		return nil, fmt.Errorf("%w: its version, %d, is unknown", ErrDamaged, data[0])
	}
	d := c.decoders.Get().(*decoder)
	defer c.decoders.Put(d)
	body := data[2:]
	if data[1] == compressed {
		var err error
		if body, err = c.unpacker.DecodeAll(body, d.body[:0]); err != nil {
			return nil, fmt.Errorf("%w: %v", ErrDamaged, err)
		}
		d.body = body
	}
	d.damaged = false
	d.split(body)
	d.readDictionaries(wanted)
	dst = d.readEvents(dst, first)
	if d.damaged {
		return nil, ErrDamaged
	}
	return dst, nil
}

type decoder struct {
	body    []byte
	columns [columnCount]column
	people  []listedPerson
	texts   []listedText
	damaged bool
}

type column struct {
	bytes []byte
	next  int
}

type listedPerson struct {
	site.Person
	wanted bool
}

// A listedText becomes a string on first use, and one of its own: callers keep
// addresses for long, and one must not hold a whole dictionary in memory.
type listedText struct {
	start, end int
	text       string
}

func (d *decoder) split(body []byte) {
	whole := column{bytes: body}
	for i := range d.columns {
		if (i == orders || i == variants) && whole.next == len(body) {
			clear(d.columns[i:])
			return
		}
		start, end := d.span(&whole, &whole)
		d.columns[i] = column{bytes: body[start:end]}
	}
}

func (d *decoder) readDictionaries(wanted func(site.Person) bool) {
	d.people = d.people[:0]
	lengths, bytes := &d.columns[peopleLengths], &d.columns[peopleBytes]
	for ids := string(bytes.bytes); lengths.next < len(lengths.bytes) && !d.damaged; {
		start, middle := d.span(lengths, bytes)
		_, end := d.span(lengths, bytes)
		p := site.Person{Visitor: ids[start:middle], User: ids[middle:end]}
		d.people = append(d.people, listedPerson{p, wanted == nil || wanted(p)})
	}
	d.texts = append(d.texts[:0], listedText{})
	lengths, bytes = &d.columns[textLengths], &d.columns[textBytes]
	for lengths.next < len(lengths.bytes) && !d.damaged {
		start, end := d.span(lengths, bytes)
		d.texts = append(d.texts, listedText{start: start, end: end})
	}
}

func (d *decoder) readEvents(dst []site.Event, position site.Position) []site.Event {
	c := &d.columns
	ids := string(c[idBytes].bytes)
	var at site.Time
	for _, kind := range c[kinds].bytes {
		position += site.Position(d.number(&c[positions]))
		zigzag := d.number(&c[times])
		at += site.Time(zigzag>>1) ^ -site.Time(zigzag&1)
		person, page, referrer, name := d.number(&c[people]), d.number(&c[pages]), d.number(&c[referrers]), d.number(&c[names])
		idStart, idEnd := d.span(&c[idLengths], &c[idBytes])
		eventType, origin := site.EventType(kind&15), kind>>4&7
		source := min(site.Source(origin), site.FromBrowser)
		frequency := site.Frequency(origin) - site.Frequency(source)
		var feedback site.Feedback
		var order, variant uint64
		if len(c[variants].bytes) > 0 {
			variant = d.number(&c[variants])
		}
		if kind&withFeedback != 0 {
			order, feedback = d.number(&c[orders]), d.amounts()
		}
		if d.damaged || person >= uint64(len(d.people)) || max(page, referrer, name, order, variant) >= uint64(len(d.texts)) ||
			!eventType.Known() || frequency > site.OverCap {
			d.damaged = true
			return nil
		}
		if p := &d.people[person]; p.wanted {
			dst = append(dst, site.Event{})
			e := &dst[len(dst)-1]
			e.Position, e.ID, e.Time, e.Type, e.Source, e.Person = position, ids[idStart:idEnd], at, eventType, source, p.Person
			e.Page, e.Referrer, e.Name, e.Frequency = d.text(page), d.text(referrer), d.text(name), frequency
			if variant != 0 {
				e.Variant = site.VariantID(d.text(variant))
			}
			if kind&withFeedback != 0 {
				e.Feedback = feedback
				e.Order = d.text(order)
			}
		}
	}
	return dst
}

func (d *decoder) amounts() (f site.Feedback) {
	c := &d.columns
	f.Quantity = math.Float32frombits(bits.ReverseBytes32(uint32(d.number(&c[quantities]))))
	if d.number(&c[hasValues]) != 0 {
		f.SetValue(math.Float64frombits(bits.ReverseBytes64(d.number(&c[values]))))
	}
	return f
}

func (d *decoder) text(n uint64) string {
	t := &d.texts[n]
	if len(t.text) != t.end-t.start {
		t.text = string(d.columns[textBytes].bytes[t.start:t.end])
	}
	return t.text
}

func (d *decoder) number(c *column) uint64 {
	if c.next < len(c.bytes) && c.bytes[c.next] < 0x80 {
		c.next++
		return uint64(c.bytes[c.next-1])
	}
	n, size := binary.Uvarint(c.bytes[c.next:])
	if size <= 0 {
		d.damaged = true
		return 0
	}
	c.next += size
	return n
}

// span reads a length from one column, and steps over that many bytes of another.
func (d *decoder) span(lengths, bytes *column) (start, end int) {
	length := d.number(lengths)
	start = bytes.next
	if length > uint64(len(bytes.bytes)-start) {
		d.damaged = true
		return start, start
	}
	bytes.next += int(length)
	return start, bytes.next
}
