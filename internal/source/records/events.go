package records

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/accesslog/robots"
	"example.com/usher/internal/source/mapping"
	"example.com/usher/internal/source/table"
)

// The columns of a table of events are the fields of a mapping.
const (
	eventTime     = int(mapping.Time)
	eventVisitor  = int(mapping.Visitor)
	eventUser     = int(mapping.User)
	eventEmail    = int(mapping.Email)
	eventType     = int(mapping.Type)
	eventPage     = int(mapping.Page)
	eventReferrer = int(mapping.Referrer)
	eventQuery    = int(mapping.Query)
	eventGoal     = int(mapping.Goal)
	eventSlot     = int(mapping.Slot)
	eventCampaign = int(mapping.Campaign)
	eventVariant  = int(mapping.Variant)
	eventAgent    = int(mapping.Agent)
	eventItem     = int(mapping.Item)
	eventValue    = int(mapping.Value)
	eventPrice    = int(mapping.Price)
	eventRating   = int(mapping.Rating)
	eventQuantity = int(mapping.Quantity)
	eventOrder    = int(mapping.Order)
	eventSkipped  = int(mapping.Skipped)
	eventOther    = int(mapping.Other)
)

const itemNames = "item itemid productid sku productsku stockcode articleid contentid movieid videoid bookid isbn asin trackid songid artistid gameid"

func eventSchema() *table.Schema {
	names := mapping.Event{ // only a mapping fills the rest
		eventTime:     timeNames + " orderdate invoicedate purchasedate purchasedat ratedat",
		eventVisitor:  visitorNames,
		eventUser:     userNames,
		eventType:     typeNames,
		eventPage:     "page url " + pageNames + " propertiesurl propertiespath",
		eventReferrer: referrerNames,
		eventQuery:    queryNames,
		eventGoal:     goalNames,
		eventSlot:     "slot",
		eventCampaign: "campaign",
		eventVariant:  "variant",
		eventAgent:    agentNames,
		eventItem:     itemNames,
		eventValue:    "value revenue linetotal salesvalue amount",
		eventPrice:    "price unitprice itemprice",
		eventRating:   "rating stars",
		eventQuantity: "quantity qty",
		eventOrder:    "order orderid ordernumber transactionid invoiceno invoice basketid",
	}
	return &table.Schema{
		Name:    "events",
		Columns: columns(names[:]...),
		Needs:   [][]int{{eventTime}, {eventVisitor, eventUser}, {eventPage, eventItem, eventQuery, eventGoal}},
	}
}

// EventOptions say how to read a table of events.
type EventOptions struct {
	Table      table.Options
	Normalizer source.Normalizer[site.Event]
	Now        site.Time
	Mapping    *mapping.Mapping // the owner's, or nil
	// UserOf, if set, returns the user who is registered with an email address in lower case, or "".
	UserOf func(email string) string
}

// Events reads a table of events or another tool's export, and emits them in its order. They are valid until emit returns.
func Events(name string, r io.Reader, o EventOptions, emit func([]site.Event) error) (source.Report, error) {
	f, err := open(name, r, mappableSchema(o.Mapping), o.Table, emit)
	if _, lacking := errors.AsType[*table.HeaderError](err); lacking {
		return source.Report{}, fmt.Errorf("%w. With --mapping, its columns may have any names. Registrations go with --users, form entries with --forms and pages with --pages", err)
	} else if err != nil {
		return source.Report{}, err
	}
	defer f.Close()
	c := eventConverter{
		EventOptions: o, robots: map[string]bool{}, workbook: f.Format == "xlsx",
		amounts: amounts{separator: f.Separator}, others: otherEvents{}, searches: searchPairs{},
	}
	if c.mapping, err = applyMapping(f, o); err != nil {
		return source.Report{}, fmt.Errorf("%s: %w", name, err)
	} else if c.mapping != nil && c.mapping.Zone == "utc" {
		o.Table.Zone = time.UTC
	} else if c.mapping != nil && c.mapping.Zone == "local" {
		o.Table.LocalEpoch = true
	}
	err = f.readDated(eventTime, o.Table, o.Now, c.convert)
	c.addNotices(f)
	return f.finish(err)
}

func (c *eventConverter) addNotices(f *file[site.Event]) {
	c.Normalizer.Report(&f.report)
	if len(c.others) > 0 {
		f.report.Notice("Usher has no type for some of these events, and skipped them. To keep one, give --mapping a file with a line such as: types.goal = [\"demo booked\"]")
	}
	if c.unregistered > 0 {
		f.report.Notice("Lines whose email address belongs to no registered user, so that the address became the user's id: %d. "+
			"To join them to your customers, import those with --users, and this file again with --replace.", c.unregistered)
	}
	if c.unvalued > 0 {
		f.report.Notice("Goals whose value is not a number were stored without one: %d.", c.unvalued)
	}
	if notice := c.amounts.notice(); notice != "" {
		f.report.Notice("%s", notice)
	}
	f.report.Notices = append(f.report.Notices, c.placeholders.notices()...)
}

type eventConverter struct {
	EventOptions
	mapping  *mapping.Mapping // or nil
	last     site.Person      // whose ids the next row is likely to repeat
	robots   map[string]bool  // by agent
	workbook bool             // which could not be looked at beforehand

	lastOrder              string
	amounts                amounts
	others                 otherEvents
	searches               searchPairs
	unregistered, unvalued int
	placeholders           placeholders
}

func (c *eventConverter) convert(row *table.Row, t site.Time, e *site.Event) (err error) {
	k, known := rowKind(row)
	switch {
	case row.Cell(eventSkipped) != "":
		return source.SkipReason(row.Cell(eventSkipped))
	case row.Cell(eventOther) != "":
		return c.others.skip(row.Cell(eventOther))
	case !known:
		return c.others.skip(row.Cell(eventType))
	case t == 0:
		return errNoTime
	case c.workbook && describesRequest(row):
		return errors.New("it is a request, with a status; save the sheet as CSV to have it read as an access log")
	case c.isRobot(row.Cell(eventAgent)):
		return source.SkipReason("robot")
	}
	e.Time, e.Source, e.Type = t, site.FromTable, k.EventType
	if e.Person, err = c.person(row); err != nil {
		return err
	}
	raw := filled(row, eventPage)
	if item := row.Cell(eventItem); !isNull(item) && (raw == "" || e.Type.IsFeedback()) {
		if raw, err = site.ItemPage(item); err != nil {
			return err
		}
	}
	if err = c.readFeedback(row, k, &e.Feedback); err != nil {
		return err
	}
	switch e.Type {
	case site.Query:
		e.Name = strings.Clone(row.Cell(eventQuery))
	case site.Goal:
		e.Name = strings.Clone(row.Cell(eventGoal))
	case site.Impression, site.Click:
		e.Name = strings.Clone(row.Cell(eventSlot))
		if campaign, variant := filled(row, eventCampaign), filled(row, eventVariant); campaign != "" && variant != "" { // either alone is another tool's column
			if e.Variant, err = site.NewVariantID(campaign, variant); err != nil {
				return err
			}
		}
	case site.Form:
		return errors.New("form entries are imported with --forms")
	}
	e.Page, e.Referrer = withScheme(raw), withScheme(row.Cell(eventReferrer))
	if err := c.Normalizer.Normalize(e); err != nil {
		return err
	}
	e.Referrer = strings.Clone(e.Referrer)
	if e.Type == site.Query && c.mapping != nil && c.searches.completes(e, k.EventType == site.View) {
		return source.SkipReason("repeated")
	}
	return nil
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
