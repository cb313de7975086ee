package accesslog

import (
	"slices"

	"example.com/usher/internal/site"
)

// A crowd is a log's first visitors, counted to see whether their addresses are their own.
type crowd struct {
	visitors  map[visitor]bool
	agents    map[uint64]bool
	agentsAt  map[uint64]int  // by address, but for listed proxies
	shared    map[uint64]bool // the addresses that have many, and whether each is private
	viaListed int
	cleared   int // how many visitors there were at the last check that passed
}

const (
	crowdSample    = 25_000 // more than fewProxies addresses can fill
	addressSample  = 500
	manyBrowsers   = 10
	sharedBrowsers = 4    // more than a household has at one address
	mostBrowsers   = 1000 // that are counted at one public address, so that it cannot fill the sample
	fewProxies     = 20   // as many nodes as a large load balancer has
	manyAddresses  = 100
)

func (c *crowd) add(v *visitor) {
	if len(c.visitors) == crowdSample || len(c.agentsAt) == addressSample {
		return
	}
	if c.visitors == nil {
		*c = crowd{visitors: map[visitor]bool{}, agents: map[uint64]bool{}, agentsAt: map[uint64]int{}, shared: map[uint64]bool{}}
	}
	if c.visitors[*v] || !v.private && c.agentsAt[v.address] == mostBrowsers {
		return
	}
	c.visitors[*v], c.agents[v.agent] = true, true
	if v.listedProxy {
		c.viaListed++
	} else if c.agentsAt[v.address]++; c.agentsAt[v.address] == sharedBrowsers {
		c.shared[v.address] = v.private
	}
}

// check refuses a log in which nine visitors in ten come from listed proxies or
// from a few addresses that many browsers share. A private address alone
// proves nothing: on an intranet everyone has one. Nor does a shared public one
// in a log with many ordinary addresses: it is a client that keeps changing its agent.
func (c *crowd) check(name string) error {
	if len(c.visitors) == c.cleared {
		return nil
	}
	seesClients := len(c.agentsAt)-len(c.shared) >= manyAddresses
	var counts []int
	for address, private := range c.shared {
		if private || !seesClients {
			counts = append(counts, c.agentsAt[address])
		}
	}
	slices.Sort(counts)
	behindProxies := c.viaListed
	for _, n := range counts[max(len(counts)-fewProxies, 0):] {
		behindProxies += n
	}
	if len(c.agents) < manyBrowsers || behindProxies*10 < len(c.visitors)*9 {
		c.cleared = len(c.visitors)
		return nil
	}
	return site.Errorf(site.ErrInvalid, "%s shows %d different browsers that nearly all come from a few proxy or CDN addresses, "+
		"so its visitors cannot be told apart, now or later. Log the real address (nginx: set_real_ip_from with real_ip_header X-Forwarded-For; "+
		"Apache: RemoteIPHeader X-Forwarded-For, with %%a in LogFormat; Caddy: trusted_proxies), or add X-Forwarded-For as the last field "+
		"and list a public proxy in the setting logs.trusted_proxies. To take the log as it is, add --insist", name, len(c.agents))
}
