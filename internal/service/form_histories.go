package service

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"example.com/usher/internal/cache"
	"example.com/usher/internal/model/forms"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

const (
	cachedFormBytes = 32 << 20
	// cachedFormTime outlasts the filling in of a form, and soon takes erased values out of memory.
	cachedFormTime = time.Minute
)

// formHistories spares reading a user's entries again at each word that they type. It checks every
// history against the store before use, so an entry or an erasure on any node counts in the next answer.
type formHistories struct {
	cache cache.Cache[formKey, formHistory]
	stop  func() bool // ends the cache's goroutine
}

type formKey struct {
	site, user, form string
	limit            int
}

type formHistory struct {
	forms.History
	version store.FormsVersion
}

func newFormHistories() formHistories {
	const overhead = 300
	histories := otter.Must(&otter.Options[formKey, formHistory]{
		MaximumWeight:    cachedFormBytes,
		Weigher:          func(k formKey, h formHistory) uint32 { return uint32(overhead + len(k.user) + len(k.form) + h.Bytes()) },
		ExpiryCalculator: otter.ExpiryWriting[formKey, formHistory](cachedFormTime),
	})
	return formHistories{histories, histories.StopAllGoroutines}
}

func (f formHistories) get(ctx context.Context, stored *store.Site, user, form string, settings site.FormSettings) (forms.History, error) {
	k := formKey{stored.Name(), user, form, settings.HistoryOf(form)}
	h, cached := f.cache.GetIfPresent(k)
	version, err := stored.Forms.Version(ctx, user, form, k.limit, h.version)
	if err != nil {
		return forms.History{}, err
	}
	if cached && version.Digest == h.version.Digest {
		if version != h.version {
			f.cache.Set(k, formHistory{h.History, version})
		}
		return h.History, nil
	}

	f.cache.Invalidate(k)
	entries, err := stored.Forms.Entries(ctx, user, form, k.limit)
	if err != nil {
		return forms.History{}, err
	}
	history := forms.NewHistory(entries, settings)
	// After a change during the read, the entries may not be those of the version.
	if after, err := stored.Forms.Version(ctx, user, form, k.limit, version); err == nil && after == version {
		f.cache.Set(k, formHistory{history, version})
	}
	return history, nil
}
