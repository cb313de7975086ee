package features

import (
	"bytes"
	"encoding/gob"
	"maps"
	"slices"
)

// Clone returns counts that share nothing changeable with c.
func (c *Counts) Clone() *Counts {
	d := &Counts{c.state, recentIndex{maps.Clone(c.index.people), slices.Clone(c.index.moves)}}
	d.Pages, d.Sections, d.Recent.Entries = slices.Clone(d.Pages), slices.Clone(d.Sections), slices.Clone(d.Recent.Entries)
	for i := range d.Pages {
		d.Pages[i].Row.Cells = slices.Clone(d.Pages[i].Row.Cells)
	}
	for i := range d.Sections {
		d.Sections[i].Cells = slices.Clone(d.Sections[i].Cells)
	}
	return d
}

// GobEncode writes the counts without their index.
func (c *Counts) GobEncode() ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(&c.state)
	return data.Bytes(), err
}

// GobDecode reads counts that then behave exactly as those that were written.
func (c *Counts) GobDecode(data []byte) error {
	*c = Counts{}
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&c.state); err != nil {
		return err
	}
	for serial := c.Recent.Total - int64(len(c.Recent.Entries)) + 1; serial <= c.Recent.Total; serial++ {
		c.index.add(serial, c.Recent.at(serial))
	}
	return nil
}
