package service

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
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

const limitedClients = 100_000

// limits hold back browsers. Client addresses stay in these caches, and go nowhere else.
type limits struct {
	clients *otter.Cache[netip.Prefix, *rate.Limiter]
	cap     frequencyCap
	warning rate.Sometimes
}

func newLimits() *limits {
	return &limits{
		clients: otter.Must(&otter.Options[netip.Prefix, *rate.Limiter]{MaximumSize: limitedClients}),
		cap:     frequencyCap{senders: otter.Must(&otter.Options[sender, *tally]{MaximumSize: limitedClients})},
		warning: rate.Sometimes{Interval: time.Hour},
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
	if c.Access == engine.Owner {
		return nil
	}
	v := c.Site.view.Load()
	settings := &v.engine.Settings.Site
	if (c.User == "" || from.Origin != "") && from.Proxied != c.Site && !slices.Contains(settings.Origins, from.Origin) {
		return site.Errorf(site.ErrForbidden, "the origin %q is not among the site's origins in its settings", from.Origin)
	}
	address, _ := netip.ParseAddr(v.proxies.Client(from.Peer, from.ForwardedFor))
	network := networkOf(address)
	if !c.Site.limits.allow(network, settings.PublicPerSecond) {
		return &LimitError{fmt.Sprintf("the limit is %d requests a second from one network", settings.PublicPerSecond), time.Second}
	}
	if c.sender = (sender{network: network}); c.User != "" {
		c.sender = sender{user: c.User}
	} else if from.ForwardedFor == "" && c.sender.mayBeEveryone() && !isLoopback(from.Origin) {
		c.Site.limits.warning.Do(func() {
			c.Site.service.log.Warn("browsers' requests come from a private address with no X-Forwarded-For header. If that is your proxy, "+
				"all visitors count as one network, and Usher learns from only a few of them a day. Have the proxy send the header", "site", c.Site.Name())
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

// isLoopback reports whether an origin is on the developer's own machine.
func isLoopback(origin string) bool {
	host, _ := site.SplitHost(origin)
	host = site.BareHost(host)
	address, _ := netip.ParseAddr(strings.Trim(host, "[]"))
	return host == "localhost" || address.IsLoopback()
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
