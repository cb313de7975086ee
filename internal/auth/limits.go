package auth

import (
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"example.com/usher/internal/cache"
	"example.com/usher/internal/replica"
	"example.com/usher/internal/site"
)

// A LimitError refuses a browser that is past its rate or the day's quota.
type LimitError struct {
	Message string
	Wait    time.Duration
}

func (e *LimitError) Error() string { return e.Message }

// MaxSenders bounds the caches of networks and users.
const MaxSenders = 100_000

// stepsPerRequest of a new filter count as one more request, so that a network cannot keep a core busy with filters.
const stepsPerRequest = 50_000

// A Sender is a signed-in user, or else the network of an anonymous browser.
type Sender struct {
	User    string
	Network netip.Prefix
}

// MayBeEveryone is true of a proxy that does not pass its clients' addresses on.
func (s Sender) MayBeEveryone() bool {
	return s.User == "" && (s.Network.Addr().IsLoopback() || s.Network.Addr().IsPrivate())
}

// A Client is where a request comes from.
type Client struct {
	Origin       string // of the page, if a browser says so
	Proxied      string // the site whose pages this process serves at Origin, if any
	Peer         string // the connection's other end
	ForwardedFor string
}

// A Limiter holds back one site's browsers. Client addresses stay in its cache.
type Limiter struct {
	replica *replica.Replica
	log     *slog.Logger
	clients cache.Cache[netip.Prefix, *rate.Limiter]
	warning rate.Sometimes
}

// NewLimiter returns a limiter that goes by the replica's settings.
func NewLimiter(r *replica.Replica, log *slog.Logger) *Limiter {
	return &Limiter{r, log, otter.Must(&otter.Options[netip.Prefix, *rate.Limiter]{MaximumSize: MaxSenders}), rate.Sometimes{Interval: time.Hour}}
}

// Admit refuses a browser on a page of another site, or one that asks too often.
// A token without an origin is an app's.
func (l *Limiter) Admit(g *Grant, from Client) error {
	current := l.replica.Current()
	settings := &current.Engine.Settings.Site
	if (g.User == "" || from.Origin != "") && from.Proxied != g.SiteName && !slices.Contains(settings.Origins, from.Origin) {
		return site.Errorf(site.ErrForbidden, "the origin %q is not among the site's origins in its settings", from.Origin)
	}
	address, _ := netip.ParseAddr(current.Proxies.Client(from.Peer, from.ForwardedFor))
	network := networkOf(address)
	limiter := l.of(network, settings.PublicPerSecond)
	if !limiter.Allow() {
		return &LimitError{fmt.Sprintf("the limit is %d requests a second from one network", settings.PublicPerSecond), time.Second}
	}
	g.Charge = func(steps int) {
		for requests := steps / stepsPerRequest; requests > 0; requests -= limiter.Burst() {
			limiter.ReserveN(time.Now(), min(requests, limiter.Burst()))
		}
	}
	if g.Origin, g.Sender = from.Origin, (Sender{Network: network}); g.User != "" {
		g.Sender = Sender{User: g.User}
	} else if from.ForwardedFor == "" && g.Sender.MayBeEveryone() && !site.IsLoopback(site.HostOf(from.Origin)) {
		l.warning.Do(func() {
			l.log.Warn("browsers' requests come from a private address with no X-Forwarded-For header. If that is your proxy, "+
				"all visitors count as one network, and Usher learns from only a few of them a day. Have the proxy send the header", "site", g.SiteName)
		})
	}
	return nil
}

// networkOf is the range of addresses that one household or office can use at will.
func networkOf(address netip.Addr) netip.Prefix {
	bits := address.BitLen()
	if address.Is6() && !address.IsLoopback() && !address.IsPrivate() {
		bits = 48
	}
	network, _ := address.Prefix(bits)
	return network
}

func (l *Limiter) of(network netip.Prefix, perSecond int) *rate.Limiter {
	limiter, ok := l.clients.GetIfPresent(network)
	if !ok || limiter.Limit() != rate.Limit(perSecond) {
		limiter = rate.NewLimiter(rate.Limit(perSecond), 2*perSecond)
		l.clients.Set(network, limiter)
	}
	return limiter
}
