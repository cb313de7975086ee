package replica

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"example.com/usher/internal/cache"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

const (
	cachedTrailBytes = 128 << 20
	cachedUsers      = 50_000
)

// profiles caches the trails and registrations of the people lately asked about.
type profiles struct {
	store *store.Site
	users atomic.Pointer[userCache]

	mu       sync.Mutex // guards what is in the trails, and credited
	trails   cache.Cache[site.Person, *trail]
	credited map[string]*trail // users' cached trails, by the visitors linked to them
}

type userCache struct{ cache.Cache[string, site.User] }

// A trail enters the cache before it is read from the store, so that it can
// collect the events that are observed meanwhile.
type trail struct {
	ready  chan struct{}
	err    error
	loaded bool
	missed []site.Event // observed before it was loaded
	history
}

func newProfiles(stored *store.Site) *profiles {
	p := &profiles{store: stored, credited: map[string]*trail{}}
	p.trails = otter.Must(&otter.Options[site.Person, *trail]{
		MaximumWeight: cachedTrailBytes,
		Weigher:       func(_ site.Person, t *trail) uint32 { return t.weigh() },
		OnDeletion:    p.uncredit, // on a goroutine of its own
	})
	p.forgetUsers()
	return p
}

func (p *profiles) uncredit(gone otter.DeletionEvent[site.Person, *trail]) {
	if gone.Cause == otter.CauseReplacement {
		return // it was only weighed again
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for visitor := range gone.Value.links {
		if p.credited[visitor] == gone.Value {
			delete(p.credited, visitor)
		}
	}
}

// Profile returns a person's profile. With cachedOnly it leaves the store alone, and may return less.
func (r *Replica) Profile(ctx context.Context, person site.Person, cachedOnly bool) (profile engine.Profile, err error) {
	p := r.profiles
	if person.Nobody() {
		return profile, nil
	}
	if person.User != "" {
		if cachedOnly {
			profile.User, _ = p.users.Load().GetIfPresent(person.User)
		} else {
			profile.User, err = r.User(ctx, person.User)
		}
		profile.User.ID = person.User
	}
	past, pastErr := p.history(ctx, person.Owner(), cachedOnly)
	past.User = profile.User
	return past, cmp.Or(err, pastErr)
}

// History is a user's profile without their registration.
func (r *Replica) History(ctx context.Context, user string) (engine.Profile, error) {
	return r.profiles.history(ctx, site.Person{User: user}, false)
}

// User returns a user's registration, which is empty if they have none.
func (r *Replica) User(ctx context.Context, id string) (site.User, error) {
	user, err := r.profiles.users.Load().Get(ctx, id, otter.LoaderFunc[string, site.User](r.profiles.readUser))
	user.ID = id
	return user, err
}

// ForgetUser has a registration read again, so that a change to it counts for the next answer.
func (r *Replica) ForgetUser(id string) { r.profiles.users.Load().Invalidate(id) }

// ReadProfile is Profile for one who goes through many people, and would push those who are here out of the cache.
func (r *Replica) ReadProfile(ctx context.Context, person site.Person) (engine.Profile, error) {
	stored, err := r.store.Events.OfPerson(ctx, person)
	h := newHistory(stored)
	profile := h.profile()
	if err == nil && person.User != "" {
		profile.User, err = r.profiles.readUser(ctx, person.User)
		profile.User.ID = person.User
	}
	return profile, err
}

// readUser gives someone who never registered an empty registration, so that this is cached too.
func (p *profiles) readUser(ctx context.Context, id string) (site.User, error) {
	ctx, cancel := forAllWaiting(ctx)
	defer cancel()
	user, err := p.store.People.User(ctx, id)
	if errors.Is(err, site.ErrNotFound) {
		return site.User{}, nil
	}
	return user, err
}

func (p *profiles) history(ctx context.Context, owner site.Person, cachedOnly bool) (engine.Profile, error) {
	p.mu.Lock()
	t, cached := p.trails.GetIfPresent(owner)
	if cached && t.loaded {
		defer p.mu.Unlock()
		return t.profile(), nil
	}
	if !cached && !cachedOnly {
		t = &trail{ready: make(chan struct{})}
		p.trails.Set(owner, t)
	}
	p.mu.Unlock()
	if cachedOnly {
		return engine.Profile{}, nil
	}
	if !cached {
		p.load(ctx, owner, t)
	}
	select {
	case <-t.ready:
	case <-ctx.Done():
		return engine.Profile{}, ctx.Err()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return t.profile(), t.err
}

func (p *profiles) load(ctx context.Context, owner site.Person, t *trail) {
	defer close(t.ready)
	ctx, cancel := forAllWaiting(ctx)
	defer cancel()
	stored, err := p.store.Events.OfPerson(ctx, owner)
	read := newHistory(stored) // before the lock, which everyone's answers need

	p.mu.Lock()
	defer p.mu.Unlock()
	if t.err = err; err != nil {
		p.trails.Invalidate(owner)
		return
	}
	t.loaded, t.history = true, read
	if p.cached(owner) == t {
		for visitor := range t.links {
			p.credited[visitor] = t
		}
		p.trails.Set(owner, t) // to weigh it
	}
	for i := range t.missed {
		p.apply(owner, t, &t.missed[i])
	}
	t.missed = nil
}

// forAllWaiting bounds a read that goes on if its caller leaves, since others may be waiting for it.
func forAllWaiting(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), profileWait)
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
		// An anonymous view may arrive after the sign-in that it came before.
		if t := p.credited[e.Visitor]; t != nil && e.User == "" {
			if owner := t.links.Owner(e); owner.User != "" {
				p.apply(owner, t, e)
			}
		}
	}
}

func (p *profiles) apply(owner site.Person, t *trail, e *site.Event) {
	switch {
	case !t.loaded:
		t.missed = append(t.missed, *e)
	case e.Position <= t.upTo:
	case e.Links() && !t.visitors[e.Visitor]:
		// This may have credited the visitor's earlier views to the user. The store knows.
		t.add(e)
		p.trails.Invalidate(owner)
	default:
		t.add(e)
		t.upTo = e.Position
		if t.outgrewWeight() && p.cached(owner) == t {
			p.trails.Set(owner, t) // to weigh it again
		}
	}
}

// forgetUsers makes a new cache: emptying the old would let a read that is under way put an erased user back.
func (p *profiles) forgetUsers() {
	p.users.Store(&userCache{otter.Must(&otter.Options[string, site.User]{MaximumSize: cachedUsers})})
}

func (p *profiles) forgetAll() {
	p.forgetUsers()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trails.InvalidateAll()
}

// profileWait is how long an answer waits for a person's history before it does without.
const profileWait = 2 * time.Second
