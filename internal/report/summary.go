package report

import (
	"fmt"
	"slices"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/model/traffic"
	"example.com/usher/internal/site"
)

// A Summary tells the owner what a model learned.
type Summary struct {
	Model      int64          `json:"model"`
	Totals     traffic.Totals `json:"totals"`
	Robots     int            `json:"robots"` // clients left out for their behaviour
	RobotViews int            `json:"robot_views"`

	TopPages []CountedPage  `json:"top_pages"`
	Accuracy model.Accuracy `json:"accuracy"`
	Orders   model.Orders   `json:"orders"`

	Catalogue   int                 `json:"catalogue"`
	Categories  []engine.Category   `json:"categories"`
	Users       int                 `json:"users"`
	Segments    []SegmentCard       `json:"segments"`
	Unplaced    []segments.Unplaced `json:"unplaced"`
	Verdict     string              `json:"verdict"` // what the segments are worth, or why there are none
	FormEntries int                 `json:"form_entries"`

	Missing []string `json:"missing"` // what Usher lacks, and how to supply it
}

// A CountedPage is a page with its views and viewers.
type CountedPage struct {
	PageName
	Views  int `json:"views"`
	People int `json:"people"`
}

// fewMoves is the number of moves between pages below which predictions are mostly guesses.
const fewMoves = 200

// Summary describes the model, naming no page that may be someone's private one.
func (r Report) Summary() Summary {
	m := r.engine.Model
	s := Summary{
		Model: m.Version, Totals: m.Traffic.Totals, Robots: m.Robots, RobotViews: m.RobotViews, Accuracy: m.Accuracy, Orders: m.Orders,
		Catalogue: m.Live.CatalogueSize(), Categories: r.engine.Categories(engine.Owner),
		Users: m.Users, Segments: r.SegmentCards(), FormEntries: m.Forms.Entries,
		Unplaced: m.Segments.Report.Unplaced, Verdict: m.Segments.Report.Verdict, Missing: slices.Clone(m.Segments.Report.Alerts),
	}
	for _, top := range m.Traffic.Pages {
		if name, ok := r.Name(top.Page); ok && len(s.TopPages) < 10 {
			s.TopPages = append(s.TopPages, CountedPage{name, top.Count, top.People})
		}
	}

	switch moves := m.Steps - m.Sessions; {
	case s.Totals.Views == 0 && m.Orders.Any(): // lists need no views
	case s.Totals.Views == 0:
		s.Missing = append(s.Missing, "There are no page views yet, so next pages can't be predicted. Import an access log, or add the tag.")
	case moves < fewMoves:
		s.Missing = append(s.Missing, fmt.Sprintf(
			"Too little data: predictions need some hundreds of clicks from one page to another, and the site has %d. Import more days of logs.", moves))
	}
	if s.Totals.Views > 0 && len(s.TopPages) == 0 {
		s.Missing = append(s.Missing, "No page can be named yet, because its address may be private. Usher names a page once you import it with --pages, or once 3 people have viewed it (5 in a log).")
	}
	if tag := m.Traffic.Sources[site.FromBrowser]; tag.OverCap > tag.Views/4 {
		s.Missing = append(s.Missing, fmt.Sprintf("Of %d views from browsers, %d were left out because their network was over its daily cap. "+
			"If Usher is behind a proxy, it must send X-Forwarded-For, and a public one must be in logs.trusted_proxies; otherwise all visitors are one network.",
			tag.Views, tag.OverCap))
	}
	if s.Catalogue == 0 {
		s.Missing = append(s.Missing, "There is no catalogue of pages, so browsers get highlighted links but no recommendations. Import your pages with --pages https://your.site")
	} else if unknown, all := r.unknownProducts(); 2*len(unknown) > all {
		example := ""
		if names := r.Names(unknown); len(names) > 0 {
			example = ", such as " + names[0].Page
		}
		s.Missing = append(s.Missing, fmt.Sprintf("Of %d products that were ordered or rated, %d are not in the catalogue%s, so no list can show them. "+
			"Each order's item must be the id of an imported page, or one of that page's variants.", all, len(unknown), example))
	} else if stray := slices.IndexFunc(s.TopPages, func(p CountedPage) bool { return p.Page != "/" }); stray >= 0 && !r.catalogueIsViewed() {
		s.Missing = append(s.Missing, fmt.Sprintf("The most viewed pages, such as %s, are not in the catalogue, so browsers are never offered them. "+
			"If the pages were imported under other addresses than visitors use, crawl the site with --pages https://your.site", s.TopPages[stray].Page))
	}
	return s
}

// unknownProducts lists the pages that have feedback but were never imported, and counts all that have feedback.
func (r Report) unknownProducts() (unknown []site.PageID, all int) {
	live := r.engine.Model.Live
	live.RLock()
	defer live.RUnlock()
	for page, counts := range live.Baskets.Products {
		if counts.FirstAt == 0 {
			continue
		}
		if all++; !live.Catalogue.Imported(site.PageID(page)) {
			unknown = append(unknown, site.PageID(page))
		}
	}
	return unknown, all
}

// catalogueIsViewed reports whether a much-viewed page is in the catalogue, other than the home page, which any two sites share.
func (r Report) catalogueIsViewed() bool {
	m := r.engine.Model
	m.Live.RLock()
	defer m.Live.RUnlock()
	for _, top := range m.Traffic.Pages {
		if m.Live.Catalogue.Imported(top.Page) && m.Live.Catalogue.Address(top.Page) != "/" {
			return true
		}
	}
	return false
}

// Paths are the ways that people take through the site.
type Paths struct {
	Since      time.Time     `json:"since,omitzero"` // on a large site, when the sessions that count begin
	Forward    []PagePattern `json:"forward"`        // the most frequent forward paths
	Groups     []PagePattern `json:"groups"`         // pages viewed in one session, in any order
	IndexPages []IndexPage   `json:"index_pages"`    // proposals
}

// A PagePattern is a path or a group, with the sessions that hold it.
type PagePattern struct {
	Pages    []PageName `json:"pages"`
	Sessions int        `json:"sessions"`
	Share    float64    `json:"share"`
}

// An IndexPage proposes to list pages that are visited together and don't link to each other.
type IndexPage struct {
	Pages      []PageName `json:"pages"`
	Similarity float64    `json:"similarity"`
}

// Paths lists the frequent patterns whose pages can all be named.
func (r Report) Paths() Paths {
	named := func(patterns []traffic.Pattern) (list []PagePattern) {
		for _, p := range patterns {
			if names := r.Names(p.Pages); len(names) == len(p.Pages) {
				list = append(list, PagePattern{names, p.Sessions, p.Share})
			}
		}
		return list
	}
	a := r.engine.Model.Traffic
	paths := Paths{Forward: named(a.Paths), Groups: named(a.Groups)}
	if a.PatternsSince != 0 {
		paths.Since = time.UnixMilli(int64(a.PatternsSince)).UTC()
	}
	for _, index := range a.IndexPages {
		paths.IndexPages = append(paths.IndexPages, IndexPage{r.Names(index.Pages), index.Similarity})
	}
	paths.IndexPages = slices.DeleteFunc(paths.IndexPages, func(p IndexPage) bool { return len(p.Pages) < 2 })
	return paths
}
