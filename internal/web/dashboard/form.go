package dashboard

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	"example.com/usher/internal/config"
	"example.com/usher/internal/site"
)

// act makes a change and goes where that says. A change that is refused, as is any
// from a stale page, leads back to its form, which can show again what was Posted.
// The form needs only the template "token".
func act(change func(*call) (next string, err error), form handler) handler {
	return func(c *call) error {
		var next string
		made, err := c.attempt(func() (err error) {
			next, err = change(c)
			return err
		})
		switch {
		case err != nil:
			return err
		case !made:
			return form(c)
		}
		redirect(c.w, next)
		return nil
	}
}

// attempt runs a change unless the form is stale. A refusal is noted for the page to show.
func (c *call) attempt(change func() error) (made bool, err error) {
	seen, err := strconv.ParseInt(c.Posted("revision"), 10, 64)
	if err != nil {
		err = config.ErrStale
	} else {
		err = c.Site.Settings.IfUnchanged(c.ctx, seen, change)
	}
	if errors.Is(err, site.ErrInvalid) || errors.Is(err, site.ErrNotFound) {
		if c.fail(err); errors.Is(err, config.ErrStale) {
			c.status = http.StatusConflict
		}
	} else if err != nil {
		return false, err
	}
	return err == nil, c.look()
}

// look takes the site as it is now, even if another node has only just changed it.
func (c *call) look() error {
	if err := c.Site.Refresh(c.ctx); err != nil {
		return err
	}
	c.Training = c.Site.Trainer.Status()
	now := c.Site.Current()
	c.Engine, c.Revision = now.Engine, config.Revision(now.State)
	return nil
}

// set changes the site's settings.
func (c *call) set(change func(*site.Settings)) error {
	return c.Site.Settings.Update(c.ctx, func(s *site.Settings) error {
		change(s)
		return nil
	})
}

// Posted reads a field from the body alone.
func (c *call) Posted(field string) string { return strings.TrimSpace(c.r.PostFormValue(field)) }

// Asked reads a field from the body or the query.
func (c *call) Asked(field string) string { return strings.TrimSpace(c.r.FormValue(field)) }
