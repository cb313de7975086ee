package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/report"
	"example.com/usher/internal/site"
)

// The ways to steer recommendations.
const pin, boost, exclude = "pin", "boost", "exclude"

type contentView struct {
	*call
	Rules                []rule
	Categories           []categoryRow
	Searches, Unanswered *ranking
}

// A rule is one pin, boost or exclusion.
type rule struct {
	Kind string
	report.PageName
	Factor string
	Idle   bool // it favours a page that can't be recommended
}

type categoryRow struct {
	content.Category
	Own     bool // the keywords are the owner's
	Pending bool // no model has it yet
}

func contentPage(c *call) error {
	a := c.Engine.Model.Traffic
	return c.render("content", contentView{c, rules(c.Engine), categories(c.Engine), rankTallies(a.Searches, "Search"), rankTallies(a.Unanswered, "Search")})
}

func rules(e *engine.Engine) (list []rule) {
	s := &e.Settings.Content
	add := func(kind string, addresses []string) {
		for _, address := range addresses {
			r := rule{Kind: kind, PageName: report.PageName{Page: address}}
			page, found := report.Of(e).Find(address)
			if found {
				name, _ := report.Of(e).Name(page)
				r.Title = name.Title
			}
			if kind == boost {
				r.Factor = decimal(s.Boost[address])
			}
			r.Idle = kind != exclude && !strings.HasSuffix(address, "*") && !(found && e.Recommends(page))
			list = append(list, r)
		}
	}
	add(pin, s.Pin)
	add(boost, slices.Sorted(maps.Keys(s.Boost)))
	add(exclude, s.Exclude)
	return list
}

// categories lists the owner's first, as they stand in the settings, and then the model's by size.
func categories(e *engine.Engine) (rows []categoryRow) {
	keywords, found := e.Settings.Content.Keywords, slices.Clone(e.Model.Live.Categories())
	for _, name := range slices.Sorted(maps.Keys(keywords)) {
		row := categoryRow{Category: content.Category{Name: name, Keywords: keywords[name]}, Own: true, Pending: true}
		if i := slices.IndexFunc(found, func(c content.Category) bool { return strings.EqualFold(c.Name, strings.TrimSpace(name)) }); i >= 0 {
			row.Pages, row.Pending, found[i].Pages = found[i].Pages, false, 0
		}
		rows = append(rows, row)
	}
	slices.SortStableFunc(found, func(a, b content.Category) int { return cmp.Compare(b.Pages, a.Pages) })
	for _, category := range found {
		if category.Pages > 0 && category.Origin != content.FromOwner { // the model may still have one that they removed
			rows = append(rows, categoryRow{Category: category})
		}
	}
	return rows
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
	case kind == pin && strings.HasSuffix(address, "*"):
		return "", site.Errorf(site.ErrInvalid, "a pin is one page; a boost may end in *")
	case kind == boost && err != nil:
		return "", site.Errorf(site.ErrInvalid, "a boost needs a factor, such as 2")
	}
	if err := site.CheckText("the address", address, site.MaxAddressBytes); err != nil {
		return "", err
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

// categorize sets the owner's keywords of a category, or removes them.
func categorize(c *call) (string, error) {
	name, former, remove := c.Posted("name"), c.Posted("former"), c.Posted("remove") != ""
	var keywords []string
	for keyword := range strings.FieldsFuncSeq(c.Posted("keywords"), func(r rune) bool { return r == ',' || r == '\n' }) {
		if keyword = strings.TrimSpace(keyword); keyword != "" {
			keywords = append(keywords, keyword)
		}
	}
	if !remove && (name == "" || len(keywords) == 0) {
		return "", site.Errorf(site.ErrInvalid, "a category needs a name and at least one keyword")
	}
	if err := site.CheckText("the name", name, site.MaxIDBytes); err != nil {
		return "", err
	}
	return "content?done=categorized#categories", c.set(func(s *site.Settings) {
		if delete(s.Content.Keywords, former); !remove {
			put(&s.Content.Keywords, name, keywords)
		}
	})
}
