package accesslog

import (
	"bytes"
	"net/netip"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// cloudflareRanges are those published at https://www.cloudflare.com/ips/.
const cloudflareRanges = `
	173.245.48.0/20 103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 141.101.64.0/18 108.162.192.0/18 190.93.240.0/20
	188.114.96.0/20 197.234.240.0/22 198.41.128.0/17 162.158.0.0/15 104.16.0.0/13 104.24.0.0/14 172.64.0.0/13 131.0.72.0/22
	2400:cb00::/32 2606:4700::/32 2803:f800::/32 2405:b500::/32 2405:8100::/32 2a06:98c0::/29 2c0f:f248::/32`

// Proxies are the ranges whose forwarded-for lists the owner trusts, beside private ones.
type Proxies []netip.Prefix

// NewProxies reads addresses, ranges and the word "cloudflare".
func NewProxies(listed []string) (Proxies, error) {
	var ranges Proxies
	for _, entry := range listed {
		if strings.EqualFold(entry, "cloudflare") {
			entry = cloudflareRanges
		}
		for text := range strings.FieldsSeq(entry) {
			prefix, err := netip.ParsePrefix(text)
			if single, singleErr := netip.ParseAddr(text); singleErr == nil {
				prefix, err = single.Prefix(single.BitLen())
			}
			if err != nil {
				return nil, site.Errorf(site.ErrInvalid, `the trusted proxy %q is not an address, a range such as 192.0.2.0/24, or "cloudflare"`, text)
			}
			ranges = append(ranges, prefix)
		}
	}
	return ranges, nil
}

// A hop is one address on a request's way.
type hop struct {
	address string // without port or zone; a name where the server looked it up
	listed  bool
	trusted bool // its word on who came before it counts
	valid   bool // it is an IP address
}

// Client is the address, without a port, of whoever is behind peer.
func (p Proxies) Client(peer, forwardedFor string) string {
	return firstStranger([]byte(peer), []byte(forwardedFor), false, func(address []byte) hop { return p.judge(string(address)) }).address
}

func (p Proxies) judge(text string) hop {
	ip, err := netip.ParseAddr(strings.Trim(text, "[]"))
	if err != nil {
		// What is neither an address nor a full host name is this machine, a socket or a tunnel.
		return hop{address: strings.ToLower(text), trusted: !strings.Contains(text, ".") || strings.ContainsAny(text, " /")}
	}
	ip = ip.WithZone("").Unmap()
	listed := slices.ContainsFunc(p, func(r netip.Prefix) bool { return r.Contains(ip) })
	carrierNAT := ip.Is4() && ip.As4()[0] == 100 && ip.As4()[1]&0xc0 == 64 // 100.64.0.0/10, common inside clusters
	return hop{ip.String(), listed, listed || ip.IsPrivate() || ip.IsLoopback() || ip.IsLinkLocalUnicast() || carrierNAT, true}
}

// firstStranger reads from the right: the peer, then the forwarded-for list, up to the
// first address that is no proxy of ours. What stands left of that, anyone may have written.
func firstStranger(peer, forwarded []byte, peerHasPort bool, judge func([]byte) hop) (client hop) {
	first := true
	for _, list := range [...][]byte{peer, forwarded} {
		for len(list) > 0 {
			comma := bytes.LastIndexByte(list, ',')
			next := judge(withoutPort(bytes.TrimSpace(list[comma+1:]), first && peerHasPort))
			if !first && !next.valid {
				return client
			}
			if client, first, list = next, false, list[:max(comma, 0)]; !client.trusted {
				return client
			}
		}
	}
	return client
}

// withoutPort strips a port. After a bare IPv6 address, only the format or a fifth digit can tell that there is one.
func withoutPort(address []byte, certain bool) []byte {
	colon := bytes.LastIndexByte(address, ':')
	if colon <= 0 {
		return address
	}
	before, after := address[:colon], address[colon+1:]
	bareIPv6 := bytes.IndexByte(before, ':') >= 0 && !bytes.ContainsAny(before, "].")
	if certain || !bareIPv6 || len(after) == 5 && bytes.IndexByte(after, '%') < 0 {
		return before
	}
	return address
}
