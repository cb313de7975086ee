package dashboard_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/dashboard"
	"example.com/usher/internal/web/webtest"
)

var views = []string{"overview", "segments", "navigation", "content", "catalogue", "lists", "preview", "people", "sources", "setup"}

const (
	privatePage = "/orders/u0-receipt" // viewed by u0 alone
	markup      = `<b class="injected">`
)

// fill gives a site a simulated audience with something for every view: three
// kinds of registered user, who each read one topic for a month.
func fill(t testing.TB, s *webtest.Site, users int) {
	t.Helper()
	topics, jobs := []string{"garden", "kitchen", "travel"}, []string{"grower", "cook", "pilot"}
	pages := []site.Page{{URL: "/", Title: "Home " + markup}, {URL: "/offer", Title: "Spring offer", Text: "A discount"}}
	for _, topic := range topics {
		for n := range 5 {
			pages = append(pages, site.Page{
				URL: fmt.Sprintf("/%s/%d", topic, n), Title: fmt.Sprintf("On the %s, part %d", topic, n),
				Text: fmt.Sprintf("All about the %s, lesson%d", topic, n), Categories: []string{topic},
			})
		}
	}
	_, err := s.Ingest.PutPages(t.Context(), pages)
	webtest.Must(t, err)

	start, rng := time.Now().AddDate(0, 0, -40).UTC(), rand.New(rand.NewPCG(1, 2))
	var registrations, events strings.Builder
	registrations.WriteString("user,email,lists,job,age\n")
	events.WriteString("time,user,type,page,query,goal\n")
	for u := range users {
		kind := u % len(topics)
		fmt.Fprintf(&registrations, "u%d,u%[1]d@site.test,%s,%s,%d\n", u, []string{"all", ""}[u%2], jobs[kind], 25+20*kind+rng.IntN(5))
		for week := range 5 {
			at := start.AddDate(0, 0, 7*week+rng.IntN(7))
			add := func(what string) {
				at = at.Add(time.Minute)
				fmt.Fprintf(&events, "%s,u%d,%s\n", at.Format(time.RFC3339), u, what)
			}
			add("view,/,,")
			if u == 0 {
				add("view," + privatePage + ",,")
			}
			for n := range 1 + rng.IntN(4) {
				add(fmt.Sprintf("view,/%s/%d,,", topics[kind], n))
			}
			add([]string{"query,/,zeppelin,", "query,/,garden,", "goal,/,,signup", "impression,/offer,,", "click,/offer,,"}[week])
		}
	}
	im := s.Ingest.Import(ingest.ReadOptions{})
	webtest.Must(t, im.Users(t.Context(), "users.csv", strings.NewReader(registrations.String())))
	s.Set(fmt.Sprintf("[segments]\nmax_classes = 4\n[holdout]\nshare = 0.01\nsince = %q", start.Format(time.RFC3339)))
	s.Learn(events.String())
}

// An owner uses the dashboard as a browser without scripts would.
type owner struct {
	t        testing.TB
	client   *http.Client
	at       *url.URL // of the last page
	token    string   // that its forms carry
	revision string   // likewise
}

func newOwner(t testing.TB, base string) *owner {
	jar, _ := cookiejar.New(nil)
	at, err := url.Parse(base + dashboard.Path)
	webtest.Must(t, err)
	return &owner{t: t, client: &http.Client{Jar: jar}, at: at}
}

// signIn uses a key or a link, and must succeed.
func signIn(t testing.TB, base, credential string) *owner {
	t.Helper()
	o := newOwner(t, base)
	o.post("sign-in", "credential", credential).shows("Overview")
	return o
}

func link(t testing.TB, s *service.Site, base string) string {
	t.Helper()
	made, err := dashboard.SignInLink(t.Context(), s, base)
	webtest.Must(t, err)
	return made
}

// tab opens the last page a second time.
func (o *owner) tab() *owner {
	other := *o
	return &other
}

// get follows a link from the last page. headers are names and values in turn.
func (o *owner) get(address string, headers ...string) page {
	o.t.Helper()
	return o.send(http.MethodGet, address, nil, headers...)
}

// post submits a form of the last page. fields are names and values in turn.
func (o *owner) post(action string, fields ...string) page {
	o.t.Helper()
	form := url.Values{"token": {o.token}, "revision": {o.revision}}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return o.send(http.MethodPost, action, form)
}

var formToken = regexp.MustCompile(`name="token" value="(\w+)"><input type="hidden" name="revision" value="(\d+)"`)

func (o *owner) send(method, address string, form url.Values, headers ...string) page {
	o.t.Helper()
	target, err := o.at.Parse(address)
	webtest.Must(o.t, err)
	request, err := http.NewRequest(method, target.String(), strings.NewReader(form.Encode()))
	webtest.Must(o.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := o.client.Do(request)
	webtest.Must(o.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	webtest.Must(o.t, err)
	if found := formToken.FindSubmatch(body); found != nil {
		o.at, o.token, o.revision = response.Request.URL, string(found[1]), string(found[2])
	}
	return page{o.t, response, string(body)}
}

type page struct {
	t testing.TB
	*http.Response
	text string
}

func (p page) shows(texts ...string) page {
	p.t.Helper()
	return p.is(http.StatusOK, texts...)
}

func (p page) is(status int, texts ...string) page {
	p.t.Helper()
	if p.StatusCode != status {
		p.t.Fatalf("%s gave %d, want %d:\n%s", p.Request.URL, p.StatusCode, status, p.text)
	}
	for _, text := range texts {
		if !strings.Contains(p.text, text) {
			p.t.Errorf("%s lacks %q", p.Request.URL, text)
		}
	}
	return p
}

func (p page) hides(texts ...string) page {
	p.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.text, text) {
			p.t.Errorf("%s shows %q", p.Request.URL, text)
		}
	}
	return p
}

func (p page) asksToSignIn() {
	p.t.Helper()
	if !strings.HasSuffix(p.Request.URL.Path, "/dashboard/sign-in") {
		p.t.Errorf("%s was served without a session", p.Request.URL)
	}
}
