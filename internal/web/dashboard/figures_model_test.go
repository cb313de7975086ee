package dashboard_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/report"
	"example.com/usher/internal/web/webtest"
)

// checkAccuracy goes by the report of the training, since no export has its tests.
func checkAccuracy(p page, s report.Summary) {
	p.t.Helper()
	p.reads("guesses for %.1f%% of the latest %d clicks,", 100*s.Accuracy.Rows[0].Hit3, s.Accuracy.Clicks).reads("(version %d)", s.Model)
	table := "Method Top 3 First MRR"
	for _, row := range s.Accuracy.Rows {
		table += fmt.Sprintf(" %s %.1f%% %.1f%% %.3f", strings.ToUpper(row.Name[:1])+row.Name[1:], 100*row.Hit3, 100*row.Hit1, row.MRR)
	}
	p.reads("%s The other rows", table).reads("to want next %.3f %.3f", s.Orders.ForYou.NDCG, s.Orders.ForYou.BestSellers)
}

// No export has the tests of a shop's lists either.
func TestBasketScoresAgreeWithTheReport(t *testing.T) {
	s := webtest.Start(t)
	rows, rng := "time,user,type,page,order\n", rand.New(rand.NewPCG(1, 2))
	for order := range 500 {
		at, first := time.Date(2025, 3, 5, order, 0, 0, 0, time.UTC), rng.IntN(30)
		for _, product := range []int{first, (first + 1 + rng.IntN(4)) % 30} {
			rows += fmt.Sprintf("%s,u%d,purchase,/p%d,%d\n", at.Format(time.RFC3339), order%40, product, order)
		}
	}
	s.Learn(rows)
	together := report.Of(s.Engine()).Summary().Orders.Together
	signIn(t, s.URL, s.Secret).get("overview").reads("with this page %.3f %.3f", together.NDCG, together.BestSellers)
}

func TestDatesAgreeWithTheReports(t *testing.T) {
	t.Setenv("USHER_TRAINING_EVENTS", "1000") // so that the paths are those of the latest sessions
	s := webtest.Start(t)
	simulate(t, s.Site, 24*50)
	o := signIn(t, s.URL, s.Secret)
	o.get("navigation").reads("counted since %s", report.Of(s.Engine()).Paths().Since.Format("2 January 2006, 15:04 UTC"))
	keys, err := s.Keys.List(t.Context())
	webtest.Must(t, err)
	o.get("setup").shows(fmt.Sprintf("Id %s, created %s UTC", keys[0].ID, keys[0].Created.UTC().Format("2 Jan 2006 15:04")))
}

// checkPreview holds Preview against the API's answers, for nobody and for a user.
func checkPreview(t *testing.T, o *owner, s *webtest.Site, address, user string) {
	const request = `{"page": %q, "user": %q, "limit": 6, "lists": [{"list": "similar", "limit": 6}, {"list": "together", "limit": 6}, {"list": "for_you", "limit": 6}]}`
	for _, user := range []string{"", user} {
		p := o.post("preview", "page", address, "id", user)
		answer := webtest.Decode[engine.Answer](t, s.OK(s.Secret, "POST /v1/personalize", fmt.Sprintf(request, address, user)))
		if len(answer.Next) == 0 {
			t.Fatalf("nothing is predicted for %q", user)
		}
		next, chances := p.between(`id="next"`, "</section>").reads("They are %s likely", percent(answer.Continues)), []string(nil)
		for _, prediction := range answer.Next {
			chances = append(chances, prediction.Page, strings.Replace(percent(prediction.Probability), "<", "&lt;", 1))
		}
		next.lists(`(?s)name="next" value="(.*?)".*?<b>(.*?)</b>`, chances)

		lists := map[string][]engine.Recommendation{`id="recommended"`: answer.Recommendations}
		for i, name := range []string{"similar", "together", "for_you"} {
			lists["The list "+name] = answer.Lists[i].Items
		}
		for card, items := range lists {
			var want []string
			for _, item := range items {
				want = append(want, item.Page, item.Reason)
			}
			p.shows(card).between(card, "</section>").lists(`name="next" value="(.*?)".*?"reason">(.*?)<`, want)
		}
		if user != "" {
			var titles []string
			for _, item := range answer.Recommendations {
				titles = append(titles, cmp.Or(item.Title, item.Page))
			}
			o.post("campaigns", "page", address, "id", user).between("With their pins", "</dl>").lists(`<p>(.*?)</p>`, titles)
		}
	}
}

func percent(share float64) string {
	if share > 0 && share < 0.0005 {
		return "<0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

// lists expects a pattern's groups, over all its matches in the markup, to be these and no more.
func (p page) lists(pattern string, want []string) {
	p.t.Helper()
	var shown []string
	for _, found := range regexp.MustCompile(pattern).FindAllStringSubmatch(p.text, -1) {
		shown = append(shown, found[1:]...)
	}
	if !slices.Equal(shown, want) {
		p.t.Errorf("%s lists %q, want %q", p.Request.URL, shown, want)
	}
}
