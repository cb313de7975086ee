package site

import (
	"strings"
	"unicode/utf8"
)

// Input past these limits is refused, with the limit named.
const (
	MaxLineBytes          = 1 << 20
	MaxBodyBytes          = 5 << 20
	MaxPublicBodyBytes    = 64 << 10
	MaxBatchEvents        = 5000
	MaxAddressBytes       = 2 << 10
	MaxIDBytes            = 256
	MaxValueBytes         = 4 << 10
	MaxFormFields         = 100
	MaxUserForms          = 100     // names of forms with entries, for each user
	MaxUserFormBytes      = 2 << 20 // of each user's form entries
	MaxAttributes         = 200
	MaxAttributeNameBytes = 64
	MaxRequestLinks       = 2000
	MaxListOffset         = 400
	MaxRequestLists       = 30
	MaxOwnLists           = 100
	MaxAudiences          = 500
	MaxCampaigns          = 500
	MaxVariants           = 10
	MaxCampaignCap        = 100
	MaxListLength         = 100
	MaxValue              = 1e15 // either way from 0, so that sums stay finite
	MaxQuantity           = 1e7  // likewise, and so that whole ones stay exact
	MaxPageBytes          = 10 << 20
)

// Past these limits, the least viewed pages and the oldest views are left out.
const (
	MaxModelPages   = 1_000_000
	MaxPersonEvents = 10_000
	MaxTrailSteps   = 1000
)

// CheckText refuses text that is longer than limit bytes, or that a database
// would not keep as it is. The message calls the text what.
func CheckText(what, text string, limit int) error {
	if len(text) > limit {
		return Errorf(ErrInvalid, "%s is %d bytes long; the limit is %d", what, len(text), limit)
	}
	if !utf8.ValidString(text) || strings.IndexByte(text, 0) >= 0 {
		return Errorf(ErrInvalid, "%s is not UTF-8 text", what)
	}
	return nil
}
