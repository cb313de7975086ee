package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sort"
	"sync"

	"github.com/maypok86/otter/v2"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

const (
	cachedViews   = 1_000_000 // about 100 MB when full
	cachedUsers   = 50_000
	trailOverhead = 4 // an empty trail takes the room of this many views
)

// profiles caches the trails and registrations of the people lately asked about.
type profiles struct {
	store *store.Site
	users *otter.Cache[string, site.User]

	mu     sync.Mutex // guards what is in the trails
	trails *otter.Cache[site.Person, *trail]
}

// A trail enters the cache before it is read from the store, so that it can
// collect the events that are observed meanwhile.
type trail struct {
	ready  chan struct{}
	err    error
	loaded bool
	missed []site.Event // observed before it was loaded

	views    []engine.View // only appended to, or replaced: readers keep the slice
	upTo     site.Position
	linked   bool     // a visitor who is a known user has no history of their own
	visitors []string // that have named this user
}

func newProfiles(stored *store.Site) *profiles {
	return &profiles{
		store: stored,
		users: otter.Must(&otter.Options[string, site.User]{MaximumSize: cachedUsers}),
		trails: otter.Must(&otter.Options[site.Person, *trail]{
			MaximumWeight: cachedViews,
			Weigher:       func(_ site.Person, t *trail) uint32 { return uint32(trailOverhead + cap(t.views)) },
		}),
	}
}

// of returns a person's profile. With cachedOnly it leaves the store alone, and may return less.
func (p *profiles) of(ctx context.Context, person site.Person, cachedOnly bool) (profile engine.Profile, err error) {
	if person.Nobody() {
		return profile, nil
	}
	if person.User != "" {
		if cachedOnly {
			profile.User, _ = p.users.GetIfPresent(person.User)
		} else {
			profile.User, err = p.users.Get(ctx, person.User, otter.LoaderFunc[string, site.User](p.readUser))
		}
		profile.User.ID = person.User
	}
	views, viewsErr := p.views(ctx, person.Owner(), cachedOnly)
	profile.Views = views
	return profile, cmp.Or(err, viewsErr)
}

// readUser gives someone who never registered an empty registration, so that this is cached too.
func (p *profiles) readUser(ctx context.Context, id string) (site.User, error) {
	user, err := p.store.User(ctx, id)
	if errors.Is(err, site.ErrNotFound) {
		return site.User{}, nil
	}
	return user, err
}

func (p *profiles) views(ctx context.Context, owner site.Person, cachedOnly bool) ([]engine.View, error) {
	p.mu.Lock()
	t, cached := p.trails.GetIfPresent(owner)
	if cached && t.loaded {
		defer p.mu.Unlock()
		return t.latest(), nil
	}
	if !cached && !cachedOnly {
		t = &trail{ready: make(chan struct{})}
		p.trails.Set(owner, t)
	}
	p.mu.Unlock()
	if cachedOnly {
		return nil, nil
	}
	if !cached {
		p.load(ctx, owner, t)
	}
	select {
	case <-t.ready:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return t.latest(), t.err
}

func (p *profiles) load(ctx context.Context, owner site.Person, t *trail) {
	defer close(t.ready)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), profileWait) // others may be waiting too
	defer cancel()
	stored, err := p.store.Person(ctx, owner)

	p.mu.Lock()
	defer p.mu.Unlock()
	if t.err = err; err != nil {
		p.trails.Invalidate(owner)
		return
	}
	t.loaded, t.linked = true, stored.Linked
	for i := range stored.Events {
		t.add(&stored.Events[i])
	}
	t.upTo = stored.UpTo
	if p.cached(owner) == t {
		p.trails.Set(owner, t) // to weigh it
	}
	for i := range t.missed {
		p.apply(owner, t, &t.missed[i])
	}
	t.missed = nil
}

func (p *profiles) cached(owner site.Person) *trail {
	entry, _ := p.trails.GetEntryQuietly(owner)
	return entry.Value
}

// observe adds events, in commit order, to the trails that are cached.
func (p *profiles) observe(events []site.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range events {
		e := &events[i]
		if e.Links() {
			visitor := site.Person{Visitor: e.Visitor}
			if t := p.cached(visitor); t != nil && !t.linked {
				p.trails.Invalidate(visitor)
			}
		}
		if t := p.cached(e.Owner()); t != nil {
			p.apply(e.Owner(), t, e)
		}
	}
}

func (p *profiles) apply(owner site.Person, t *trail, e *site.Event) {
	switch {
	case !t.loaded:
		t.missed = append(t.missed, *e)
	case e.Position <= t.upTo:
	case e.Links() && !slices.Contains(t.visitors, e.Visitor):
		// This may have credited the visitor's earlier views to the user. The store knows.
		t.add(e)
		p.trails.Invalidate(owner)
	default:
		room := cap(t.views)
		t.add(e)
		t.upTo = e.Position
		if cap(t.views) != room && p.cached(owner) == t {
			p.trails.Set(owner, t) // to weigh it again
		}
	}
}

func (t *trail) add(e *site.Event) {
	if e.Links() && !slices.Contains(t.visitors, e.Visitor) {
		t.visitors = append(t.visitors, e.Visitor)
	}
	if e.Type != site.View || t.linked {
		return
	}
	view := engine.View{Time: e.Time, Page: e.Page, Referrer: e.Referrer}
	views := t.latest()
	if len(views) == 0 || views[len(views)-1].Time <= e.Time {
		t.views = append(views, view)
		return
	}
	at := sort.Search(len(views), func(i int) bool { return views[i].Time > e.Time })
	t.views = slices.Concat(views[:at], []engine.View{view}, views[at:])
}

func (t *trail) latest() []engine.View { return t.views[max(0, len(t.views)-site.MaxTrailSteps):] }

func (p *profiles) forgetUser(id string) { p.users.Invalidate(id) }

func (p *profiles) forgetAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trails.InvalidateAll()
	p.users.InvalidateAll()
}
