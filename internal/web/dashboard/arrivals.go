package dashboard

import (
	"cmp"
	"slices"

	"example.com/usher/internal/report"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/setup"
)

// arrivals say whether events come in now.
type arrivals struct {
	Tag, BackEnd *site.Event // the latest since a key of theirs was revoked, with no page that may be private
	Obstacle     string      // why the tag can't work
	Consent      consent     // of the latest views
}

// Works is true while the tag could send an event, and did so in the last day.
func (v arrivals) Works() bool {
	return v.Obstacle == "" && v.Tag != nil && site.Now()-v.Tag.Time < site.Day
}

// consent counts the tag's views, and those of them that named their visitor.
type consent struct{ Views, Given int }

func (c consent) Share() float64 { return float64(c.Given) / float64(max(c.Views, 1)) }
func (consent) Line() string     { return setup.ConsentLine }

func (c *call) arrivals() (v arrivals, err error) {
	events, err := c.Site.LatestEvents(c.ctx)
	for _, e := range events {
		if e.Source == site.FromBrowser && e.Type == site.View {
			if v.Consent.Views++; !e.Nobody() {
				v.Consent.Given++
			}
		}
	}
	latest := func(source site.Source, kind site.KeyKind) *site.Event {
		revoked, unread := c.Site.Keys.LastRevoked(c.ctx, kind)
		err = cmp.Or(err, unread)
		for _, e := range slices.Backward(events) {
			if e.Source != source || e.Position <= revoked {
				continue
			}
			if _, public := report.Of(c.Engine).Find(e.Page); !public {
				e.Page = ""
			}
			return &site.Event{Time: e.Time, Type: e.Type, Page: e.Page}
		}
		return nil
	}
	v.Tag, v.BackEnd = latest(site.FromBrowser, site.PublicKey), latest(site.FromBackEnd, site.SecretKey)
	if c.Site.Keys.Tag() == "" {
		v.Obstacle = "the site has no public key"
	} else if len(c.Engine.Settings.Site.Origins) == 0 && c.Proxied != c.Site {
		v.Obstacle = "no origin is allowed"
	}
	return v, err
}

// arrivalState answers the script that keeps that step of Set-up current.
func arrivalState(c *call) error {
	v, err := c.arrivals()
	if err != nil {
		return err
	}
	return c.render("arrivals", v)
}
