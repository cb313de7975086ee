package pages

import (
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/cespare/xxhash/v2"
)

// A version is what Page.Version holds: all that the next reading needs to know of this one.
type version struct {
	Reader   int      `json:"reader"`
	Content  uint64   `json:"content"`            // a hash of what was extracted
	Request  string   `json:"request,omitempty"`  // where that is not the page's address
	ETag     string   `json:"etag,omitempty"`     // a server's, or a file's size and time
	Modified string   `json:"modified,omitempty"` // a server's Last-Modified
	Repeats  []uint64 `json:"repeats,omitempty"`  // hashes of the site-wide phrases that were taken out

	Wording   uint64 `json:"wording,omitempty"`   // a hash of the text without its numbers
	Canonical string `json:"canonical,omitempty"` // the other page that it names
	Shell     bool   `json:"shell,omitempty"`     // it seems to need scripts
	Acts      bool   `json:"acts,omitempty"`      // it signs out, or is a cart
}

// currentReader is raised when more or better is taken from a page, so that stored ones are read again.
const currentReader = 2

// parseVersion gives the zero version for one that it cannot read, so that the page is read anew.
func parseVersion(text string) (v version) {
	if json.Unmarshal([]byte(text), &v) != nil {
		return version{}
	} else if v.Reader != currentReader {
		return version{Request: v.Request, Repeats: v.Repeats}
	}
	return v
}

func (v version) String() string {
	v.Reader = currentReader
	text, _ := json.Marshal(v) // strings and numbers cannot fail
	return string(text)
}

func (d *draft) hash() uint64 {
	h := xxhash.New()
	json.NewEncoder(h).Encode(d.Page) // nor can a page, or a hash
	h.WriteString(strings.Join([]string{d.heading, d.lead, d.siteName, d.version.Canonical}, "\n"))
	return h.Sum64()
}
