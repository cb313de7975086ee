package signals

import (
	"bytes"
	"encoding/gob"
)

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
	for serial := c.Journal.Total - int64(len(c.Journal.Entries)) + 1; serial <= c.Journal.Total; serial++ {
		c.index.add(serial, c.Journal.at(serial))
	}
	return nil
}
