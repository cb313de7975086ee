package dashboard

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/report"
	"example.com/usher/internal/site"
)

const csvType = "text/csv; charset=utf-8"

type segmentsPage struct {
	*call
	Cards       []report.SegmentCard
	List        string // the segment whose mailing list is open
	Subscribers int
	Report      *segments.Report
}

func showSegments(c *call) error {
	r := &c.Engine.Model.Segments.Report
	v := segmentsPage{call: c, Cards: report.Of(c.Engine).SegmentCards(), Report: r}
	for i, card := range v.Cards {
		v.Cards[i].Pages = card.Pages[:min(len(card.Pages), 3)]
	}
	// Counting subscribers reads every user, so it waits until it is asked for.
	if v.List = c.Asked("list"); v.List != "" {
		subscribers, err := c.Site.Mailer.Subscribers(c.ctx, v.List)
		if err != nil {
			return err
		}
		v.Subscribers = len(subscribers)
	}
	return c.render("segments", v)
}

// Contrast parts a trait into what is true of the segment, and how others compare.
func (segmentsPage) Contrast(trait string) [2]string {
	theirs, usual, _ := strings.Cut(trait, ", against ")
	return [2]string{capital(theirs), usual}
}

// Results words a group's purchases and goals.
func (segmentsPage) Results(g segments.Group) []string { return report.Results(g) }

// segment checks the id that a request names.
func (c *call) segment() (id string, err error) {
	id = c.Asked("segment")
	if !slices.ContainsFunc(c.Engine.Model.Segments.Segments, func(s segments.Segment) bool { return s.ID == id }) {
		return "", site.Errorf(site.ErrNotFound, "the site has no segment %q", id)
	}
	return id, nil
}

// rename goes back to the generated name when given none.
func rename(c *call) (string, error) {
	name := c.Posted("name")
	id, err := c.segment()
	if err := cmp.Or(err, site.CheckText("the name", name, site.MaxIDBytes)); err != nil {
		return "", err
	}
	return "segments?done=renamed#" + id, c.set(func(s *site.Settings) {
		if delete(s.Segments.Names, id); name != "" {
			put(&s.Segments.Names, id, name)
		}
	})
}

// put sets an entry of a table that may be nil.
func put[V any](table *map[string]V, key string, value V) {
	if *table == nil {
		*table = map[string]V{}
	}
	(*table)[key] = value
}

// exportMembers gives every segment's unless one is named.
func exportMembers(c *call) (err error) {
	id := c.Asked("segment")
	if id != "" {
		if id, err = c.segment(); err != nil {
			return err
		}
	}
	return c.download(cmp.Or(id, "all")+"-members.csv", csvType, func(w io.Writer) error { return c.Site.Export.Segments(c.ctx, w, id) })
}

func exportSubscribers(c *call) error {
	id, err := c.segment()
	if err != nil {
		return err
	}
	return c.download(id+"-subscribers.csv", csvType, func(w io.Writer) error { return c.Site.Export.Subscribers(c.ctx, w, id) })
}
