package records

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/accesslog/robots"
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
	eventAgent
	eventItem
	eventValue
	eventQuantity
	eventOrder
)

const viewedNames = "page url " + pageNames + " propertiesurl propertiespath"

func eventSchema() *table.Schema {
	return &table.Schema{
		Name: "events",
		Columns: columns(
			timeNames, visitorNames, userNames, typeNames, viewedNames, referrerNames, queryNames, goalNames, "slot", agentNames,
			"item itemid", "value", "quantity", "order orderid",
		),
		Needs: [][]int{{eventTime}, {eventVisitor, eventUser}, {eventPage, eventItem, eventQuery, eventGoal}},
	}
}

// Events reads a table of events, and emits them in its order. emit may keep them.
func Events(name string, r io.Reader, o table.Options, rules *site.AddressRules, now site.Time, emit func([]site.Event) error) (source.Report, error) {
	f, err := open(name, r, eventSchema(), o, emit)
	if _, lacking := errors.AsType[*table.HeaderError](err); lacking {
		return source.Report{}, fmt.Errorf("%w. Registrations go with --users, form entries with --forms and pages with --pages", err)
	} else if err != nil {
		return source.Report{}, err
	}
	defer f.Close()
	c := eventConverter{rules: rules, now: now, addresses: map[string]address{}, robots: map[string]bool{}, workbook: f.Format == "xlsx"}
	err = f.readDated(eventTime, o, now, c.convert)
	if len(c.hosts) > 1 {
		f.notice("the pages are on several hosts, which were taken as one site: %q", c.hosts)
	}
	f.report.Notices = append(f.report.Notices, c.placeholders.notices()...)
	f.report.Parameters = c.parameters.Dropped()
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
	hosts     []string        // that were viewed
	last      site.Person     // whose ids the next row is likely to repeat
	robots    map[string]bool // by agent
	workbook  bool            // which could not be looked at beforehand

	placeholders placeholders
	parameters   source.ParameterWatch
}

type address struct{ raw, page, search, host string }

func (c *eventConverter) convert(row *table.Row, t site.Time, e *site.Event) (err error) {
	if t == 0 {
		return errNoTime
	}
	if c.workbook && describesRequest(row) {
		return errors.New("it is a request, with a status; save the sheet as CSV to have it read as an access log")
	}
	if c.isRobot(row.Cell(eventAgent)) {
		return skipped("robot")
	}
	e.Time, e.Source = t, site.FromTable
	if e.Person, err = c.person(row); err != nil {
		return err
	}
	if e.Type, err = typeOf(row); err != nil {
		return err
	}
	raw := row.Cell(eventPage)
	if item := row.Cell(eventItem); !isNull(item) && (isNull(raw) || e.Type.IsFeedback()) {
		if raw, err = site.ItemPage(item); err != nil {
			return err
		}
	}
	if e.Feedback, err = readFeedback(row, e.Type); err != nil {
		return err
	}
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
		} else {
			c.parameters.Observe(at.raw, at.page, e.Owner())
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

func readFeedback(row *table.Row, kind site.EventType) (f site.Feedback, err error) {
	if cell := row.Cell(eventValue); kind.Takes(site.FieldValue) && !isNull(cell) {
		value, err := strconv.ParseFloat(cell, 64)
		if err != nil {
			return f, errors.New("the value is not a number")
		}
		f.SetValue(value)
	}
	if cell := row.Cell(eventQuantity); kind.Takes(site.FieldQuantity) && !isNull(cell) {
		quantity, err := strconv.ParseFloat(cell, 32)
		if err != nil {
			return f, errors.New("the quantity is not a number")
		}
		f.Quantity = float32(quantity)
	}
	if cell := row.Cell(eventOrder); kind.Takes(site.FieldOrder) && !isNull(cell) {
		f.Order = strings.Clone(cell)
	}
	return f, nil
}

// person copies the ids, so that events do not hold on to the file's text.
func (c *eventConverter) person(row *table.Row) (site.Person, error) {
	visitor, visitorErr := readID(row.Cell(eventVisitor))
	user, userErr := c.placeholders.user(row.Cell(eventUser), visitor)
	if visitor != c.last.Visitor {
		c.last.Visitor = strings.Clone(visitor)
	}
	if user != c.last.User {
		c.last.User = strings.Clone(user)
	}
	c.placeholders.observe(c.last)
	return c.last, cmp.Or(visitorErr, userErr)
}

// isRobot judges only what names a product and its version or claims to be a bot: an "agent" may be a clerk.
func (c *eventConverter) isRobot(agent string) bool {
	const mostAgents = 1 << 12
	if agent == "" {
		return false
	}
	agent = agent[:min(len(agent), site.MaxAddressBytes)]
	robot, known := c.robots[agent]
	if !known {
		if len(c.robots) == mostAgents {
			clear(c.robots)
		}
		robot = (strings.Contains(agent, "/") || strings.HasSuffix(agent, "bot")) && robots.Known([]byte(agent))
		c.robots[strings.Clone(agent)] = robot
	}
	return robot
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
	return typeNamed(name)
}

func typeNamed(name string) (site.EventType, error) {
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
	at = address{raw[:min(len(raw), site.MaxAddressBytes)], page, search, site.BareHost(host)}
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
