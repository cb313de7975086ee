package session

import (
	"encoding/binary"
	"math"

	"example.com/usher/internal/site"
)

// An event is a record that has outlasted the matching, with all that belongs to it.
type event struct {
	time            site.Time
	page, referrer  site.PageID
	kind            site.EventType
	source          site.Source
	frequency       site.Frequency
	onlyVouches     bool // it shows that the page was viewed, and another event stands for the view
	value, quantity float32
	order           site.OrderKey
	name            string
}

// appendEvents encodes events in about eight bytes each.
func appendEvents(data []byte, events []event) []byte {
	var last site.Time
	for i := range events {
		e := &events[i]
		page := uint64(e.page+1) << 1
		if e.onlyVouches {
			page |= 1
		}
		data = append(data, byte(e.kind)|byte(e.source)<<4|byte(e.frequency)<<6)
		data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(e.time-last)), page)
		if last = e.time; e.kind == site.View {
			data = binary.AppendUvarint(data, uint64(e.referrer+1))
			continue
		}
		data = append(binary.AppendUvarint(data, uint64(len(e.name))), e.name...)
		if hasAmount(e.kind) {
			data = binary.LittleEndian.AppendUint64(data, uint64(e.order))
			data = binary.LittleEndian.AppendUint64(data, uint64(math.Float32bits(e.value))<<32|uint64(math.Float32bits(e.quantity)))
		}
	}
	return data
}

// decodeEvents appends what appendEvents wrote.
func decodeEvents(events []event, data []byte) []event {
	var last site.Time
	for r := (cursor{data: data}); r.more(); {
		head := r.take(1)[0]
		last += site.Time(r.number())
		page := r.number()
		events = append(events, event{
			time: last, page: site.PageID(page>>1) - 1, referrer: site.NoPage, onlyVouches: page&1 != 0,
			kind: site.EventType(head & 15), source: site.Source(head >> 4 & 3), frequency: site.Frequency(head >> 6),
		})
		e := &events[len(events)-1]
		if e.kind == site.View {
			e.referrer = site.PageID(r.number()) - 1
			continue
		}
		if e.name = string(r.take(int(r.number()))); hasAmount(e.kind) {
			e.order = site.OrderKey(r.word())
			amounts := r.word()
			e.value, e.quantity = math.Float32frombits(uint32(amounts>>32)), math.Float32frombits(uint32(amounts))
		}
	}
	return events
}

// appendPiece adds one person's encoded events to a part.
func appendPiece(part []byte, key site.PersonKey, events []byte) []byte {
	return append(binary.AppendUvarint(binary.LittleEndian.AppendUint64(part, uint64(key)), uint64(len(events))), events...)
}

// piece reads what appendPiece wrote.
func (r *cursor) piece() (site.PersonKey, []byte) {
	return site.PersonKey(r.word()), r.take(int(r.number()))
}

// A cursor reads bytes that this program wrote, and the store has verified.
type cursor struct {
	data []byte
	at   int
}

func (r *cursor) more() bool { return r.at < len(r.data) }

func (r *cursor) take(n int) []byte {
	r.at += n
	return r.data[r.at-n : r.at]
}

func (r *cursor) word() uint64 { return binary.LittleEndian.Uint64(r.take(8)) }

// number is binary.Uvarint, small enough to be inlined.
func (r *cursor) number() (n uint64) {
	for shift := 0; ; shift += 7 {
		b := r.data[r.at]
		r.at++
		if n |= uint64(b&0x7f) << (shift & 63); b < 0x80 {
			return n
		}
	}
}
