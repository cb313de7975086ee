package model

import (
	"cmp"
	"context"

	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/model/basket"
	"example.com/usher/internal/model/forms"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// An Update makes a stored model's counts and reports current, and keeps what was fitted: its
// content, its rankers and its segments. Pages and users stay as they were, since a replica
// takes in the later ones. The content is the bulk of a model, so it is left in the store if possible.
type Update struct {
	*Model // has no Live.Content
	// Kept is how many of the stored model's first bytes stay as they are.
	Kept int
	load func() ([]byte, error)
}

// BeginUpdate takes a function that returns the same encoded model each time.
func BeginUpdate(load func() ([]byte, error)) (*Update, error) {
	data, err := load()
	if err != nil {
		return nil, err
	}
	_, rest, err := sections(data)
	if err != nil {
		return nil, err
	}
	m, err := decodeSection(rest, decodeUncounted)
	return &Update{m, len(data) - len(rest), load}, err
}

// Changes are what has happened since the totals were counted.
type Changes struct {
	Settings site.Settings // with the model's recipe
	Pages    []site.Page   // that are new or have changed since the model was fitted
	// History calls session.Update.
	History func(ctx context.Context, count func(*session.Person, int)) (*session.History, error)
	// ScanForms is as in Input, or nil if no form entry has changed.
	ScanForms func(each func([]site.Event) error) error
	Keep      Keeper
}

// Apply changes the model and its totals.
func (u *Update) Apply(ctx context.Context, totals *Totals, in Changes) error {
	texts := &lazyContent{load: u.load}
	place := totals.Segments.Counter(segments.Topics{OfQuery: texts.ofQuery})
	h, err := in.History(ctx, func(p *session.Person, sign int) {
		totals.add(p, sign)
		place(p, sign)
	})
	if err = cmp.Or(err, texts.err); err != nil {
		return err
	}
	pages, people := u.Live.Catalogue, u.Live.Counts.People
	pages.Extend(h.Pages, h.Viewers)
	u.Live = newLive(pages, nil, h)
	u.Live.Counts.People = people

	parts, ctx := parallel.NewGroup(ctx, parallel.Unlimited)
	parts.Go(func() error {
		data := features.Data{Counts: u.Live.Counts, Baskets: u.Live.Baskets}
		basket.Count(h, data)
		return u.Navigation.Count(ctx, h, data)
	})
	parts.Go(func() (err error) {
		if err := in.Keep.progress(ctx, h, totals); err != nil {
			return err
		}
		texts.later = in.Pages // only now, since people must be placed as the training placed them
		totals.Segments.Report(u.Segments)
		if u.report(totals, h, texts.finds); texts.err == nil && in.ScanForms != nil {
			u.Forms, err = forms.Train(ctx, in.ScanForms, in.Settings.Forms)
		}
		return cmp.Or(texts.err, err)
	})
	return parts.Wait()
}

// Encode returns what follows the bytes that are kept.
func (u *Update) Encode() ([]byte, error) { return appendSection(nil, u.encodeRest) }

// lazyContent decodes a model's content once it is asked about a search.
type lazyContent struct {
	load  func() ([]byte, error)
	later []site.Page // to be put before the next answer
	live  *Live
	err   error // after which its answers mean nothing
}

func (c *lazyContent) ready() bool {
	if c.live == nil && c.err == nil {
		var data []byte
		var m *Model
		if data, c.err = c.load(); c.err == nil {
			m, c.err = decode(data, decodeUncounted)
		}
		if c.err == nil {
			c.live = m.Live
		}
	}
	if c.err == nil {
		c.live.Put(c.later)
		c.later = nil
	}
	return c.err == nil
}

func (c *lazyContent) finds(words string) bool { return c.ready() && c.live.Content.Texts.Finds(words) }

func (c *lazyContent) ofQuery(words string) []int {
	if !c.ready() {
		return nil
	}
	return c.live.Content.Categories.OfQuery(words)
}
