package dashboard

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"example.com/usher/internal/auth"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/setup"
)

type setupPage struct {
	*call
	site.SiteSettings
	Proxy      bool // this server adds the tag to the site's pages
	Nginx, Tag string
	Keys       []auth.ListedKey
	NewKey     string // shown this once
	Arrivals   arrivals
}

// IsNew reports whether a key is the one that was just made.
func (v setupPage) IsNew(k auth.ListedKey) bool { return k.Hash == site.HashKey(v.NewKey) }

func showSetup(c *call) error { return renderSetup(c, "") }

func renderSetup(c *call, newKey string) (err error) {
	v := setupPage{call: c, SiteSettings: c.Engine.Settings.Site, Proxy: c.Proxied == c.Site, NewKey: newKey}
	v.Nginx = setup.NginxLines(fmt.Sprint(c.ctx.Value(http.LocalAddrContextKey)))
	if v.Keys, err = c.Site.Keys.List(c.ctx); err != nil {
		return err
	}
	if i := slices.IndexFunc(v.Keys, func(k auth.ListedKey) bool { return k.Kind == site.PublicKey }); i >= 0 && v.UsherURL != "" {
		v.Tag = setup.TagLine(v.UsherURL, v.Keys[i].Text)
	}
	if v.Arrivals, err = c.arrivals(); err != nil {
		return err
	}
	return c.render("setup", v)
}

// allowOrigin takes any address of the site.
func allowOrigin(c *call) (string, error) {
	origin := site.OriginOf(c.Posted("origin"))
	if origin == "" {
		return "", site.Errorf(site.ErrInvalid, "%q is not a site's address, such as https://example.com", c.Posted("origin"))
	}
	if slices.Contains(originsAsked(c.r), origin) {
		return "", site.Errorf(site.ErrInvalid, "%s is where this dashboard is, and a site can't share its origin; give the address of your pages", origin)
	}
	return "setup?done=saved", c.Site.Settings.AllowOrigin(c.ctx, origin)
}

func removeOrigin(c *call) (string, error) {
	return "setup?done=removed", c.set(func(s *site.Settings) { s.Site.Origins = without(s.Site.Origins, c.Posted("remove")) })
}

// setPublicURL also makes the tag's key, which is all that the tag then lacks.
func setPublicURL(c *call) (string, error) {
	if err := c.set(func(s *site.Settings) { s.Site.UsherURL = strings.TrimSuffix(c.Posted("url"), "/") }); err != nil {
		return "", err
	}
	_, err := c.Site.Keys.Public(c.ctx)
	return "setup?done=saved#tag", err
}

// createKey answers with a page, not a redirect: the key can't be read again, and must not be in an address.
func createKey(c *call) error {
	var key string
	_, err := c.attempt(func() (err error) {
		key, err = c.Site.Keys.CreateNamed(c.ctx, site.KeyKind(c.Posted("kind")), c.Posted("name"))
		return err
	})
	if err != nil {
		return err
	}
	return renderSetup(c, key)
}

func revokeKey(c *call) (string, error) {
	return "setup?done=revoked#keys", c.Site.Keys.Revoke(c.ctx, c.Posted("key"))
}
