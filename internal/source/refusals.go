package source

import (
	"errors"

	"example.com/usher/internal/site"
)

// ErrOtherKind marks the refusal of a file that is not of the kind asked for, rather than a faulty one.
var ErrOtherKind = errors.New("another kind of file")

// OtherKind returns err, marked with ErrOtherKind.
func OtherKind(err error) error { return otherKind{err} }

type otherKind struct{ error }

func (e otherKind) Unwrap() []error { return []error{e.error, ErrOtherKind} }

// UnpackedLimit is the most that an archive, a workbook or a Parquet file of the given size
// may unpack to, with the error for one that has more. Real data shrinks to a thirtieth at best.
func UnpackedLimit(packed int64) (limit int64, exceeded error) {
	const always, ratio = 256 << 20, 200
	limit = max(always, ratio*packed)
	return limit, site.Errorf(site.ErrInvalid, "it unpacks to more than the limit of %d MiB, which is 256 MiB or 200 times its size", limit>>20)
}
