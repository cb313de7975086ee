// Package export writes out what a site holds: tables as CSV, and one person's data.
package export

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/mailing"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/replica"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source/table"
	"example.com/usher/internal/store"
)

// An Exporter writes one site's tables.
type Exporter struct {
	events  *store.Events
	people  *store.People
	replica *replica.Replica
	mailer  *mailing.Mailer
}

// New returns a site's exporter.
func New(events *store.Events, people *store.People, r *replica.Replica, mailer *mailing.Mailer) *Exporter {
	return &Exporter{events, people, r, mailer}
}

// A sheet writes CSV in which no cell can run as a spreadsheet's formula.
type sheet struct{ *csv.Writer }

func newSheet(w io.Writer, header ...string) sheet {
	s := sheet{csv.NewWriter(w)}
	s.row(header...)
	return s
}

// row leaves errors to finish, since the writer keeps the first.
func (s sheet) row(cells ...string) { s.Write(guarded(cells...)) }

func guarded(cells ...string) []string {
	for i, cell := range cells {
		cells[i] = table.SafeCell(cell)
	}
	return cells
}

func (s sheet) finish() error {
	s.Flush()
	return s.Error()
}

var errFound = errors.New("found")

// Events writes the site's events as CSV, oldest first. Form entries are not among them.
// The columns of feedback, and of campaigns, are there only if some event has any.
func (x *Exporter) Events(ctx context.Context, w io.Writer) error {
	events, err := x.events.BeginScan(ctx)
	if err != nil {
		return err
	}
	header := []string{"time", "visitor", "user", "type", "page", "referrer", "query", "goal", "slot"}
	var withFeedback, withVariants bool
	err = events.Read(ctx, math.MinInt64, math.MaxInt64, func(batch []site.Event) error {
		for i := range batch {
			withFeedback, withVariants = withFeedback || batch[i].Feedback != site.Feedback{}, withVariants || batch[i].Variant != ""
		}
		if withFeedback && withVariants {
			return errFound
		}
		return nil
	})
	if err != nil && !errors.Is(err, errFound) {
		return err
	}
	if withFeedback {
		header = append(header, "value", "quantity", "order")
	}
	if withVariants {
		header = append(header, "campaign", "variant")
	}
	out := newSheet(w, header...)
	var cells []string
	err = events.InOrder(ctx, func(e *site.Event) error {
		if e.Type == site.Mark {
			return nil
		}
		cells = guarded(append(cells[:0], e.Time.String(), e.Visitor, e.User, e.Type.String(), e.Page, e.Referrer, "", "", "")...)
		if column := slices.Index(header, e.Type.NameField()); column >= 0 {
			cells[column] = table.SafeCell(e.Name)
		}
		if withFeedback {
			cells = append(cells, feedbackCells(e.Feedback)...)
		}
		if withVariants {
			cells = append(cells, guarded(e.Variant.Split())...)
		}
		return out.Write(cells)
	})
	return cmp.Or(err, out.finish())
}

// feedbackCells leaves its numbers unguarded, so that a spreadsheet can add up returns too.
func feedbackCells(f site.Feedback) []string {
	var value, quantity string
	if f.HasValue {
		value = strconv.FormatFloat(f.Value, 'f', -1, 64)
	}
	if f.Quantity != 0 {
		quantity = strconv.FormatFloat(float64(f.Quantity), 'f', -1, 32)
	}
	return []string{value, quantity, table.SafeCell(f.Order)}
}

// Users writes the registrations as CSV that reads back as the same users.
func (x *Exporter) Users(ctx context.Context, w io.Writer) error {
	users, err := x.people.AllUsers(ctx)
	if err != nil {
		return err
	}
	all := site.Attributes{}
	for _, u := range users {
		maps.Copy(all, u.Attributes)
	}
	attributes := slices.Sorted(maps.Keys(all))
	out := newSheet(w, append([]string{"user", "email", "interests", "lists"}, attributes...)...)
	for _, u := range users {
		var interests []byte
		if len(u.Interests) > 0 {
			if interests, err = json.Marshal(u.Interests); err != nil {
				return err
			}
		}
		cells := []string{u.ID, u.Email, string(interests), strings.Join(u.Lists, ";")}
		for _, name := range attributes {
			cells = append(cells, u.Attributes[name])
		}
		out.row(cells...)
	}
	return out.finish()
}

// Segments writes each user's initial class and segment as CSV, either of which may be empty: of
// all segments, or of the one with the given id. The site must be loaded.
func (x *Exporter) Segments(ctx context.Context, w io.Writer, only string) error {
	e, out := x.replica.Engine(), newSheet(w, "user", "initial", "segment", "name")
	for u, err := range x.everyUser(ctx, usersAtOnce) {
		if err != nil {
			return err
		}
		var initial string
		if class := e.Model.Segments.InitialOf(u.Attributes); class != segments.None {
			initial = e.Model.Segments.Initial[class].ID
		}
		segment := cmp.Or(e.Segment(e.Model.Segments.OfUser(u), engine.Owner), &engine.Segment{})
		if only == "" || only == segment.ID {
			out.row(u.ID, initial, segment.ID, segment.Name)
		}
	}
	return out.finish()
}

// Subscribers writes the users on a mailing list as CSV. The site must be loaded.
func (x *Exporter) Subscribers(ctx context.Context, w io.Writer, listID string) error {
	users, err := x.mailer.Subscribers(ctx, listID)
	if err != nil {
		return err
	}
	out := newSheet(w, "user", "email")
	for _, u := range users {
		out.row(u.ID, u.Email)
	}
	return out.finish()
}
