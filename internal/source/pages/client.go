package pages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"example.com/usher/internal/site"
)

const (
	userAgent      = "Usherbot/1.0 (reads this site's pages for its owner)"
	requestTimeout = 30 * time.Second
	maxRedirects   = 10
	maxRetries     = 2
	maxPause       = 30 * time.Second // whatever Retry-After or Crawl-delay asks for
	maxRobotsBytes = 1 << 20
	connections    = 4
)

// Why an address is left alone.
var (
	errAction     = errors.New("fetching it might sign out, change a cart, delete or download")
	errActs       = errors.New("its response shows that it signs out or is a cart")
	errCopy       = errors.New("its canonical link names a host that is not in site.origins")
	errInward     = errors.New("a public site cannot send the crawler to a private address")
	errGate       = errors.New("it is an admin or sign-in page")
	errPooled     = errors.New("it matches one of addresses.patterns")
	errNoAddress  = errors.New("its address is a search, or too long")
	errElsewhere  = errors.New("it is not on the site that is being read")
	errDisallowed = errors.New("robots.txt disallows it")
)

func checkPublic(t target) error {
	switch {
	case t.address == "":
		return errNoAddress
	case strings.Contains(t.address, "/{"):
		return errPooled
	case site.IsGate(t.address):
		return errGate
	}
	return nil
}

// A client makes polite requests to one origin. Only robots.txt and sitemaps may lead it to another.
type client struct {
	origin  *url.URL
	http    *http.Client
	limiter *rate.Limiter
	robots  *robots
}

func newClient(u *url.URL, perSecond float64) *client {
	origin := originOf(u)
	limit := rate.Limit(perSecond)
	if site.IsLoopback(site.BareHost(origin.Host)) {
		limit = rate.Inf
	}
	return &client{origin: origin, limiter: rate.NewLimiter(limit, 1), http: &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: connections},
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func originOf(u *url.URL) *url.URL {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return &url.URL{Scheme: u.Scheme, Host: strings.TrimSuffix(strings.ToLower(u.Host), usualPort)}
}

// readRobots follows RFC 9309: no file allows everything, and a server in trouble nothing.
func (c *client) readRobots(ctx context.Context) error {
	res, err := c.getAnywhere(ctx, c.origin.JoinPath("robots.txt"))
	if err != nil {
		return err
	}
	defer res.Body.Close()
	var text []byte
	if res.StatusCode/100 == 2 {
		text, err = io.ReadAll(io.LimitReader(res.Body, maxRobotsBytes))
	} else if inTrouble(res.StatusCode) {
		err = statusError(res.StatusCode)
	}
	c.obey(parseRobots(text))
	return err
}

func (c *client) obey(robots *robots) {
	c.robots = robots
	if robots.delay > 0 && c.limiter.Limit() != rate.Inf {
		c.limiter.SetLimit(min(c.limiter.Limit(), rate.Every(robots.delay)))
	}
}

type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
}

func inTrouble(status int) bool { return status >= 500 || status == http.StatusTooManyRequests }

// A redirectError is a redirect that was not followed.
type redirectError struct {
	to        *url.URL
	why       error
	permanent bool
}

func (e *redirectError) Error() string {
	return fmt.Sprintf("it redirects to %q, and %v", e.to.Redacted(), e.why)
}

var errOtherOrigin = errors.New("that is another origin")

// A response is where a request ended.
type response struct {
	*http.Response
	temporary bool // a redirect on the way was
}

// get asks for a path and query, unless it is still as it was at since. It follows
// the redirects that stay on the origin and that check, if there is one, allows.
func (c *client) get(ctx context.Context, request string, since version, check func(*url.URL) error) (response, error) {
	u, err := url.Parse(c.origin.String() + request)
	if err != nil || u.Host != c.origin.Host {
		return response{}, errElsewhere
	}
	return c.follow(ctx, u, since, func(to *url.URL) error {
		if *originOf(to) != *c.origin {
			return errOtherOrigin
		} else if check != nil {
			return check(to)
		}
		return nil
	})
}

// getAnywhere asks for a robots.txt or a sitemap, which a site may keep on another host.
func (c *client) getAnywhere(ctx context.Context, u *url.URL) (response, error) {
	if err := c.checkOutward(u); err != nil {
		return response{}, err
	}
	return c.follow(ctx, u, version{}, c.checkOutward)
}

func (c *client) checkOutward(u *url.URL) error {
	if isInward(u) && !isInward(c.origin) {
		return errInward
	}
	return nil
}

func isInward(u *url.URL) bool {
	ip, err := netip.ParseAddr(u.Hostname())
	return err == nil && (!ip.IsGlobalUnicast() || ip.IsPrivate()) || site.IsLoopback(site.BareHost(u.Host))
}

func (c *client) follow(ctx context.Context, u *url.URL, since version, check func(*url.URL) error) (response, error) {
	temporary := false
	for range maxRedirects {
		res, err := c.send(ctx, u, since)
		if err != nil {
			return response{}, err
		}
		to, err := res.Location()
		if err != nil || res.StatusCode/100 != 3 || res.StatusCode == http.StatusNotModified {
			return response{res, temporary}, nil
		}
		res.Body.Close()
		temporary = temporary || res.StatusCode != http.StatusMovedPermanently && res.StatusCode != http.StatusPermanentRedirect
		if why := check(to); why != nil {
			return response{}, &redirectError{to, why, !temporary}
		}
		u, since = to, version{} // the validators were another address's
	}
	return response{}, fmt.Errorf("it redirects more than %d times", maxRedirects)
}

// send tries again where the server asks for a pause.
func (c *client) send(ctx context.Context, u *url.URL, since version) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	for name, value := range map[string]string{
		"User-Agent": userAgent, "Accept": "text/html,application/xhtml+xml,*/*;q=0.8", "If-None-Match": since.ETag, "If-Modified-Since": since.Modified,
	} {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	for retries := 0; ; retries++ {
		if err := c.limiter.Wait(ctx); err != nil {
			return nil, err
		}
		res, err := c.http.Do(req)
		if err != nil {
			return nil, &unreachableError{cmp.Or(errors.Unwrap(err), err)}
		}
		pause, asked := retryAfter(res.Header)
		if !inTrouble(res.StatusCode) || !asked || retries == maxRetries {
			return res, nil
		}
		res.Body.Close()
		select {
		case <-time.After(min(pause, maxPause)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// retryAfter reads seconds, or a date, which goes by the server's clock.
func retryAfter(header http.Header) (pause time.Duration, ok bool) {
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	until, err := http.ParseTime(header.Get("Retry-After"))
	return until.Sub(now), err == nil
}

// An unreachableError is a request that got no answer.
type unreachableError struct{ error }
