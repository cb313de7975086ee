package accesslog

import (
	"maps"
	"slices"

	"example.com/usher/internal/site"
)

// A crowd is a log's first visitors, counted to see whether their addresses are their own.
type crowd struct {
	visitors map[visitor]bool
	cleared  int // how many there were at the last check that passed
}

const (
	crowdSample    = 5000
	manyBrowsers   = 10
	sharedBrowsers = 4  // more than a household has at one address
	fewProxies     = 20 // as many nodes as a large load balancer has
)

func (c *crowd) add(v *visitor) {
	if c.visitors == nil {
		c.visitors = map[visitor]bool{}
	}
	if len(c.visitors) < crowdSample {
		c.visitors[*v] = true
	}
}

// check refuses a log in which nine visitors in ten come from listed proxies or
// from a few addresses that many browsers share. A private address alone
// proves nothing: on an intranet everyone has one.
func (c *crowd) check(name string) error {
	if len(c.visitors) == c.cleared {
		return nil
	}
	agents, agentsAt, behindProxies := map[uint64]bool{}, map[uint64]int{}, 0
	for v := range c.visitors {
		agents[v.agent] = true
		if v.listedProxy {
			behindProxies++
		} else {
			agentsAt[v.address]++
		}
	}
	counts := slices.Sorted(maps.Values(agentsAt))
	for _, n := range counts[max(len(counts)-fewProxies, 0):] {
		if n >= sharedBrowsers {
			behindProxies += n
		}
	}
	if len(agents) < manyBrowsers || behindProxies*10 < len(c.visitors)*9 {
		c.cleared = len(c.visitors)
		return nil
	}
	return site.Errorf(site.ErrInvalid, "%s shows %d different browsers that nearly all come from a few proxy or CDN addresses, "+
		"so its visitors cannot be told apart, now or later. Log the real address (nginx: set_real_ip_from with real_ip_header X-Forwarded-For; "+
		"Apache: RemoteIPHeader X-Forwarded-For, with %%a in LogFormat; Caddy: trusted_proxies), or add X-Forwarded-For as the last field "+
		"and list a public proxy in the setting logs.trusted_proxies. To take the log as it is, add --insist", name, len(agents))
}
