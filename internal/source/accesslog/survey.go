package accesslog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
)

// A survey settles what no single line can tell: which virtual host is the
// site, which hosts in referrers are its own, and whether the log sees visitors.
type survey struct {
	name     string
	wanted   []string // by --host, or else the site's origins
	explicit bool     // by --host
	origins  []string
	insist   bool

	lines    int
	sawAgent bool
	views    tally // by named host
	strays   tally // views, by address or catch-all
	allViews int
	votes    tally
	crowd    crowd

	taken     []string
	admitted  []string
	sawTaken  bool
	ownByVote []string
}

// A tally counts hosts. Scanners make up any number, so only the first are counted.
type tally map[string]int

func (t tally) add(host string, n int) {
	const most = 2000
	if _, ok := t[host]; ok || len(t) < most {
		t[host] += n
	}
}

// atLeast lists the hosts with that count or more, largest first.
func (t tally) atLeast(least int) (hosts []string) {
	for host, n := range t {
		if n >= least {
			hosts = append(hosts, host)
		}
	}
	slices.SortFunc(hosts, func(a, b string) int { return cmp.Or(t[b]-t[a], strings.Compare(a, b)) })
	return hosts
}

// list names the first few hosts for a message, with their counts if t is not nil.
func (t tally) list(hosts []string) string {
	var parts []string
	for _, host := range hosts {
		part := strings.Trim(fmt.Sprintf("%.80q", host), `"`)
		if t != nil {
			part += fmt.Sprintf(" (%d)", t[host])
		}
		parts = append(parts, part)
	}
	return source.FirstFew(parts, 8)
}

// A host with less than one part in this many, of the views or of the leader's votes, is chance or a scanner's.
const negligible = 50

func newSurvey(name string, o Options) *survey {
	s := &survey{name: name, origins: o.Rules.Hosts(), insist: o.Insist, views: tally{}, strays: tally{}, votes: tally{}}
	for text := range strings.FieldsFuncSeq(o.Host, func(r rune) bool { return r == ',' || r == ' ' }) {
		inURL, _ := site.SplitHost(text)
		s.wanted, s.explicit = append(s.wanted, site.BareHost(cmp.Or(inURL, text))), true
	}
	// An origin such as localhost is where the owner tries the site out, and says nothing about the log.
	if !s.explicit && slices.ContainsFunc(s.origins, func(origin string) bool { return parseHost(origin).named }) {
		s.wanted = s.origins
	}
	s.taken = s.wanted
	return s
}

func (s *survey) observe(b *batch) {
	s.lines += b.lines
	s.sawAgent = s.sawAgent || b.sawAgent
	for _, host := range slices.Sorted(maps.Keys(b.votes)) {
		s.votes.add(host, b.votes[host])
	}
	for i := range b.hits {
		h := &b.hits[i]
		if h.target == nil || h.noAgent && s.sawAgent {
			continue
		}
		s.allViews++
		if h.host.named {
			s.views.add(h.host.name, 1)
		} else if h.host.name != "" {
			s.strays.add(h.host.name, 1)
		}
		if s.wanted == nil || !h.host.named || slices.Contains(s.wanted, h.host.name) {
			s.crowd.add(h.visitor)
		}
	}
}

// decide draws the conclusions from what has been observed, and refuses a log that would be misread.
func (s *survey) decide() error {
	if s.wanted == nil {
		hosts := s.views.atLeast((s.allViews + negligible - 1) / negligible)
		for _, host := range s.taken {
			hosts = appendNew(hosts, host)
		}
		if len(hosts) > 1 {
			return site.Errorf(site.ErrInvalid, "%s mixes the page views of several hosts: %s. Name the site's with --host, as in --host %s; "+
				"separate hosts with commas if they are one site", s.name, s.views.list(hosts), tally(nil).list(hosts[:1]))
		}
		s.taken = hosts
	}
	s.sawTaken = slices.ContainsFunc(s.taken, func(host string) bool { return s.views[host]+s.strays[host] > 0 })
	s.ownByVote = s.leaders(negligible)
	if s.insist {
		return nil
	}
	return s.crowd.check(s.name)
}

// admitHosts puts each named host that is taken to the check, once it has views.
func (s *survey) admitHosts(check HostCheck) error {
	hosts := slices.DeleteFunc(slices.Clone(s.taken), func(host string) bool { return s.views[host] == 0 || slices.Contains(s.admitted, host) })
	if check == nil || len(hosts) == 0 {
		return nil
	}
	if err := check(s.name, hosts, s.wanted != nil); err != nil {
		return err
	}
	s.admitted = append(s.admitted, hosts...)
	return nil
}

// leaders lists the hosts in referrers with at least one part in so many of the leader's votes.
func (s *survey) leaders(parts int) []string {
	most := 0
	for _, votes := range s.votes {
		most = max(most, votes)
	}
	return s.votes.atLeast(most/parts + 1)
}

// takes reports whether a line of this host belongs to the site. An address or
// a catch-all does as long as the log has shown nothing better.
func (s *survey) takes(h host) bool {
	return h.name == "" || slices.Contains(s.taken, h.name) || !h.named && !s.sawTaken && !s.explicit
}

// isOwn reports whether a referrer's host is the site's, on a line of the given host.
func (s *survey) isOwn(referring string, line host) bool {
	return referring == line.name || slices.Contains(s.taken, referring) || slices.Contains(s.origins, referring) ||
		s.wanted == nil && slices.Contains(s.ownByVote, referring)
}

// leftOut counts the views of the hosts that are not taken.
func (s *survey) leftOut() (out tally, views int) {
	out = tally{}
	for named, counts := range map[bool]tally{true: s.views, false: s.strays} {
		for name, n := range counts {
			if !s.takes(host{name, named}) {
				out[name], views = n, views+n
			}
		}
	}
	return out, views
}

// checkWantedHosts fails if every view was of some other host than those asked for.
func (s *survey) checkWantedHosts() error {
	out, views := s.leftOut()
	if s.wanted == nil || views == 0 || views < s.allViews {
		return nil
	}
	return site.Errorf(site.ErrInvalid, "%s has no page views of %s, only of %s. Name the host to take with --host",
		s.name, tally(nil).list(s.wanted), out.list(out.atLeast(1)))
}

func (s *survey) notices() (notices []string) {
	if out, views := s.leftOut(); views > 0 && s.wanted == nil {
		notices = append(notices, fmt.Sprintf("%s has page views of other hosts, which were left out: %s. To take several, list them with --host.",
			s.name, out.list(out.atLeast(1))))
	}
	const sizeable = 20
	own := s.leaders(sizeable)
	if len(s.views) == 0 && len(own) > 1 && slices.ContainsFunc(own, func(host string) bool { return !slices.Contains(s.wanted, host) }) {
		notices = append(notices, fmt.Sprintf("%s does not say which host each request was for, and its referrers show several domains of your own: %s. "+
			"Their pages are mixed here. To tell them apart, log the host (Apache: %%v at the start of LogFormat; nginx: $host at the start of log_format) "+
			"and import with --host.", s.name, tally(nil).list(own)))
	}
	return notices
}
