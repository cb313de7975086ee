package model

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"github.com/klauspost/compress/zstd"

	"example.com/usher/internal/model/audience"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/model/forms"
	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/session"
	"example.com/usher/internal/signals"
	"example.com/usher/internal/site"
)

// header starts an encoded model. Raise its number whenever a part changes its
// layout or meaning: a model with another header is trained again, not migrated.
const header = "usher model 1\n"

// snapshot is the encoded form of a Model.
type snapshot struct {
	Facts      Facts
	Navigation *navigation.Model
	Content    *content.Model
	Segments   *segments.Model
	Forms      *forms.Model
	Audience   *audience.Model
	Addresses  []string
	Counts     *signals.Counts
	Audiences  []site.Audience
	Sources    session.Sources
}

// Encode writes a model that has observed nothing since its training.
func (m *Model) Encode() ([]byte, error) {
	out := bytes.NewBufferString(header)
	packer, err := zstd.NewWriter(out, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return nil, err
	}
	l := m.Live
	err = gob.NewEncoder(packer).Encode(snapshot{
		m.Facts, m.Navigation, m.Content, m.Segments, m.Forms, m.Audience,
		l.Pages.Addresses(), l.Counts, l.audiences, l.sources,
	})
	if closeErr := packer.Close(); err == nil {
		err = closeErr
	}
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
	s := snapshot{Sources: session.Sources{}}
	if err := gob.NewDecoder(unpacker).Decode(&s); err != nil {
		return nil, fmt.Errorf("model %d is unreadable: %w", version, err)
	}
	return &Model{
		Version: version, Facts: s.Facts,
		Navigation: s.Navigation, Content: s.Content, Segments: s.Segments, Forms: s.Forms, Audience: s.Audience,
		Live: newLive(site.NewPageIndex(s.Addresses...), s.Counts, s.Audiences, s.Sources),
	}, nil
}
