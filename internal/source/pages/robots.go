package pages

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/usher/internal/source/pages/extract"
)

// robots is what a robots.txt (RFC 9309) says to Usher.
type robots struct {
	rules    []robotsRule
	delay    time.Duration
	sitemaps []string
}

type robotsRule struct {
	allow    bool
	pieces   []string // between the wildcards, with their escapes normalized
	anchored bool
	length   int
}

var productToken = regexp.MustCompile(`^(\*|[a-zA-Z_-]*)`)

// parseRobots joins the groups that name Usher, or else those for any robot. It skips lines that it cannot read.
func parseRobots(text []byte) *robots {
	groups := map[string]*robots{}
	var sitemaps []string
	var current map[*robots]bool
	inRules := true
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(string(text), "\uFEFF"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		name, value, ok := strings.Cut(line, ":")
		if !ok {
			continue
		}
		switch name, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value); name {
		case "user-agent":
			if inRules {
				current, inRules = map[*robots]bool{}, false
			}
			if agent := strings.ToLower(productToken.FindString(value)); agent == extract.Robot || agent == "*" {
				if groups[agent] == nil {
					groups[agent] = new(robots)
				}
				current[groups[agent]] = true
			}
		case "allow", "disallow":
			inRules = true
			for group := range current {
				if value != "" {
					group.rules = append(group.rules, newRobotsRule(name == "allow", value))
				}
			}
		case "crawl-delay":
			if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
				for group := range current {
					group.delay = time.Duration(min(seconds, maxPause.Seconds()) * float64(time.Second))
				}
			}
		case "sitemap":
			sitemaps = append(sitemaps, value)
		}
	}
	for _, agent := range []string{extract.Robot, "*"} {
		if group := groups[agent]; group != nil {
			group.sitemaps = sitemaps
			return group
		}
	}
	return &robots{sitemaps: sitemaps}
}

func newRobotsRule(allow bool, pattern string) robotsRule {
	rule := robotsRule{allow: allow}
	if pattern, rule.anchored = strings.CutSuffix(pattern, "$"); rule.anchored {
		rule.length++
	}
	for piece := range strings.SplitSeq(pattern, "*") {
		rule.pieces = append(rule.pieces, normalizePath(piece))
	}
	rule.length += len(strings.Join(rule.pieces, "*"))
	return rule
}

var escapeOrNeedsOne = regexp.MustCompile(`%[0-9a-fA-F]{2}|[^a-zA-Z0-9._~/?&=-]`)

// normalizePath writes equal paths alike: /über, /%c3%bcber and /%C3%BC%62er.
// An escaped delimiter stays so, since it delimits nothing.
func normalizePath(path string) string {
	return escapeOrNeedsOne.ReplaceAllStringFunc(path, func(text string) string {
		if decoded, err := url.PathUnescape(text); err == nil {
			text = decoded
		}
		return url.QueryEscape(text)
	})
}

func (r *robotsRule) matches(path string) bool {
	rest, ok := strings.CutPrefix(path, r.pieces[0])
	for i := 1; ok && i < len(r.pieces); i++ {
		if r.anchored && i == len(r.pieces)-1 {
			return strings.HasSuffix(rest, r.pieces[i])
		}
		_, rest, ok = strings.Cut(rest, r.pieces[i])
	}
	return ok && (!r.anchored || rest == "")
}

// check goes by the longest rule that matches a path and query. Allow wins a tie.
func (r *robots) check(request string) error {
	request = normalizePath(request)
	best := robotsRule{allow: true}
	for _, rule := range r.rules {
		if (rule.length > best.length || rule.length == best.length && rule.allow) && rule.matches(request) {
			best = rule
		}
	}
	if !best.allow {
		return errDisallowed
	}
	return nil
}
