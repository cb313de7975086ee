package model

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zstd"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// header starts an encoded model. It holds a fingerprint of every type in a model, and of
// the ranker's features. A model with another header is trained again, not migrated.
var header = sync.OnceValue(func() string {
	hash := xxhash.New()
	fmt.Fprintln(hash, features.Layout())
	describe(hash, reflect.TypeFor[Model](), map[reflect.Type]bool{})
	return fmt.Sprintf("usher model %016x\n", hash.Sum64())
})

// Format names the layout of the models that this version of Usher can read.
func Format() string { return header() }

// describe writes out a type, down to the fields of all our own types in it.
func describe(w io.Writer, t reflect.Type, done map[reflect.Type]bool) {
	fmt.Fprintln(w, t, t.Kind())
	if done[t] {
		return
	}
	switch done[t] = true; t.Kind() {
	case reflect.Map:
		describe(w, t.Key(), done)
		describe(w, t.Elem(), done)
	case reflect.Array:
		fmt.Fprintln(w, t.Len())
		describe(w, t.Elem(), done)
	case reflect.Pointer, reflect.Slice:
		describe(w, t.Elem(), done)
	case reflect.Struct:
		if t.PkgPath() == "sync" || t.PkgPath() == "sync/atomic" {
			return // they hold nothing that is stored, and change with Go
		}
		for field := range t.Fields() {
			fmt.Fprint(w, field.Name, " ")
			describe(w, field.Type, done)
		}
	}
}

// snapshot is the encoded form of a Model, but for its pages' counts, catalogue and content.
// Those are many small messages, since gob holds several copies of each.
type snapshot struct {
	Facts   Facts
	Parts   Parts
	Counts  features.State
	Pages   int // of Counts
	Baskets features.Baskets
	Clocks  session.Clocks
	Members []member
}

// A member is a registered user's traits, by which their later views are counted.
type member struct {
	Key    site.PersonKey
	Traits []features.Trait
}

// Encode writes a model that has observed nothing since its training. After the header come two
// sections: the content, which an update leaves as it is, and the rest.
func (m *Model) Encode() ([]byte, error) {
	data, err := appendSection([]byte(header()), m.Live.Content.Encode)
	if err != nil {
		return nil, err
	}
	return appendSection(data, m.encodeRest)
}

func (m *Model) encodeRest(encoder *gob.Encoder) error {
	l := m.Live
	s := &snapshot{Facts: m.Facts, Parts: m.Parts, Counts: l.Counts.State, Baskets: *l.Baskets, Clocks: l.stream.Clocks}
	for _, key := range slices.Sorted(maps.Keys(l.Counts.People)) {
		s.Members = append(s.Members, member{key, l.Counts.People[key].Traits})
	}
	s.Counts.Pages, s.Pages = nil, len(l.Counts.Pages)
	return errors.Join(encoder.Encode(s), l.Catalogue.Encode(encoder), encodeList(encoder, l.Counts.Pages))
}

// A section is its length, and then a compressed stream of gob.
const lengthBytes = 8

func appendSection(data []byte, encode func(*gob.Encoder) error) ([]byte, error) {
	out := bytes.NewBuffer(binary.BigEndian.AppendUint64(data, 0))
	packer, err := zstd.NewWriter(out, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return nil, err
	}
	err = errors.Join(encode(gob.NewEncoder(packer)), packer.Close())
	binary.BigEndian.PutUint64(out.Bytes()[len(data):], uint64(out.Len()-len(data)-lengthBytes))
	return out.Bytes(), err
}

// sections returns those of an encoded model, each with its length.
func sections(data []byte) (texts, rest []byte, err error) {
	both, ok := bytes.CutPrefix(data, []byte(header()))
	if !ok {
		return nil, nil, errors.New("it was written by another version of Usher")
	}
	if len(both) < 2*lengthBytes || binary.BigEndian.Uint64(both) > uint64(len(both)-2*lengthBytes) {
		return nil, nil, io.ErrUnexpectedEOF
	}
	end := lengthBytes + binary.BigEndian.Uint64(both)
	return both[:end], both[end:], nil
}

func decodeSection[T any](section []byte, decode func(*gob.Decoder) (T, error)) (value T, err error) {
	unpacker, err := zstd.NewReader(bytes.NewReader(section[lengthBytes:]))
	if err != nil {
		return value, err
	}
	defer unpacker.Close()
	return decode(gob.NewDecoder(unpacker))
}

// DecodeReading takes from an encoded model only what the next full training can reuse.
func DecodeReading(data []byte) (content.Reading, error) {
	texts, _, err := sections(data)
	if err != nil {
		return content.Reading{}, err
	}
	stored, err := decodeSection(texts, content.Decode)
	if err != nil {
		return content.Reading{}, err
	}
	return stored.Reading(), nil
}

// Decode reads what Encode wrote, in this version of Usher.
func Decode(version int64, data []byte) (*Model, error) {
	m, err := decode(data, decodeRest)
	if err != nil {
		return nil, fmt.Errorf("model %d is unreadable: %w", version, err)
	}
	m.Version = version
	return m, nil
}

// decode reads the content, and meanwhile has a function read the other section.
func decode(data []byte, decodeOther func(*gob.Decoder) (*Model, error)) (m *Model, err error) {
	texts, rest, err := sections(data)
	if err != nil {
		return nil, err
	}
	var stored *content.Stored
	both, _ := parallel.NewGroup(context.Background(), parallel.Unlimited)
	both.Go(func() (err error) { stored, err = decodeSection(texts, content.Decode); return err })
	both.Go(func() (err error) { m, err = decodeSection(rest, decodeOther); return err })
	if err := both.Wait(); err != nil {
		return nil, err
	}
	m.Live.Content = stored.Model(m.Live.Catalogue)
	return m, nil
}

func decodeRest(decoder *gob.Decoder) (*Model, error) {
	var s snapshot
	m, err := s.decode(decoder)
	if err != nil {
		return nil, err
	}
	if err := decodeList(decoder, &s.Counts.Pages, s.Pages); err != nil {
		return nil, err
	}
	people := m.Live.Counts.People
	m.Live.Counts, m.Live.Baskets = features.Restore(s.Counts), &s.Baskets
	m.Live.Counts.People = people
	return m, nil
}

// decodeUncounted is decodeRest but for the live counts, which it leaves empty.
func decodeUncounted(decoder *gob.Decoder) (*Model, error) { return new(snapshot).decode(decoder) }

func (s *snapshot) decode(decoder *gob.Decoder) (_ *Model, err error) {
	if err := decoder.Decode(s); err != nil {
		return nil, err
	}
	l := &Live{Counts: &features.Counts{People: make(features.People, len(s.Members))}, stream: session.Stream{Clocks: s.Clocks}, robots: map[site.PersonKey]bool{}}
	for _, m := range s.Members {
		l.Counts.People[m.Key] = features.Person{Traits: m.Traits}
	}
	l.Catalogue, err = catalogue.Decode(decoder)
	return &Model{Facts: s.Facts, Parts: s.Parts, Live: l}, err
}

func encodeList[T any](encoder *gob.Encoder, list []T) error {
	const atOnce = 1024
	for some := range slices.Chunk(list, atOnce) {
		if err := encoder.Encode(some); err != nil {
			return err
		}
	}
	return nil
}

func decodeList[T any](decoder *gob.Decoder, list *[]T, n int) error {
	for *list = slices.Grow(*list, n); len(*list) < n; {
		var some []T
		if err := decoder.Decode(&some); err != nil {
			return err
		}
		*list = append(*list, some...)
	}
	return nil
}
