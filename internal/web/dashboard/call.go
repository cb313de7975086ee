package dashboard

import (
	"bytes"
	"context"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/trainer"
	"example.com/usher/internal/web/api"
	"example.com/usher/internal/web/setup"
)

// defaultSite is the one that a command without --site is about.
const defaultSite = "default"

// A call is one request while it is being answered. The data of each screen embeds it, so
// templates see what it exports.
type call struct {
	*dashboard
	ctx    context.Context
	w      http.ResponseWriter
	r      *http.Request
	status int

	Session  service.Session
	Token    string // that the session's forms carry
	Site     *service.Site
	Engine   *engine.Engine // the site's, as the request found it
	Training trainer.Status // likewise
	Revision int64          // of the engine's settings and the keys, which forms carry too
	Screen   string         // the one being rendered
	Problem  string         // why the request was refused
}

// public runs a handler, and shows its error as a page.
func (d *dashboard) public(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := &call{dashboard: d, ctx: r.Context(), w: w, r: r, status: http.StatusOK}
		err := c.refuseScripts()
		if err == nil && r.ParseForm() != nil {
			err = site.Errorf(site.ErrInvalid, "the form is malformed, or past the limit of %d KiB", maxFormBytes>>10)
		}
		if err == nil {
			err = h(c)
		}
		if err != nil && c.ctx.Err() == nil {
			c.fail(err)
			if c.render("problem", c) != nil {
				http.Error(w, c.Problem, c.status)
			}
		}
	}
}

// fail notes an error for the page to show. One that is the operator's is only logged.
func (c *call) fail(err error) {
	if c.status = api.StatusOf(err); c.status != http.StatusInternalServerError {
		c.Problem = err.Error()
		return
	}
	c.service.Log().Error("the dashboard failed", "route", c.r.Pattern, "error", err)
	c.Problem = "something went wrong; the server's log says what"
}

func notFound(*call) error { return site.Errorf(site.ErrNotFound, "there is no such page") }

// render writes nothing until the whole template has run.
func (c *call) render(screen string, data any) error {
	c.Screen = screen
	var page bytes.Buffer
	if err := c.templates.ExecuteTemplate(&page, screen+".html", data); err != nil {
		return err
	}
	c.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	c.w.WriteHeader(c.status)
	page.WriteTo(c.w)
	return nil
}

// download sends a whole file or none, so that a failure can't pass for a short export.
func (c *call) download(name, contentType string, write func(io.Writer) error) error {
	var file bytes.Buffer
	if err := write(&file); err != nil {
		return err
	}
	c.w.Header().Set("Content-Type", contentType)
	c.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	file.WriteTo(c.w)
	return nil
}

// redirect keeps a relative address relative, which http.Redirect does not.
func redirect(w http.ResponseWriter, to string) {
	w.Header().Set("Location", to)
	w.WriteHeader(http.StatusSeeOther)
}

// Root leads from the page to the dashboard's folder.
func (c *call) Root() string {
	return "./" + strings.Repeat("../", strings.Count(strings.TrimPrefix(c.r.URL.EscapedPath(), Path), "/"))
}

// OfferedSites leaves out of the switch the blank sites that nobody asked for,
// such as the default one that a server makes beside those with names.
func (c *call) OfferedSites() []service.Listing {
	return slices.DeleteFunc(slices.Clone(c.Session.Sites), func(s service.Listing) bool {
		askedFor := c.Site != nil && s.Name == c.Site.Name() || s.Name == c.Session.Home.Name() && s.Name != defaultSite
		return s.Blank && !askedFor
	})
}

// Command writes a command line for this site.
func (c *call) Command(words string) string {
	name := c.Site.Name()
	if name == defaultSite {
		return "usher " + words
	}
	return "usher " + words + " --site " + setup.ShellWord(name)
}
