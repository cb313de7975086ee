package api_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/report"
	"example.com/usher/internal/web/webtest"
)

// browse posts views as the tag does, from an address. Without an id, they name nobody.
func browse(s *webtest.Server, address string, id int, pages ...string) webtest.Reply {
	var events []string
	for i, page := range pages {
		event := fmt.Sprintf(`{"page":%q`, page)
		if i > 0 {
			event += fmt.Sprintf(`,"referrer":%q`, pages[i-1])
		}
		if id > 0 {
			event += fmt.Sprintf(`,"visitor":"tag-%032d"`, id)
		}
		events = append(events, event+"}")
	}
	return s.Call(s.Public, postEvents, `{"events":[`+strings.Join(events, ",")+`]}`, "X-Forwarded-For", address)
}

func startUnhurried(t *testing.T) *webtest.Server {
	s := webtest.Start(t)
	s.Set("site.public_per_second = 100_000")
	return s
}

func TestOneNetworkCannotPutAPageOnTop(t *testing.T) {
	s := startUnhurried(t)
	s.OK(s.Secret, putPages, library)
	s.Learn(walks(map[string]int{"/tea/ /tea/green": 30, "/tea/ /tea/black": 20}))
	first := func() string {
		answer := ask(t, s.Site, s.Public, `{"page":"/tea/"}`)
		return answer.Next[0].Page + " " + answer.Recommendations[0].Page
	}
	before := first()
	for i := range 300 {
		browse(s, fmt.Sprintf("2001:db8:1:%x::1", i), i*(i%2), "/tea/", "/bikes/chain")
	}
	for _, when := range []string{"at once", "after training"} {
		if got := first(); got != before {
			t.Errorf("%s, %s became %s", when, before, got)
		}
		s.Learn("")
	}
	if totals := report.Of(s.Engine()).Summary().Totals; totals.People > 55 || totals.Views > 300 {
		t.Errorf("50 people with 100 views became %+v", totals)
	}
	if own := s.OK(s.Public, postPersonalize, fmt.Sprintf(`{"page":"/tea/","visitor":"tag-%032d"}`, 299)); strings.Contains(own[strings.Index(own, "recommendations"):], "/bikes/chain") {
		t.Errorf("a visitor over the cap lost their own history: %s", own)
	}

	for i := range 40 {
		browse(s, fmt.Sprint("192.0.2.", i), 1000+i, "/tea/", "/bikes/chain")
	}
	if got := first(); !strings.HasPrefix(got, "/bikes/chain") {
		t.Errorf("after forty networks, the first are still %s", got)
	}
}

func TestNobodyCanUseUpEveryonesQuota(t *testing.T) {
	s := startUnhurried(t)
	s.Set("site.public_per_day = 10_000")
	batch := `{"events":[` + list(1000, `{"page":"/"}`) + `]}`
	send := func(key, address string) webtest.Reply {
		return s.Call(key, postEvents, batch, "X-Forwarded-For", address)
	}
	var last webtest.Reply
	for i := range 51 {
		last = send(s.Public, fmt.Sprintf("2001:db8:0:%x::1", i))
	}
	refused(t, last, 429, "2500 events a day from one network")
	for i := range 20 { // enough to use up the quota of events over the cap
		send(s.Public, fmt.Sprint("192.0.2.", i))
		send(s.Public, fmt.Sprint("192.0.2.", i))
	}
	if got := browse(s, "198.51.100.1", 1, "/"); got.Status != 200 {
		t.Errorf("a real visitor got %d %s", got.Status, got.Body)
	}
	if got := send(s.Token("ann", time.Hour), "2001:db8::1"); got.Status != 200 {
		t.Errorf("a signed-in user got %d %s", got.Status, got.Body)
	}
}

func TestAMissingForwardedForIsPointedOut(t *testing.T) {
	s := startUnhurried(t)
	for id := 1; id <= 20; id++ {
		browse(s, "", id, "/", "/news")
	}
	s.Learn("")
	if missing := strings.Join(report.Of(s.Engine()).Summary().Missing, " "); !strings.Contains(missing, "X-Forwarded-For") {
		t.Errorf("the summary says: %s", missing)
	}
	if log := s.Logged(); strings.Count(log, "no X-Forwarded-For") != 1 || strings.Contains(log, "127.0.0.1") {
		t.Errorf("the log says: %s", log)
	}
}

// The same views reach Usher from the tag, and afterwards in a log.
func TestTheTagAndTheLogCountOnce(t *testing.T) {
	for _, consenting := range []int{0, 30, 90} {
		s, random := startUnhurried(t), rand.New(rand.NewPCG(1, 2))
		var log strings.Builder
		for visitor := range 90 {
			address, id := fmt.Sprint("192.0.2.", visitor), 0
			if visitor < consenting {
				id = visitor + 1
			}
			pages := []string{fmt.Sprint("/a/", random.IntN(60)), fmt.Sprint("/b/", random.IntN(60)), fmt.Sprint("/c/", visitor)}
			for i, page := range pages {
				referrer := "-"
				if i > 0 {
					referrer = webtest.Origin + pages[i-1]
				}
				fmt.Fprintf(&log, "%s - - [%s] \"GET %s HTTP/1.1\" 200 5000 %q \"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0\"\n",
					address, time.Now().Format("02/Jan/2006:15:04:05 -0700"), page, referrer)
			}
			browse(s, address, id, pages...)
		}
		s.Learn(log.String())
		if got := report.Of(s.Engine()).Summary().Totals; got.Views != 270 || got.People < 90 || got.People > 93 {
			t.Errorf("90 people made 270 views, and with %d consenting they are %+v", consenting, got)
		}
	}
}

func TestAPrivatePageIsExactlyLikeOneThatDoesNotExist(t *testing.T) {
	s := startUnhurried(t)
	s.OK(s.Secret, putPages, library)
	s.Learn(walks(map[string]int{"/tea/ /tea/green": 30, "/bikes/chain /tea/black": 30}))
	view(s.Site, s.Secret, `"user":"ann"`, "/tea/", "/orders/1", "/bikes/brakes")
	view(s.Site, s.Token("bob", time.Hour), `"visitor":"`+tagVisitor+`"`, "/tea/", "/orders/2", "/bikes/brakes")
	browse(s, "192.0.2.1", 1, "/tea/", "/orders/3", "/bikes/brakes")
	browse(s, "192.0.2.2", 0, "/tea/", "/orders/4", "/bikes/brakes")
	for order := 1; order <= 5; order++ { // a stranger claims to have seen each, and the fifth does not exist
		browse(s, fmt.Sprint("198.51.100.", order), 100+order, "/tea/", fmt.Sprint("/orders/", order), "/tea/")
	}
	for _, when := range []string{"before training", "after training"} {
		for _, question := range []string{
			`"page":"/orders/N"`, `"page":"/tea/","history":["/orders/N"]`, `"page":"/tea/","links":["/orders/N"]`,
		} {
			answer := func(order int) string {
				body := `{"explain":true,"shortcuts":true,` + strings.ReplaceAll(question, "N", fmt.Sprint(order)) + `}`
				return strings.ReplaceAll(s.OK(s.Public, postPersonalize, body), fmt.Sprint("/orders/", order), "")
			}
			for order := 1; order < 5; order++ {
				if answer(order) != answer(5) {
					t.Errorf("%s, %s gives order %d away:\n%s%s", when, question, order, answer(order), answer(5))
				}
			}
		}
		for order := 1; order <= 5; order++ {
			own := ask(t, s.Site, s.Public, fmt.Sprintf(`{"page":"/orders/%d","visitor":"tag-%032d","links":["/bikes/brakes"]}`, order, 100+order))
			if own.Links[0].Probability > 0.05 {
				t.Errorf("%s, claiming to have viewed order %d tells what was read next: %+v", when, order, own.Links)
			}
		}
		s.Learn("")
	}

	for i := range 6 {
		browse(s, fmt.Sprint("203.0.113.", i), 200+i, "/orders/1", "/tea/black")
	}
	s.Learn("")
	links := ask(t, s.Site, s.Public, `{"page":"/orders/1","links":["/tea/black","/bikes/brakes"]}`).Links
	if links[0].Probability < 0.2 || links[1].Probability > 0.05 {
		t.Errorf("a page that many networks reported must tell only what they read next: %+v", links)
	}
}
