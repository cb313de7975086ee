package service

import (
	"errors"
	"net/netip"
	"slices"
	"sync"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// ErrLimited is the kind of error for a browser that is past its rate or the day's quota.
var ErrLimited = errors.New("too many requests")

const limitedClients = 100_000

// limits hold back browsers. Client addresses stay in this cache, and go nowhere else.
type limits struct {
	clients *otter.Cache[netip.Prefix, *rate.Limiter]

	mu     sync.Mutex
	day    site.Time
	events int
}

func newLimits() *limits {
	return &limits{clients: otter.Must(&otter.Options[netip.Prefix, *rate.Limiter]{MaximumSize: limitedClients})}
}

// A Client is where a request comes from.
type Client struct {
	Origin       string // of the page, if a browser says so
	Proxied      *Site  // whose pages this process serves at Origin, if any
	Peer         string // the connection's other end
	ForwardedFor string
}

// Admit refuses a browser on a page of another site, or one that asks too often.
// A token without an origin is an app's.
func (c Caller) Admit(from Client) error {
	if c.Reader == engine.Owner {
		return nil
	}
	v := c.Site.view.Load()
	settings := &v.engine.Settings.Site
	if (c.User == "" || from.Origin != "") && from.Proxied != c.Site && !slices.Contains(settings.Origins, from.Origin) {
		return site.Errorf(site.ErrForbidden, "the origin %q is not among the site's origins in its settings", from.Origin)
	}
	if !c.Site.limits.allow(v.proxies.Client(from.Peer, from.ForwardedFor), settings.PublicPerSecond) {
		return site.Errorf(ErrLimited, "the limit is %d requests a second from one address", settings.PublicPerSecond)
	}
	return nil
}

// KnowsOrigin reports whether any site lists an origin. A preflight carries no key to say which.
func (s *Service) KnowsOrigin(origin string) bool {
	return slices.ContainsFunc(s.Sites(), func(loaded *Site) bool {
		return slices.Contains(loaded.Engine().Settings.Site.Origins, origin)
	})
}

func (l *limits) allow(client string, perSecond int) bool {
	address, _ := netip.ParseAddr(client)
	// One household has a whole /64 of IPv6.
	network, _ := address.Unmap().Prefix(min(64, address.Unmap().BitLen()))
	limiter, ok := l.clients.GetIfPresent(network)
	if !ok || limiter.Limit() != rate.Limit(perSecond) {
		limiter = rate.NewLimiter(rate.Limit(perSecond), 2*perSecond)
		l.clients.Set(network, limiter)
	}
	return limiter.Allow()
}

// spend takes events from the day's quota.
func (l *limits) spend(events, perDay int, now site.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if day := now / site.Day; day != l.day {
		l.day, l.events = day, 0
	}
	if l.events+events > perDay {
		return site.Errorf(ErrLimited, "the limit is %d events a day from browsers", perDay)
	}
	l.events += events
	return nil
}
