package export

import (
	"context"
	"io"

	"example.com/usher/internal/audience"
	"example.com/usher/internal/site"
)

// Audience writes the users who are in an audience as CSV, each as of their last view. The site must be loaded.
func (x *Exporter) Audience(ctx context.Context, w io.Writer, name string) error {
	now := x.replica.Current()
	rule, err := now.Campaigns.Audiences.Find(name)
	if err != nil {
		return err
	}
	out := newSheet(w, "user", "email")
	for u, err := range x.everyUser(ctx, usersAtOnce) {
		if err != nil {
			return err
		}
		person := site.Person{User: u.ID}
		profile, err := x.replica.ReadProfile(ctx, person)
		if err != nil {
			return err
		}
		if rule.Holds(audience.AtLastView(now.Engine, person, &profile, site.Now())) {
			out.row(u.ID, profile.User.Email)
		}
	}
	return out.finish()
}
