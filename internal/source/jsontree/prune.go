package jsontree

import (
	"bytes"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// A Pruner makes the texts of nested objects shorter. The zero value is ready.
type Pruner struct {
	decoder jsontext.Decoder
	input   bytes.Buffer
}

// Append appends an object with only its selected members, unless the text is not one valid object.
func (p *Pruner) Append(to, object []byte, s *Selection) (_ []byte, ok bool) {
	p.input = *bytes.NewBuffer(object)
	p.decoder.Reset(&p.input, jsontext.AllowDuplicateNames(true))
	if start, err := p.decoder.ReadToken(); err != nil || start.Kind() != '{' {
		return nil, false
	}
	to = append(to, '{')
	for empty := len(to); p.decoder.PeekKind() != '}'; {
		name, err := p.decoder.ReadValue()
		if err != nil {
			return nil, false
		}
		from := int(p.decoder.InputOffset()) - len(name)
		keep := Has(s, name[1:len(name)-1]) || bytes.IndexByte(name, '\\') >= 0
		if _, err := p.decoder.ReadValue(); err != nil {
			return nil, false
		}
		if keep {
			if len(to) > empty {
				to = append(to, ',')
			}
			to = append(to, object[from:p.decoder.InputOffset()]...)
		}
	}
	_, unclosed := p.decoder.ReadToken()
	_, end := p.decoder.ReadToken()
	return append(to, '}'), unclosed == nil && end == io.EOF
}
