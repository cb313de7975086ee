package mailing_test

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/mailing"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

func TestAnAudiencesMailCarriesItsCampaignAndIsCredited(t *testing.T) {
	n := startNewspaper(t, map[string][]string{"ann": {"all"}, "bob": {"all"}, "cat": {"Food"}})
	n.Set(`
mail.campaign_parameters = true
audiences.Racers = 'viewed("/sport/race") >= 1'
campaigns.tickets = {slot = "mail", audience = "Racers", variants.a = {title = "<i>Tickets</i>", link = "https://shop.test/tickets"}}`)
	n.OK(n.Secret, "POST /v1/events", `{"events": [{"user": "ann", "page": "/sport/race"}, {"user": "cat", "page": "/sport/race"}]}`)
	n.mustSend(mailing.Options{List: "racers"})
	n.expectDelivered("ann")
	body := mailBody(t, n.relay.Taken()[0].Raw)
	link := regexp.MustCompile(`href="(https://site.test/food/soup\?utm_campaign=.*?)"`).FindStringSubmatch(body)
	if link == nil || !strings.Contains(body, `"https://shop.test/tickets">&lt;i&gt;Tickets`) || strings.Contains(strings.ToLower(n.relay.Taken()[0].Raw), "racers") {
		t.Fatal(body)
	}
	n.OK(n.Secret, "POST /v1/events", fmt.Sprintf(`{"events": [{"visitor": "v", "page": %q}, {"visitor": "v", "type": "goal", "goal": "paid", "value": 9},
		{"visitor": "w", "page": "/?utm_campaign=other"}, {"visitor": "w", "type": "goal", "goal": "paid"}]}`, html.UnescapeString(link[1])))
	results, err := n.Experiments.Results(t.Context())
	if err != nil || len(results) != 2 || results[0].Sent != 1 || results[0].People != 1 || results[0].Groups[0].Money != 9 || results[1].People != 1 {
		t.Errorf("got %+v: %v", results, err)
	}
}

func TestMailIsInTheReadersLanguage(t *testing.T) {
	n := startNewspaper(t, onAllLists(4))
	var pages []string
	for _, page := range strings.Fields("en/cup en/race en/golf de/cup de/race fr/cup") {
		pages = append(pages, fmt.Sprintf(`{"url": "/%s", "title": %[1]q, "text": %[1]q, "language": %q, "categories": ["Sport"], "type": "article"}`, page, page[:2]))
	}
	n.OK(n.Secret, "PUT /v1/pages", `{"pages": [`+strings.Join(pages, ",")+`,
		{"url": "/sport/cup", "gone": true}, {"url": "/sport/race", "gone": true}, {"url": "/food/soup", "gone": true}]}`)
	n.Set("mail.subjects.fr = 'Pour vous'")
	webtest.Must(t, n.Ingest.PutUser(t.Context(), &site.User{ID: "u2", Email: "u2@reader.test", Lists: []string{"all"}, Attributes: site.Attributes{"locale": "fr_CA"}}))
	n.OK(n.Secret, "POST /v1/events", `{"events": [{"user": "u1", "page": "/de/race"}, {"user": "u2", "page": "/de/race"}, {"user": "u3", "page": "/fr/cup"}]}`)
	n.Learn("")
	n.mustSend(mailing.Options{List: "Sport"})
	n.expectDelivered("u0", "u1", "u2") // u3 has read all that there is in French
	for i, want := range [][2]string{{"en", "Picked for you"}, {"de", "ausgew"}, {"fr", "Pour vous"}} {
		raw := n.relay.Taken()[i].Raw
		links := regexp.MustCompile(`site.test/(\w\w)/`).FindAllStringSubmatch(mailBody(t, raw), -1)
		if len(links) == 0 || !regexp.MustCompile("Subject: .*"+want[1]).MatchString(raw) || slices.ContainsFunc(links, func(link []string) bool { return link[1] != want[0] }) {
			t.Errorf("want %v: %s", want, raw)
		}
	}
}
