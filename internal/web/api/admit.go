package api

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/usher/internal/auth"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// Credentials may stand in a body, for sendBeacon and to spare a preflight.
type Credentials struct {
	Key   string `json:"key,omitzero" doc:"A public key, where no Authorization header can be sent."`
	Token string `json:"token,omitzero" doc:"A user's token, beside the key."`
}

// admit finds the caller, checks that the route is open to them, and reads the body.
func (a *api) admit(route route, c *call, body *bytes.Buffer) (err error) {
	key := authorization(c.r)
	var sent struct {
		Credentials
		WriteKey string `json:"writeKey"`
	}
	if key != "" {
		if c.Caller, err = a.service.Authenticate(c.ctx, key, ""); err != nil {
			return err
		}
	}
	if route.in != nil {
		if err := a.receive(c, body, key == "" && route.writeKey); err != nil {
			return err
		}
		if c.body = body.Bytes(); c.Access != engine.Owner {
			_ = json.Unmarshal(c.body, &sent, segmentOptions) // a malformed body has no key, and is refused for that or later
		}
	}
	if key == "" || sent.Token != "" {
		if route.writeKey {
			sent.Key = sent.WriteKey
		}
		if c.Caller, err = a.service.Authenticate(c.ctx, cmp.Or(key, sent.Key), sent.Token); err != nil {
			return err
		}
	}
	if c.Access == engine.Owner {
		return nil
	}
	if route.access == ownerOnly {
		return site.Errorf(site.ErrForbidden, "this needs the secret key")
	}
	return c.Site.Limiter.Admit(&c.Grant, a.client(c.r))
}

// receive reads the body. One that may hold the secret key may be as large as the owner's.
func (a *api) receive(c *call, body *bytes.Buffer, mayHoldKey bool) (err error) {
	// The server has no read timeout of its own, since proxied uploads may take long.
	connection := http.NewResponseController(c.w)
	_ = connection.SetReadDeadline(time.Now().Add(bodyWait))
	large := func() error { return readBody(c.w, c.r, body, site.MaxBodyBytes) }
	small := c.r.ContentLength >= 0 && c.r.ContentLength <= site.MaxPublicBodyBytes && c.r.Header.Get("Content-Encoding") == ""
	switch {
	case small || c.Access != engine.Owner && !mayHoldKey:
		err = readBody(c.w, c.r, body, site.MaxPublicBodyBytes)
	case c.Access == engine.Owner:
		err = a.owners.hold(large)
	default:
		err = a.unproven.hold(func() { _ = connection.SetReadDeadline(time.Now()) }, large)
	}
	if err == nil {
		_ = connection.SetReadDeadline(time.Time{})
	}
	return err
}

// authorization reads a bearer key, or a Basic user name as Segment's libraries send it.
func authorization(r *http.Request) string {
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(key)
	}
	key, _, _ = r.BasicAuth()
	return key
}

func (a *api) client(r *http.Request) auth.Client {
	from := auth.Client{
		Origin: r.Header.Get("Origin"), Peer: r.RemoteAddr, ForwardedFor: strings.Join(r.Header.Values("X-Forwarded-For"), ","),
	}
	// Browsers leave the origin out of a GET to the page's own.
	if from.Origin == "" {
		from.Origin = site.OriginOf(r.Referer())
	}
	if (from.Origin == "" || from.Origin == "null") && r.Header.Get("Sec-Fetch-Site") == "same-origin" {
		from.Origin = cmp.Or(r.Header.Get("X-Forwarded-Proto"), "http") + "://" + r.Host
	}
	if host, _ := site.SplitHost(from.Origin); host == r.Host || r.Header.Get("Sec-Fetch-Site") == "same-origin" {
		from.Proxied = a.proxied
	}
	return from
}

// allowOrigin lets the pages of any listed origin read the reply. Whether the key is that site's is checked later.
func (a *api) allowOrigin(w http.ResponseWriter, r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" || !a.service.KnowsOrigin(origin) {
		return false
	}
	w.Header().Set("Access-Control-Allow-Origin", origin)
	w.Header().Add("Vary", "Origin")
	return true
}

// otherMethods answers a path's preflights, and refuses the methods that it lacks.
func (a *api) otherMethods(methods []string) http.HandlerFunc {
	allowed := strings.Join(slices.Sorted(slices.Values(methods)), ", ")
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Allow", allowed)
		switch {
		case r.Method != http.MethodOptions:
			writeProblem(w, http.StatusMethodNotAllowed, "this route takes "+allowed)
		case a.allowOrigin(w, r):
			w.Header().Set("Access-Control-Allow-Methods", allowed)
			w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
			w.Header().Set("Access-Control-Max-Age", "7200")
			fallthrough
		default:
			w.WriteHeader(http.StatusNoContent)
		}
	}
}
