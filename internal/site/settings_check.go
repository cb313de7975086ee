package site

import (
	"cmp"
	"net/mail"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

var plainName = regexp.MustCompile(`^[\w-]{1,64}$`)

const plainNameRule = "a name of up to 64 letters, digits, hyphens and underscores"

// Check refuses settings that can't work, naming the first such one.
func (s *Settings) Check() error {
	n, c, g, f := &s.Navigation, &s.Content, &s.Segments, &s.Forms
	err := cmp.Or(
		between("site.public_per_second", s.Site.PublicPerSecond, 1, 1e6),
		between("site.public_per_day", s.Site.PublicPerDay, 0, 1e9),
		between("site.retention_days", s.Site.RetentionDays, 0, 36500),
		oneOf("navigation.method", n.Method, Auto, Mixture, Likeliest),
		between("navigation.clusters", n.Clusters, 0, 32),
		between("navigation.moderate", n.Moderate, 0, 1),
		between("navigation.high", n.High, n.Moderate, 1),
		between("navigation.prefetch", n.Prefetch, 0, 1),
		oneOf("content.method", c.Method, Auto, Formula),
		between("content.refresh_minutes", c.RefreshMinutes, 0, 1e6),
		between("content.crawl_pages", c.CrawlPages, 1, MaxModelPages),
		between("content.crawl_per_second", c.CrawlPerSecond, 0.01, 1e4),
		oneOf("segments.method", g.Method, Auto, AutoClass, RPCL),
		between("segments.min_classes", g.MinClasses, 1, 32),
		between("segments.max_classes", g.MaxClasses, g.MinClasses, 32),
		oneOf("segments.rule", g.Rule, Auto, Published, Bayesian),
		between("segments.round_days", g.RoundDays, 1, 3650),
		between("segments.initial_weight", g.InitialWeight, 0, 100),
		between("segments.query_weight", g.QueryWeight, 0, 100),
		between("segments.directory_weight", g.DirectoryWeight, 0, 100),
		between("segments.article_weight", g.ArticleWeight, 0, 100),
		oneOf("forms.method", f.Method, ByConfidence, Apriori),
		between("forms.history", f.History, 1, MaxPersonEvents),
		between("forms.support", f.Support, 0, 1),
		between("forms.cardinality", f.Cardinality, 1, MaxFormFields),
		between("forms.confidence", f.Confidence, 0, 1),
		between("holdout.share", s.Holdout.Share, 0, 0.5),
		between("mail.items", s.Mail.Items, 1, MaxListLength),
	)
	for _, origin := range s.Site.Origins {
		err = cmp.Or(err, require(OriginOf(origin) == origin && origin != "", "site.origins", origin, "a scheme and a host alone, as in https://example.com"))
	}
	for _, origin := range slices.Concat(s.Site.Mirrors, s.Site.SeparateOrigins) {
		err = cmp.Or(err, require(OriginOf(origin) == origin && origin != "", "site.mirrors or site.separate_origins", origin, "an origin, as in https://example.com"))
	}
	for _, pattern := range s.Addresses.Patterns {
		err = cmp.Or(err, require(len(pattern) > 1 && pattern[0] == '/' && !strings.ContainsAny(pattern, "*:?"), "addresses.patterns", pattern, "a path, with braces for what varies, as in /accounts/{id}"))
	}
	for _, proxy := range s.Logs.TrustedProxies {
		_, notRange := netip.ParsePrefix(proxy)
		_, notAddress := netip.ParseAddr(proxy)
		err = cmp.Or(err, require(proxy == "cloudflare" || notRange == nil || notAddress == nil, "logs.trusted_proxies", proxy, `an address, a range or "cloudflare"`))
	}
	for pattern, factor := range c.Boost {
		err = cmp.Or(err, between("content.boost of "+pattern, factor, 0, 1000))
	}
	err = cmp.Or(err, between("lists, in number,", len(s.Lists), 0, MaxOwnLists))
	for name, list := range s.Lists {
		err = cmp.Or(err, require(plainName.MatchString(name), "lists", name, plainNameRule),
			between("lists."+name+".per_category", list.PerCategory, 0, MaxListLength), between("lists."+name+".per_brand", list.PerBrand, 0, MaxListLength))
	}
	for name, rule := range f.Rules {
		err = cmp.Or(err, between("forms.rules."+name+".history", rule.History, 0, MaxPersonEvents))
	}
	_, badSender := mail.ParseAddress(s.Mail.From)
	_, badTime := time.Parse(time.RFC3339, s.Holdout.Since)
	return cmp.Or(err, s.checkCampaigns(),
		require(s.Site.UsherURL == "" || OriginOf(s.Site.UsherURL) != "", "site.usher_url", s.Site.UsherURL, "a URL, as in https://example.com/usher"),
		require(s.Mail.From == "" || badSender == nil, "mail.from", s.Mail.From, "a mail address"),
		require(s.Holdout.Since == "" || badTime == nil, "holdout.since", s.Holdout.Since, "an RFC 3339 time"),
	)
}

// OriginOf writes a URL's origin as browsers send it, or "" if it is no http or https URL.
func OriginOf(raw string) string {
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
}

// HistoryOf is how many submissions of a form are kept for each user.
func (s *FormSettings) HistoryOf(form string) int { return cmp.Or(s.Rules[form].History, s.History) }

func between[N int | float64](name string, value, least, most N) error {
	if value >= least && value <= most {
		return nil
	}
	return Errorf(ErrInvalid, "setting %s is %v; it must be from %v to %v", name, value, least, most)
}

func oneOf(name, value string, allowed ...string) error {
	return require(slices.Contains(allowed, value), name, value, "one of "+strings.Join(allowed, ", "))
}

func require(ok bool, name, value, want string) error {
	if ok {
		return nil
	}
	return Errorf(ErrInvalid, "setting %s has %q; it must be %s", name, value, want)
}
