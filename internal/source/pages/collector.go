package pages

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
)

const (
	batchSize  = 256 // pages; the first batch is enough to show what the site repeats
	maxAvoided = 100
)

// A collector compares the pages that a source has now with those it had, and emits the difference.
type collector struct {
	Options
	source string
	emit   func([]site.Page) error
	report Report

	alive   map[string]bool
	gone    map[string]bool
	avoided map[string][]string // addresses, by reason
	repeats repeats
	claims  claims
	shells  []string // addresses
	batch   []*draft
}

func newCollector(source string, o Options, emit func([]site.Page) error) *collector {
	c := &collector{
		Options: o, source: source, emit: emit,
		alive: map[string]bool{}, gone: map[string]bool{}, avoided: map[string][]string{}, repeats: repeats{counts: map[uint64]int{}},
		claims: claims{held: map[string][]*draft{}, mistaken: map[string]bool{}},
	}
	if c.Known = maps.Clone(o.Known); c.Types == nil {
		c.Types = site.PlainTypes()
	}
	maps.DeleteFunc(c.Known, func(_ string, page site.Page) bool { return page.Gone })
	for _, page := range c.Known {
		c.repeats.recall(page, 1)
		if named := parseVersion(page.Version).Canonical; named != "" {
			c.claims.mistaken[named] = true
		}
	}
	return c
}

// version is the zero version for a page that is not known.
func (c *collector) version(address string) version { return parseVersion(c.Known[address].Version) }

// claim reports whether this is the first page found at an address.
func (c *collector) claim(address string, v version) bool {
	if c.alive[address] {
		return false
	}
	if v.Shell {
		c.shells = append(c.shells, source.Excerpt(address))
	}
	if v.Acts {
		c.avoid(address, errActs)
	}
	if c.alive[address] = true; c.Progress != nil {
		c.Progress(len(c.alive))
	}
	return true
}

// keep counts a known page that did not have to be read.
func (c *collector) keep(address string) {
	if c.claim(address, c.version(address)) {
		c.report.Unchanged++
	}
}

// add takes a page that was read, unless it is a copy of the one that it names as canonical.
func (c *collector) add(d *draft) error {
	pages := []*draft{d}
	if d.version.Canonical != "" {
		pages = c.claims.admit(d)
	}
	for _, page := range pages {
		if err := c.put(page); err != nil {
			return err
		}
	}
	return nil
}

// put emits a page if it has changed. One that is as it was is emitted only to store
// new validators, without which every later run would have to fetch it too.
func (c *collector) put(d *draft) error {
	if !c.claim(d.URL, d.version) {
		return nil
	}
	old := c.version(d.URL)
	if d.version.Content = d.hash(); d.version.Content != old.Content {
		c.report.Read++
	} else if c.report.Unchanged++; !d.steady || d.version.ETag == old.ETag && d.version.Modified == old.Modified {
		return nil
	}
	if page, known := c.Known[d.URL]; known {
		c.repeats.recall(page, -1)
	}
	c.repeats.count(d)
	if c.batch = append(c.batch, d); len(c.batch) < batchSize {
		return nil
	}
	return c.flush()
}

func (c *collector) flush() error {
	if len(c.batch) == 0 {
		return nil
	}
	pages := make([]site.Page, len(c.batch))
	for i, d := range c.batch {
		c.repeats.remove(d)
		d.Source, d.Version = c.source, d.version.String()
		pages[i] = d.Page
	}
	c.batch = nil
	return c.emit(pages)
}

func (c *collector) fail(address string, why error) {
	c.report.Failures = append(c.report.Failures, Failure{address, why.Error()})
}

func (c *collector) avoid(address string, why error) {
	if len(c.report.Avoided) < maxAvoided {
		c.report.Avoided = append(c.report.Avoided, Failure{address, why.Error()})
	}
	reason := why.Error()
	if redirect, ok := errors.AsType[*redirectError](why); ok {
		reason = "it redirects, and " + redirect.why.Error()
	}
	c.avoided[reason] = append(c.avoided[reason], source.Excerpt(address))
}

// addNotices tells of the site's faults, and names a few of the addresses that were left alone for each reason.
func (c *collector) addNotices() {
	const shown = 3
	for _, named := range slices.Sorted(maps.Keys(c.claims.mistaken)) {
		c.notice("Several pages name %s as canonical although their texts differ, so each was kept as a page of its own. "+
			"Search engines may drop them: have each page name itself.", source.Excerpt(named))
	}
	if len(c.shells) >= shown || 2*len(c.shells) >= len(c.alive) {
		c.notice("Pages that have no text, at most a title, and seem to need scripts, which Usher does not run: %d (%s). "+
			"Import the site's prerendered output, its feed, or a table of its pages.", len(c.shells), source.FirstFew(c.shells, shown))
	}
	for _, reason := range slices.Sorted(maps.Keys(c.avoided)) {
		c.notice("Skipped, because %s: %s.", reason, source.FirstFew(c.avoided[reason], shown))
	}
}

func (c *collector) notice(format string, args ...any) {
	c.report.Notices = append(c.report.Notices, fmt.Sprintf(format, args...))
}

// retireAllBut is for a source that lists its pages, once the whole list has been read.
func (c *collector) retireAllBut(listed map[string]bool) {
	for address := range c.Known {
		if !listed[address] {
			c.gone[address] = true
		}
	}
}

func (c *collector) finish() error {
	if len(c.alive) == 0 {
		if causes := slices.Concat(c.report.Failures, c.report.Avoided); len(causes) > 0 {
			return site.Errorf(site.ErrInvalid, "%s gave no page. %q: %s", c.source, causes[0].URL, causes[0].Why)
		}
		return site.Errorf(site.ErrInvalid, "%s has no pages", c.source)
	}
	if err := c.flush(); err != nil {
		return err
	}
	c.addNotices()
	paths := map[string]bool{}
	for address := range c.alive {
		paths[site.PathOf(address)] = true
	}
	var retired []site.Page
	for _, address := range slices.Sorted(maps.Keys(c.gone)) {
		if _, known := c.Known[address]; known && !c.alive[address] {
			page := site.Page{URL: address, Gone: true, Source: c.source}
			if paths[site.PathOf(address)] { // it has moved to another host, and leaves the address free for other sources
				page.Source = ""
			}
			retired = append(retired, page)
		}
	}
	if c.report.Gone = len(retired); len(retired) == 0 {
		return nil
	}
	return c.emit(retired)
}

// inParallel keeps the order of the items, so that no result depends on timing.
func inParallel[In, Out any](ctx context.Context, workers int, items []In, do func(In) Out) ([]Out, error) {
	results := make([]Out, len(items))
	var group errgroup.Group
	group.SetLimit(workers)
	for i := 0; i < len(items) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			results[i] = do(items[i])
			return nil
		})
	}
	group.Wait()
	return results, ctx.Err()
}
