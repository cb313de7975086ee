package records

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/table"
)

const (
	eventTime = iota
	eventVisitor
	eventUser
	eventType
	eventPage
	eventReferrer
	eventQuery
	eventGoal
	eventSlot
)

func eventSchema() *table.Schema {
	return &table.Schema{
		Name: "events",
		Columns: columns(
			timeNames,
			"visitor visitorid anonymousid clientid userpseudoid deviceid cookieid distinctid fullvisitorid browserid vid cookie sessionid session visitid",
			userNames,
			"type eventtype event eventname",
			"page url "+pageNames+" propertiesurl propertiespath",
			"referrer referer referrerurl refererurl pagereferrer previouspage ref propertiesreferrer",
			"query searchquery searchterm searchterms search",
			"goal goalname conversion",
			"slot",
		),
		Needs: [][]int{{eventTime}, {eventVisitor, eventUser}, {eventPage, eventQuery, eventGoal}},
	}
}

// Events reads a table of events, and emits them in its order. emit may keep them.
func Events(name string, r io.Reader, o table.Options, rules *site.AddressRules, now site.Time, emit func([]site.Event) error) (source.Report, error) {
	f, err := open(name, r, eventSchema(), o, emit)
	if err != nil {
		return source.Report{}, err
	}
	defer f.Close()
	c := eventConverter{rules: rules, now: now, addresses: map[string]address{}}
	err = f.readDated(eventTime, o, now, c.convert)
	if len(c.hosts) > 1 {
		f.notice("the pages are on several hosts, which were taken as one site: %q", c.hosts)
	}
	return f.finish(err)
}

const (
	maxAddresses = 1 << 17 // remembered with their canonical forms
	maxHosts     = 10      // named in a notice
)

type eventConverter struct {
	rules     *site.AddressRules
	now       site.Time
	addresses map[string]address
	hosts     []string    // that were viewed
	last      site.Person // whose ids the next row is likely to repeat
}

type address struct{ page, search, host string }

func (c *eventConverter) convert(row *table.Row, t site.Time, e *site.Event) (err error) {
	if t == 0 {
		return errNoTime
	}
	e.Time, e.Source = t, site.FromTable
	if e.Person, err = c.person(row); err != nil {
		return err
	}
	if e.Type, err = typeOf(row); err != nil {
		return err
	}
	raw := row.Cell(eventPage)
	at, err := c.address(raw)
	if err != nil {
		return err
	}
	e.Page = at.page
	if referrer := row.Cell(eventReferrer); referrer != "" {
		e.Referrer = strings.Clone(c.rules.Local(withScheme(referrer), withScheme(raw)))
	}
	ownHost := at.host == "" || slices.Contains(c.hosts, at.host)
	switch e.Type {
	case site.View:
		if at.search != "" {
			e.Type, e.Name = site.Query, at.search
		}
		if !ownHost && len(c.hosts) < maxHosts {
			c.hosts = append(c.hosts, at.host)
		}
	case site.Query:
		e.Name = cmp.Or(strings.Clone(site.CleanQuery(row.Cell(eventQuery))), at.search)
	case site.Goal:
		e.Name = strings.Clone(row.Cell(eventGoal))
	case site.Impression, site.Click:
		e.Name = strings.Clone(row.Cell(eventSlot))
		if !ownHost && !slices.Contains(c.rules.Hosts(), at.host) { // a feed's entry was suggested
			e.Page = source.WebURL(withScheme(raw))
		}
	case site.Form:
		return errors.New("form entries are imported with --forms")
	}
	return e.Check(c.now)
}

// person copies the ids, so that events do not hold on to the file's text.
func (c *eventConverter) person(row *table.Row) (site.Person, error) {
	visitor, visitorErr := readID(row.Cell(eventVisitor))
	user, userErr := readID(row.Cell(eventUser))
	if visitor != c.last.Visitor {
		c.last.Visitor = strings.Clone(visitor)
	}
	if user != c.last.User {
		c.last.User = strings.Clone(user)
	}
	return c.last, cmp.Or(visitorErr, userErr)
}

// typeOf goes by the cells that are filled where the row names no type.
func typeOf(row *table.Row) (site.EventType, error) {
	name := row.Cell(eventType)
	if isNull(name) {
		switch {
		case !isNull(row.Cell(eventGoal)):
			return site.Goal, nil
		case !isNull(row.Cell(eventQuery)):
			return site.Query, nil
		}
		return site.View, nil
	}
	switch key := table.Key(name); key {
	case "view", "pageview", "page", "pageviewed", "screen", "screenview", "visit":
		return site.View, nil
	case "search", "sitesearch", "viewsearchresults":
		return site.Query, nil
	case "conversion":
		return site.Goal, nil
	default:
		return site.ParseEventType(source.Excerpt(cmp.Or(key, name)))
	}
}

func (c *eventConverter) address(raw string) (address, error) {
	at, known := c.addresses[raw]
	if known || isNull(raw) {
		return at, nil
	}
	raw = strings.Clone(raw)
	full := withScheme(raw)
	page, search, err := c.rules.Canonical(full)
	if err != nil {
		return at, err
	}
	if len(c.addresses) == maxAddresses {
		clear(c.addresses)
	}
	host, _ := site.SplitHost(full)
	at = address{page, search, site.BareHost(host)}
	if len(raw) <= site.MaxAddressBytes {
		c.addresses[raw] = at
	}
	return at, nil
}

// withScheme completes "example.com/news", as analytics tools write addresses.
func withScheme(raw string) string {
	host, _, hasPath := strings.Cut(raw, "/")
	dot := strings.LastIndexByte(host, '.')
	if hasPath && dot > 0 && len(host)-dot > 2 && !isDigit(host[dot+1]) && !strings.ContainsAny(host, " ?#") && !strings.HasSuffix(host, ".php") {
		return "https://" + raw
	}
	return raw
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
