package dashboard

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/report"
	"example.com/usher/internal/site"
)

// The ways to steer recommendations.
const pin, boost, exclude = "pin", "boost", "exclude"

type contentPage struct {
	*call
	Rules                []rule
	Unknown              bool // the rule that was just refused is about no known page
	Categories           []categoryRow
	Searches, Unanswered *ranking
}

// A rule is one pin, boost or exclusion.
type rule struct {
	Kind string
	report.PageName
	Factor             string
	Known, Recommended int // how many of its pages
}

func showContent(c *call) error {
	a := c.Engine.Model.Traffic
	known, _ := c.Engine.Matching(c.Posted("page"))
	return c.render("content", contentPage{c, rules(c.Engine), c.Posted("page") != "" && known == 0, categories(c.Engine), rankTallies(a.Searches, "Search"), rankTallies(a.Unanswered, "Search")})
}

func rules(e *engine.Engine) (list []rule) {
	s := &e.Settings.Content
	add := func(kind string, addresses []string) {
		for _, address := range addresses {
			r := rule{Kind: kind, PageName: report.PageName{Page: address}}
			if page, found := report.Of(e).Find(address); found {
				name, _ := report.Of(e).Name(page)
				r.Title = name.Title
			}
			if kind == boost {
				r.Factor = decimal(s.Boost[address])
			}
			r.Known, r.Recommended = e.Matching(address)
			list = append(list, r)
		}
	}
	add(pin, s.Pin)
	add(boost, slices.Sorted(maps.Keys(s.Boost)))
	add(exclude, s.Exclude)
	return list
}

// steer gives a page one rule, in place of any that it had.
func steer(c *call) (string, error) {
	address, kind := c.Posted("page"), c.Posted("kind")
	factor, err := strconv.ParseFloat(c.Posted("factor"), 64)
	switch {
	case !slices.Contains([]string{pin, boost, exclude}, kind):
		return "", site.Errorf(site.ErrInvalid, "choose to pin, boost or exclude")
	case !strings.HasPrefix(address, "/") && site.OriginOf(address) == "":
		return "", site.Errorf(site.ErrInvalid, "%q is not a page's address, such as /offers/spring", address)
	case kind == boost && err != nil:
		return "", site.Errorf(site.ErrInvalid, "a boost needs a factor, such as 2")
	}
	if err := site.CheckText("the address", address, site.MaxAddressBytes); err != nil {
		return "", err
	}
	if known, _ := c.Engine.Matching(address); known == 0 && c.Posted("anyway") == "" {
		return "", site.Errorf(site.ErrInvalid, "Usher knows no page at %s; check the spelling, or add the rule anyway for a page that is still to come", address)
	}
	return "content?done=steered", c.set(func(settings *site.Settings) {
		s := &settings.Content
		switch dropRules(s, address); kind {
		case pin:
			s.Pin = append(s.Pin, address)
		case boost:
			put(&s.Boost, address, factor)
		case exclude:
			s.Exclude = append(s.Exclude, address)
		}
	})
}

func unsteer(c *call) (string, error) {
	return "content?done=removed", c.set(func(s *site.Settings) { dropRules(&s.Content, c.Posted("address")) })
}

func dropRules(s *site.ContentSettings, address string) {
	s.Pin, s.Exclude = without(s.Pin, address), without(s.Exclude, address)
	delete(s.Boost, address)
}

func without(list []string, item string) []string {
	return slices.DeleteFunc(list, func(other string) bool { return other == item })
}
