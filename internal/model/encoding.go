package model

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/klauspost/compress/zstd"

	"example.com/usher/internal/features"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/model/forms"
	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/model/traffic"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// header starts an encoded model. Raise its number whenever a part changes its
// layout or meaning: a model with another header is trained again, not migrated.
const header = "usher model 6\n"

// snapshot is the encoded form of a Model, but for its content. That follows in
// many small messages, since gob holds several copies of each.
type snapshot struct {
	Facts      Facts
	Navigation *navigation.Model
	Segments   *segments.Model
	Forms      *forms.Model
	Traffic    *traffic.Model
	Addresses  []string
	Counts     *features.Counts
	Viewers    []site.Viewers
	Clocks     session.Clocks
}

// Encode writes a model that has observed nothing since its training.
func (m *Model) Encode() ([]byte, error) {
	out := bytes.NewBufferString(header)
	packer, err := zstd.NewWriter(out, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return nil, err
	}
	l := m.Live
	encoder := gob.NewEncoder(packer)
	err = encoder.Encode(snapshot{
		m.Facts, m.Navigation, m.Segments, m.Forms, m.Traffic,
		l.Pages.Addresses(), l.Counts, l.viewers, l.stream.Clocks,
	})
	err = errors.Join(err, m.Content.Encode(encoder), packer.Close())
	return out.Bytes(), err
}

// Decode reads what Encode wrote, in this version of Usher.
func Decode(version int64, data []byte) (*Model, error) {
	packed, ok := bytes.CutPrefix(data, []byte(header))
	if !ok {
		return nil, fmt.Errorf("model %d was written by another version of Usher", version)
	}
	unpacker, err := zstd.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	defer unpacker.Close()
	decoder, s := gob.NewDecoder(unpacker), snapshot{}
	var pages *content.Model
	if err = decoder.Decode(&s); err == nil {
		pages, err = content.Decode(decoder)
	}
	if err != nil {
		return nil, fmt.Errorf("model %d is unreadable: %w", version, err)
	}
	return &Model{
		Version: version, Facts: s.Facts,
		Navigation: s.Navigation, Content: pages, Segments: s.Segments, Forms: s.Forms, Traffic: s.Traffic,
		Live: newLive(site.NewPageIndex(s.Addresses...), s.Counts, s.Viewers, s.Clocks),
	}, nil
}
