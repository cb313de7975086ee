package export

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/audience"
	"example.com/usher/internal/site"
)

// usersAtOnce bounds the memory of an export. A site with more is read more than once.
const usersAtOnce = 1 << 20

// Audience writes the users who are in an audience as CSV, each as of their last view. The site must be loaded.
func (x *Exporter) Audience(ctx context.Context, w io.Writer, name string) error {
	now := x.replica.Current()
	rule, err := now.Campaigns.Audiences.Find(name)
	if err != nil {
		return err
	}
	out := newSheet(w, "user", "email")
	for after := ""; ; {
		ids, err := x.userIDs(ctx, after, usersAtOnce)
		if err != nil {
			return err
		}
		for _, id := range ids {
			person := site.Person{User: id}
			profile, err := x.replica.ReadProfile(ctx, person)
			if err != nil {
				return err
			}
			if rule.Holds(audience.AtLastView(now.Engine, person, &profile, site.Now())) {
				out.row(id, profile.User.Email)
			}
		}
		if len(ids) < usersAtOnce {
			return out.finish()
		}
		after = ids[len(ids)-1]
	}
}

// userIDs lists the first n users after an id, whether they are registered or only events name them.
func (x *Exporter) userIDs(ctx context.Context, after string, n int) ([]string, error) {
	ids := map[string]bool{}
	first := func() []string { return slices.Sorted(maps.Keys(ids))[:min(n, len(ids))] }
	bound := "" // the greatest id that can still be among them
	add := func(id string) {
		if id <= after || bound != "" && id > bound || ids[id] {
			return
		}
		if ids[strings.Clone(id)] = true; len(ids) == 2*n {
			bound = first()[n-1]
			maps.DeleteFunc(ids, func(id string, _ bool) bool { return id > bound })
		}
	}
	_, err1 := x.people.Users(ctx, 0, func(u site.User) error { add(u.ID); return nil })
	_, err2 := x.events.Scan(ctx, func(events []site.Event) error {
		for i := range events {
			add(events[i].User)
		}
		return nil
	})
	return first(), cmp.Or(err1, err2)
}
