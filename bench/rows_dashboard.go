package main

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

// dashboardRows open each view as one owner does, a request at a time.
func (b *bench) dashboardRows(db database, siteName string, s func() *server, views ...string) {
	cookie := sync.OnceValue(func() string { return s().signIn() })
	for _, view := range views {
		b.row("dashboard of "+siteName+": "+view, db, func() result {
			l := newLoad("</html>", 1, func(int) request {
				return request{method: "GET", path: "/dashboard/sites/default/" + view, header: map[string]string{"Cookie": cookie()}}
			})
			return s().open(l).beside("bare net/http", b.bare().open(l.wanting("")))
		})
	}
}

// open gives the mean time of the replies to a load's one request, the first included.
func (s *server) open(l load) result {
	const times = 20
	r := s.during(func() result {
		began := time.Now()
		for range times {
			s.probe(l)
		}
		return result{wall: time.Since(began)}
	})
	r.wall, r.cpu = r.wall/times, r.cpu/times
	return r
}

// signIn trades the secret key for the dashboard's cookie.
func (s *server) signIn() (cookie string) {
	reply := must(http.DefaultTransport.RoundTrip(s.prepare(request{
		method: "POST", path: "/dashboard/sign-in", body: url.Values{"credential": {s.key}}.Encode(),
		header: map[string]string{"Content-Type": "application/x-www-form-urlencoded"},
	})))
	defer reply.Body.Close()
	if cookie, _, _ = strings.Cut(reply.Header.Get("Set-Cookie"), ";"); cookie == "" {
		fail("signing in: %s, and no cookie", reply.Status)
	}
	return cookie
}
