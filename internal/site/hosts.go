package site

import (
	"maps"
	"net/netip"
	"slices"
	"strings"
)

// origins are where a site is served. The pages of its main origin, and of any
// that mirrors it, are addressed by path. Those of a separate origin keep their URL.
type origins struct {
	all      []string
	hosts    []string          // of all, as BareHost writes them
	mirrors  []string          // hosts
	separate map[string]string // origins, by host
}

func newOrigins(s *SiteSettings) origins {
	o := origins{all: s.Origins, separate: map[string]string{}}
	for _, origin := range s.Origins {
		o.hosts = append(o.hosts, HostOf(origin))
	}
	for _, origin := range s.Mirrors {
		o.mirrors = append(o.mirrors, HostOf(origin))
	}
	for _, origin := range s.SeparateOrigins {
		if host := HostOf(origin); slices.Contains(o.hosts, host) && !slices.Contains(o.mirrors, host) && o.separate[host] == "" {
			o.separate[host] = origin
		}
	}
	return o
}

// HostOf is a URL's host as BareHost writes it. A path has none.
func HostOf(url string) string {
	host, _ := SplitHost(url)
	return BareHost(host)
}

// Hosts lists the site's own hosts as BareHost writes them; none until the owner names an origin.
func (r *AddressRules) Hosts() []string { return r.hosts }

// MainOrigin is where the pages that are addressed by path are served, or "" if
// the site has no origin. It is the first that is neither separate nor a mirror,
// and is on this machine only if all are.
func (r *AddressRules) MainOrigin() (main string) {
	for i, host := range r.hosts {
		if r.separate[host] != "" || slices.Contains(r.mirrors, host) {
			continue
		}
		if !IsLoopback(host) {
			return r.all[i]
		} else if main == "" {
			main = r.all[i]
		}
	}
	return main
}

// ForPages returns the rules for importing pages, with these origins among the
// site's. Until it has pages, a further origin is taken for a mirror; pages that
// are imported from it make it separate. A preview on this machine stays a mirror.
func (r *AddressRules) ForPages(added ...string) *AddressRules {
	next := *r
	next.all, next.hosts, next.separate = slices.Concat(r.all, added), slices.Clone(r.hosts), maps.Clone(r.separate)
	for _, origin := range added {
		next.hosts = append(next.hosts, HostOf(origin))
	}
	main := HostOf(next.MainOrigin())
	for i, host := range next.hosts {
		isMirror := host == main || slices.Contains(r.mirrors, host) || IsLoopback(host) && !IsLoopback(main)
		if !isMirror && next.separate[host] == "" {
			next.separate[host] = next.all[i]
		}
	}
	return &next
}

// OnHost is the address of the page that has a canonical path on a host, as BareHost writes it.
func (r *AddressRules) OnHost(host, path string) string {
	if len(r.separate) == 0 || path == "" {
		return path
	}
	return r.separate[host] + path
}

// Link leads to an address from any of the site's origins.
func (r *AddressRules) Link(address string) string {
	if len(r.separate) == 0 || !strings.HasPrefix(address, "/") {
		return address
	}
	return r.MainOrigin() + address
}

// Owns reports whether a canonical address is this site's, and not another's that a feed named.
func (r *AddressRules) Owns(address string) bool {
	return strings.HasPrefix(address, "/") || r.separate[HostOf(address)] != ""
}

// SplitHost cuts an http or https URL after its host. Anything else has no host.
func SplitHost(raw string) (host, rest string) {
	for _, scheme := range [...]string{"https://", "http://"} {
		if len(raw) > len(scheme) && strings.EqualFold(raw[:len(scheme)], scheme) {
			host = raw[len(scheme):]
			if end := strings.IndexAny(host, "/?#"); end >= 0 {
				host, rest = host[:end], host[end:]
			}
			return host[strings.LastIndexByte(host, '@')+1:], rest
		}
	}
	return "", raw
}

// PathOf is an address or URL from its path on.
func PathOf(address string) string {
	_, path := SplitHost(address)
	return path
}

// BareHost drops what does not tell one site from another: case, port and "www.".
func BareHost(host string) string {
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		host = host[:colon]
	}
	return strings.TrimPrefix(strings.TrimSuffix(strings.ToLower(host), "."), "www.")
}

// IsLoopback reports whether a host, as BareHost writes it, is this machine.
func IsLoopback(host string) bool {
	ip, _ := netip.ParseAddr(strings.Trim(host, "[]"))
	return ip.IsLoopback() || host == "localhost"
}
