package dashboard

import (
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"example.com/usher/internal/auth"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
)

const cookieName = "usher_dashboard"

// SignInLink makes a one-time link to the dashboard of the Usher at base. Its
// code is in the fragment, which reaches no server's log and no link preview.
func SignInLink(ctx context.Context, s *service.Site, base string) (string, error) {
	code, err := s.Passes.Code(ctx)
	return strings.TrimSuffix(base, "/") + Path + "sign-in#" + code, err
}

func showSignIn(c *call) error { return c.render("sign-in", c) }

func signIn(c *call) error {
	credential := c.Posted("credential")
	if _, code, isLink := strings.Cut(credential, "#"); isLink {
		credential = code
	}
	token, err := c.service.SignIn(c.ctx, credential)
	if errors.Is(err, auth.ErrUnauthorized) {
		c.fail(err)
		return showSignIn(c)
	} else if err != nil {
		return err
	}
	c.setCookie(token, int(auth.SessionLife.Seconds()))
	redirect(c.w, "./")
	return nil
}

func signOut(c *call) error {
	if err := c.Session.SignOut(c.ctx); err != nil {
		return err
	}
	c.setCookie("", -1)
	redirect(c.w, "sign-in")
	return nil
}

// setCookie names no path, so the browser takes the folder that it posted to:
// the dashboard's, whatever the prefix. The site's own pages never get the cookie.
func (c *call) setCookie(token string, seconds int) {
	secure := strings.HasPrefix(c.r.Header.Get("Origin"), "https:") || c.r.Header.Get("X-Forwarded-Proto") == "https"
	http.SetCookie(c.w, &http.Cookie{Name: cookieName, Value: token, MaxAge: seconds, HttpOnly: true, Secure: secure, SameSite: http.SameSiteLaxMode})
}

// signedIn sends whoever has no session to sign in.
func (d *dashboard) signedIn(next handler) http.HandlerFunc {
	return d.public(func(c *call) (err error) {
		var token string
		if cookie, err := c.r.Cookie(cookieName); err == nil {
			token = cookie.Value
		}
		if c.Session, err = d.service.Session(c.ctx, token); errors.Is(err, auth.ErrUnauthorized) {
			to := c.Root() + "sign-in"
			if c.r.Method == http.MethodPost {
				to += "?unsent=yes"
			}
			redirect(c.w, to)
			return nil
		} else if err != nil {
			return err
		}
		c.Token = site.HashKey("form " + token)
		if c.r.Method == http.MethodPost && subtle.ConstantTimeCompare([]byte(c.Posted("token")), []byte(c.Token)) == 0 {
			return site.Errorf(site.ErrForbidden, "the form belongs to another session; load its page again")
		}
		return next(c)
	})
}

// onSite treats a site that the session may not open like one that does not exist.
func onSite(next handler) handler {
	return func(c *call) (err error) {
		if c.Site, err = c.Session.Open(c.ctx, c.r.PathValue("site")); errors.Is(err, site.ErrNotFound) {
			return notFound(c)
		} else if err != nil {
			return err
		}
		if err := c.look(); err != nil {
			return err
		}
		return next(c)
	}
}

// enter opens the session's own site, unless only another has something to show.
func enter(c *call) error {
	sites := c.OfferedSites()
	if home := slices.IndexFunc(sites, func(s service.Listing) bool { return s.Name == c.Session.Home.Name() }); home >= 0 {
		sites = slices.Insert(sites, 0, sites[home])
	}
	sites = append(sites, service.Listing{Name: c.Session.Home.Name()})
	first := max(0, slices.IndexFunc(sites, func(s service.Listing) bool { return s.Trained }))
	redirect(c.w, "sites/"+url.PathEscape(sites[first].Name)+"/overview")
	return nil
}

// sitePattern turns "GET overview" into the pattern of that screen of any site.
func sitePattern(route string) string {
	return strings.Replace(route, " ", " "+Path+"sites/{site}/", 1)
}
