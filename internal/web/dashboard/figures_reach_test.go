package dashboard_test

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/usher/internal/mailing"
	"example.com/usher/internal/mailing/outbox"
	"example.com/usher/internal/web/webtest"
)

// checkMailing sends a digest, and lets some of its readers come by its links.
func checkMailing(t *testing.T, o *owner, s *webtest.Site) {
	s.Set(`mail = {from = "news@site.test", campaign_parameters = true}
		site.usher_url = "https://site.test/usher"`)
	folder := t.TempDir()
	_, err := s.Mailer.Send(t.Context(), outbox.Folder(folder), mailing.Options{Mailing: "spring"})
	webtest.Must(t, err)
	mails, err := os.ReadDir(folder)
	webtest.Must(t, err)
	var posted []string
	for u := range 9 {
		// The export has no query strings, so each mailing links to a page of its own.
		posted = append(posted, fmt.Sprintf(`{"user": "u%d", "page": "/%s?utm_campaign=%[2]s"}`, u, []string{"spring", "spring", "autumn"}[u%3]))
		if u%2 == 0 {
			posted = append(posted, fmt.Sprintf(`{"type": "goal", "goal": "loan", "user": "u%d", "value": %d}`, u, 10+u))
		}
	}
	s.OK(s.Secret, "POST /v1/events", `{"events": [`+strings.Join(posted, ",")+`]}`)
	readers := armsOf(exportedEvents(t, s), func(e map[string]string) string { return e["page"] }, "/spring")[0]
	p := o.get(fmt.Sprint("results?id=", resultOf(t, s, "spring").ID))
	p.reads("Its links brought %.0f people to the site, from %d mails.", readers.people(), len(mails))
	p.reads("Readers: %.0f people, %.2f in money.", readers.people(), readers.moneyUpTo(math.MaxFloat64))
	p.reads("Loan readers %s of %.0f", percent(readers.reached["loan"]/readers.people()), readers.people())
	p.reads("Money per person readers %.2f", readers.moneyUpTo(math.MaxFloat64)/readers.people())
	o.post("people", "id", "u2").reads("1 mailing")
}

// A crowd is too large to size its audiences exactly, and its hub has more neighbours than the chart has room for.
func TestACrowdsFiguresAgreeWithTheExports(t *testing.T) {
	s := webtest.Start(t)
	s.Set(`audiences.Hub = 'viewed("/hub") >= 1'`)
	var rows strings.Builder
	for v := range 5400 {
		fmt.Fprintf(&rows, "2025-03-05T10:00:00Z,v%d,/from%.0f\n", v, math.Sqrt(float64(v/9%90)))
		if v%9 == 0 {
			fmt.Fprintf(&rows, "2025-03-05T10:01:00Z,v%d,/hub\n2025-03-05T10:02:00Z,v%[1]d,/to%.0f\n", v, math.Sqrt(float64(v/9%70)))
		}
	}
	s.Learn("time,visitor,page\n" + rows.String())
	o, r := signIn(t, s.URL, s.Secret), recountOf(exportedEvents(t, s.Site))
	views := r.sums["view of /hub"]

	audiences := o.get("audiences").words()
	size := regexp.MustCompile(`About 0 users and (\d+) visitors`).FindStringSubmatch(audiences)
	if size == nil {
		t.Fatalf("there is no estimate in%s", audiences)
	}
	if shown, _ := strconv.ParseFloat(size[1], 64); math.Abs(shown/views-1) > 0.04 { // three standard errors
		t.Errorf("the audience has about %.0f visitors, and %.0f in the export", shown, views)
	}

	shares := func(move string) (shares []float64) {
		for n := range 10 {
			shares = append(shares, r.sums[fmt.Sprintf(move, n)]/views)
		}
		return shares
	}
	navigation := o.get("navigation?page=/hub")
	for side, move := range map[[2]string]string{{"Came from", "This page"}: "move /from%d /hub", {"Went to", "</section>"}: "move /hub /to%d"} {
		least := slices.Sorted(slices.Values(shares(move))) // the chart names six of the ten
		navigation.between(side[0], side[1]).reads("Other pages %s", percent(least[0]+least[1]+least[2]+least[3]))
	}
	there := shares("move /hub /to%d")
	o.post("preview", "page", "/hub").between(`name="next" value="/to7"`, "</li>").reads("%.0f%% of the clicks from this page go there.", 100*there[7])
}
