package campaign_test

import (
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/web/webtest"
)

// BenchmarkAnswer compares answers with and without 100 audiences and 50 campaigns, in turns, so that
// both meet the same noise. Only the last campaign of each slot fits, so every rule of a slot is tested.
func BenchmarkAnswer(b *testing.B) {
	const users, views = 500, 40
	s := webtest.Start(b)
	var events, settings strings.Builder
	random, now := rand.New(rand.NewPCG(1, 1)), time.Now()
	for i := range users * views {
		fmt.Fprintf(&events, "%s,u%d,/%d/%d\n", now.Add(time.Duration(i-users*views)*time.Minute).Format(time.RFC3339), i/views, random.IntN(20), int(10*random.ExpFloat64()))
	}
	plain, busy := s.Site, s.AddSite(b, "busy")
	for _, site := range []*webtest.Site{plain, busy} {
		site.OK(site.Secret, "PUT /v1/users/u0", `{"attributes": {"plan": "gold", "age": "40"}}`)
		site.Learn("time,user,page\n" + events.String())
	}
	rules := []string{`user.plan == "p%d"`, `user.age > 40 && user.plan != "p%d"`, `viewed("/%d/*", 30) >= 20`, `visit.returning && reached("g%d") >= 1`, `segment == "s9%d"`}
	for i := range 100 {
		fmt.Fprintf(&settings, "audiences.a%d = '"+rules[i/5%len(rules)]+"'\n", i, i)
	}
	for i := range 50 {
		audience := fmt.Sprint("a", i)
		if i >= 45 {
			audience = ""
		}
		fmt.Fprintf(&settings, "campaigns.c%d = {slot = 's%d', audience = %q, priority = %d, variants = {a.title = 'A', b.title = 'B'}}\n", i, i%5, audience, -i)
	}
	busy.Set(settings.String())
	for _, slots := range []string{`"s0"`, `"s0", "s1", "s2", "s3", "s4"`} {
		b.Run(fmt.Sprint("slots=", 1+strings.Count(slots, ",")), func(b *testing.B) {
			var took [2][]time.Duration
			for n := 0; b.Loop(); n++ {
				for _, i := range []int{n % 2, 1 - n%2} { // the second finds the caches warm
					site := []*webtest.Site{plain, busy}[i]
					r := httptest.NewRequest("POST", "/v1/personalize", strings.NewReader(fmt.Sprintf(`{"page": "/1/1", "user": "u%d", "slots": [%s]}`, n%users, slots)))
					r.Header.Set("Authorization", "Bearer "+site.Secret)
					w, began := httptest.NewRecorder(), time.Now()
					s.Handler.ServeHTTP(w, r)
					if took[i] = append(took[i], time.Since(began)); w.Code != 200 || strings.Contains(w.Body.String(), `"campaign"`) != (site == busy) {
						b.Fatal(w.Body)
					}
				}
			}
			median := func(times []time.Duration) float64 { slices.Sort(times); return float64(times[len(times)/2]) }
			b.ReportMetric(median(took[0]), "ns-without")
			b.ReportMetric(median(took[1])/median(took[0]), "ratio")
		})
	}
}
