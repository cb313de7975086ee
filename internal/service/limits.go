package service

import (
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// A LimitError refuses a browser that is past its rate or the day's quota.
type LimitError struct {
	message string
	Wait    time.Duration
}

func (e *LimitError) Error() string { return e.message }

const (
	limitedClients = 100_000
	quotaShares    = 50
	leastShare     = 5000
)

// A spender is a signed-in user, or else the network of an anonymous browser.
type spender struct {
	user    string
	network netip.Prefix
}

// limits hold back browsers. Client addresses stay in this cache, and go nowhere else.
type limits struct {
	clients *otter.Cache[netip.Prefix, *rate.Limiter]

	mu     sync.Mutex
	day    site.Time
	events int
	spent  *otter.Cache[spender, int]
}

func newLimits() *limits {
	return &limits{
		clients: otter.Must(&otter.Options[netip.Prefix, *rate.Limiter]{MaximumSize: limitedClients}),
		spent:   otter.Must(&otter.Options[spender, int]{MaximumSize: limitedClients}),
	}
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
func (c *Caller) Admit(from Client) error {
	if c.Reader == engine.Owner {
		return nil
	}
	v := c.Site.view.Load()
	settings := &v.engine.Settings.Site
	if (c.User == "" || from.Origin != "") && from.Proxied != c.Site && !slices.Contains(settings.Origins, from.Origin) {
		return site.Errorf(site.ErrForbidden, "the origin %q is not among the site's origins in its settings", from.Origin)
	}
	address, _ := netip.ParseAddr(v.proxies.Client(from.Peer, from.ForwardedFor))
	network := netip.PrefixFrom(address, address.BitLen())
	if address.Is6() && !address.IsLoopback() {
		network, _ = address.Prefix(64) // one household has that many
	}
	if !c.Site.limits.allow(network, settings.PublicPerSecond) {
		return &LimitError{fmt.Sprintf("the limit is %d requests a second from one address", settings.PublicPerSecond), time.Second}
	}
	if c.spender = (spender{network: network}); c.User != "" {
		c.spender = spender{user: c.User}
	}
	return nil
}

// KnowsOrigin reports whether any site lists an origin. A preflight carries no key to say which.
func (s *Service) KnowsOrigin(origin string) bool {
	return slices.ContainsFunc(s.Sites(), func(loaded *Site) bool {
		return slices.Contains(loaded.Engine().Settings.Site.Origins, origin)
	})
}

func (l *limits) allow(network netip.Prefix, perSecond int) bool {
	limiter, ok := l.clients.GetIfPresent(network)
	if !ok || limiter.Limit() != rate.Limit(perSecond) {
		limiter = rate.NewLimiter(rate.Limit(perSecond), 2*perSecond)
		l.clients.Set(network, limiter)
	}
	return limiter.Allow()
}

// spend takes events from the day's quota. One address gets only a part of it,
// and a signed-in user has a quota of their own, so that nobody can use up everyone's.
func (l *limits) spend(who spender, events, perDay int, now site.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if day := now / site.Day; day != l.day {
		l.day, l.events = day, 0
		l.spent.InvalidateAll()
	}
	wait := time.Duration(site.Day-now%site.Day) * time.Millisecond
	if who.user == "" && l.events+events > perDay {
		return &LimitError{fmt.Sprintf("the limit is %d events a day from browsers", perDay), wait}
	}
	spent, _ := l.spent.GetIfPresent(who)
	// Behind a proxy that does not pass addresses on, everyone shares a private one.
	shared := who.network.Addr().IsLoopback() || who.network.Addr().IsPrivate()
	if share := max(perDay/quotaShares, min(perDay, leastShare)); !shared && spent+events > share {
		return &LimitError{fmt.Sprintf("the limit is %d events a day from one address or user", share), wait}
	}
	l.spent.Set(who, spent+events)
	if who.user == "" {
		l.events += events
	}
	return nil
}
