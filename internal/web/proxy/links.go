package proxy

import (
	"net/url"
	"path"
	"strings"

	"example.com/usher/internal/engine"
)

// A linkRater finds the links of one page that should stand out.
type linkRater struct {
	levels    map[string]engine.Level // by canonical address; no normal ones
	met       map[string]bool         // those of levels that a link has led to
	canonical func(href string) string
	base      *url.URL
	folder    string // of base
}

func (p *proxy) newLinkRater(page *url.URL, answer engine.Answer) linkRater {
	l := linkRater{levels: map[string]engine.Level{}, met: map[string]bool{}, canonical: p.Canonical, base: page}
	l.rebase("")
	for _, next := range answer.Next {
		if level := p.Rate(next.Probability); level != engine.Normal {
			l.levels[next.Page] = level
		}
	}
	return l
}

// rebase follows a base element, and reports whether it stays on the site.
func (l *linkRater) rebase(href string) bool {
	base, ok := l.resolve(href)
	if ok {
		l.base = base
		l.folder, _ = path.Split(base.EscapedPath())
	}
	return ok
}

func (l *linkRater) resolve(href string) (u *url.URL, onSite bool) {
	u, err := l.base.Parse(href)
	return u, err == nil && strings.EqualFold(u.Host, l.base.Host) && (u.Scheme == "http" || u.Scheme == "https")
}

// level is "" for a normal link. Plain paths, as most links are, skip the URL parser.
func (l *linkRater) level(href string) engine.Level {
	href, fragment, _ := strings.Cut(strings.TrimSpace(href), "#")
	switch {
	case href == "":
		return ""
	case href[0] == '?' || strings.HasPrefix(href, "//") || strings.Contains(href, ":") || strings.HasSuffix(href, "."):
		u, onSite := l.resolve(href)
		if !onSite {
			return ""
		}
		href = u.RequestURI()
	case href[0] != '/':
		href = l.folder + href
	}
	page := l.canonical(href)
	level := l.levels[page]
	// A table of contents may link to a hundred parts of one likely page.
	if level == "" || fragment != "" && l.met[page] {
		return ""
	}
	l.met[page] = true
	return level
}
