package api_test

import (
	"strings"
	"testing"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/report"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

const feedbackExport = `time,visitor,user,type,page,referrer,query,goal,slot,value,quantity,order
2025-03-05T10:00:00Z,,u7,cart,/tents/2,,,,,,,
2025-03-05T10:00:01Z,,u7,purchase,/tents/2,,,,,159.8,2,1001
2025-03-05T10:00:01Z,,u7,purchase,/item/a%2Fb%20%3F,,,,,0,0.35,'=1001
2025-03-05T10:00:02Z,,u7,purchase,/tents/2,,,,,-79.9,-1,
2025-03-05T10:00:03Z,,u7,rating,/item/12,,,,,0,,
2025-03-05T10:00:04Z,,u7,like,/a,,,,,,,
2025-03-05T10:00:05Z,,u7,dislike,/b,,,,,,,
2025-03-05T10:00:06Z,,u7,goal,,,,loan,,5000,,
`

func exported(t *testing.T, s *webtest.Server) string {
	t.Helper()
	var export strings.Builder
	webtest.Must(t, s.Export.Events(t.Context(), &export))
	return export.String()
}

func TestFeedbackIsStoredAndExported(t *testing.T) {
	s := webtest.Start(t)
	s.OK(s.Secret, "POST /v1/events", `{"events":[
		{"user":"u7","time":"2025-03-05T10:00:00Z","type":"cart","page":"/tents/2"},
		{"user":"u7","time":"2025-03-05T10:00:01Z","type":"purchase","page":"/tents/2","order":1001,"quantity":2,"value":159.8},
		{"user":"u7","time":"2025-03-05T10:00:01Z","type":"purchase","item":"a/b ?","order":"=1001","quantity":0.35,"value":0},
		{"user":"u7","time":"2025-03-05T10:00:02Z","type":"purchase","page":"/tents/2","quantity":-1,"value":-79.9},
		{"user":"u7","time":"2025-03-05T10:00:03Z","type":"rating","item":12,"value":0},
		{"user":"u7","time":"2025-03-05T10:00:04Z","type":"like","page":"/a"},
		{"user":"u7","time":"2025-03-05T10:00:05Z","type":"dislike","page":"/b"},
		{"user":"u7","time":"2025-03-05T10:00:06Z","type":"goal","goal":"loan","value":5000}]}`)
	for event, why := range map[string]string{
		`"type":"rating","page":"/a"`:                    "rating needs a value",
		`"type":"purchase","value":1`:                    "needs a page or an item",
		`"type":"purchase","page":"/a","value":"much"`:   "value must be a number",
		`"type":"purchase","page":"/a","value":1e300`:    "the value is not a number within",
		`"type":"purchase","page":"/a","quantity":1e300`: "the quantity is not a number within",
		`"type":"purchase","item":".."`:                  "cannot be part of an address",
		`"page":"/a","order":"1"`:                        "view takes no order",
	} {
		refused(t, s.Call(s.Secret, "POST /v1/events", `{"events":[{"user":"u7",`+event+`}]}`), 400, why)
	}
	if got := exported(t, s); got != feedbackExport {
		t.Errorf("stored\n%s", got)
	}
	if data := s.OK(s.Secret, "GET /v1/users/u7/data", ""); !strings.Contains(data, `"value":159.8,"quantity":2,"order":"1001"`) {
		t.Errorf("the person's data is %s", data)
	}
	if spec := s.OK("", "GET /openapi.json", ""); !strings.Contains(strings.Join(strings.Fields(spec), ""), `"`+strings.Join(site.EventTypeNames(), `","`)+`"`) {
		t.Error("the API's description does not list every type of event")
	}
}

func TestFeedbackIsPartOfAnImportedEventsIdentity(t *testing.T) {
	s := webtest.Start(t)
	const otherOrder = "2025-03-05T10:00:01Z,,u7,purchase,/tents/2,,,,,159.8,2,1002\n"
	header, _, _ := strings.Cut(feedbackExport, "\n")
	im := s.Ingest.Import(ingest.ReadOptions{})
	for _, file := range []string{feedbackExport, feedbackExport, header + "\n" + otherOrder} {
		webtest.Must(t, im.Events(t.Context(), "events.csv", strings.NewReader(file)))
	}
	webtest.Must(t, im.Finish(t.Context()))
	if got := exported(t, s); !strings.Contains(got, otherOrder) || strings.Replace(got, otherOrder, "", 1) != feedbackExport {
		t.Errorf("stored\n%s", got)
	}
}

// A shop's feed and its orders often have different ids, and every list is then empty.
func TestOrdersOfUnknownProductsArePointedOut(t *testing.T) {
	s := webtest.Start(t)
	missing := func() string { return strings.Join(report.Of(s.Engine()).Summary().Missing, " ") }
	s.OK(s.Secret, "PUT /v1/pages", `{"pages": [{"url": "/tent", "id": "shop_1", "title": "Tent"}]}`)
	s.Learn("time,user,item,quantity\n1742896800,a,T1,1\n1742896801,b,T1,1\n1742896802,c,T1,1\n")
	if got := missing(); !strings.Contains(got, "1 are not in the catalogue, such as /item/T1") {
		t.Errorf("the summary says: %s", got)
	}
	s.OK(s.Secret, "PATCH /v1/pages", `{"pages": [{"url": "/tent", "attributes": {"variants": ["T1"]}}]}`)
	s.Learn("")
	if got := missing(); strings.Contains(got, "not in the catalogue") {
		t.Errorf("with the right id, the summary says: %s", got)
	}
}
