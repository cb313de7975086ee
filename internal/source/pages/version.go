package pages

import (
	"encoding/json"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// A version is what Page.Version holds: all that the next reading needs to know of this one.
type version struct {
	Content  uint64   `json:"content"`            // a hash of what was extracted
	Request  string   `json:"request,omitempty"`  // where that is not the page's address
	ETag     string   `json:"etag,omitempty"`     // a server's, or a file's size and time
	Modified string   `json:"modified,omitempty"` // a server's Last-Modified
	Repeats  []uint64 `json:"repeats,omitempty"`  // hashes of the site-wide phrases that were taken out
}

// parseVersion gives the zero version for one that it cannot read, so that the page is read anew.
func parseVersion(text string) (v version) {
	if json.Unmarshal([]byte(text), &v) != nil {
		return version{}
	}
	return v
}

func (v version) String() string {
	text, _ := json.Marshal(v) // strings and numbers cannot fail
	return string(text)
}

func (d *draft) hash() uint64 {
	h := xxhash.New()
	json.NewEncoder(h).Encode(d.Page) // nor can a page, or a hash
	h.WriteString(strings.Join([]string{d.heading, d.lead, d.siteName}, "\n"))
	return h.Sum64()
}
