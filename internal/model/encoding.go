package model

import (
	"bytes"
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

// Encode writes a model that has observed nothing since its training.
func (m *Model) Encode() ([]byte, error) {
	out := bytes.NewBufferString(header())
	packer, err := zstd.NewWriter(out, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return nil, err
	}
	l, encoder := m.Live, gob.NewEncoder(packer)
	s := &snapshot{Facts: m.Facts, Parts: m.Parts, Counts: l.Counts.State, Baskets: *l.Baskets, Clocks: l.stream.Clocks}
	for _, key := range slices.Sorted(maps.Keys(l.Counts.People)) {
		s.Members = append(s.Members, member{key, l.Counts.People[key].Traits})
	}
	s.Counts.Pages, s.Pages = nil, len(l.Counts.Pages)
	err = errors.Join(l.Content.Encode(encoder), encoder.Encode(s), encodeList(encoder, l.Counts.Pages), l.Catalogue.Encode(encoder), packer.Close())
	return out.Bytes(), err
}

// decode reads the content, which comes first, and leaves the rest to a function.
func decode(data []byte, rest func(*gob.Decoder, *content.Stored) error) error {
	packed, ok := bytes.CutPrefix(data, []byte(header()))
	if !ok {
		return errors.New("it was written by another version of Usher")
	}
	unpacker, err := zstd.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	defer unpacker.Close()
	decoder := gob.NewDecoder(unpacker)
	texts, err := content.Decode(decoder)
	if err != nil {
		return err
	}
	return rest(decoder, texts)
}

// DecodeReading takes from an encoded model only what the next training can reuse.
func DecodeReading(data []byte) (r content.Reading, err error) {
	err = decode(data, func(_ *gob.Decoder, texts *content.Stored) error {
		r = texts.Reading()
		return nil
	})
	return r, err
}

// Decode reads what Encode wrote, in this version of Usher.
func Decode(version int64, data []byte) (*Model, error) {
	l := &Live{robots: map[site.PersonKey]bool{}}
	var s snapshot
	err := decode(data, func(decoder *gob.Decoder, texts *content.Stored) (err error) {
		if err = decoder.Decode(&s); err == nil {
			err = decodeList(decoder, &s.Counts.Pages, s.Pages)
		}
		if err == nil {
			l.Catalogue, err = catalogue.Decode(decoder)
		}
		if err == nil {
			l.Content = texts.Model(l.Catalogue)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("model %d is unreadable: %w", version, err)
	}
	l.Counts, l.Baskets, l.stream.Clocks = features.Restore(s.Counts), &s.Baskets, s.Clocks
	l.Counts.People = make(features.People, len(s.Members))
	for _, m := range s.Members {
		l.Counts.People[m.Key] = features.Person{Traits: m.Traits}
	}
	return &Model{Version: version, Facts: s.Facts, Parts: s.Parts, Live: l}, nil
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
