package api_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"example.com/usher/internal/web/webtest"
)

func TestSegmentsTrackingAPI(t *testing.T) {
	s := webtest.Start(t)
	const batch = `"sentAt":"2025-03-05T10:01:00Z","batch":[
		{"type":"page","messageId":"1","anonymousId":"a","timestamp":"2025-03-05T10:00:00.000Z","name":"News",
			"properties":{"url":"https://site.test/news?utm_source=x","tags":["a"]},"context":{"ip":"192.0.2.7","library":{"name":"x"}}},
		{"type":"identify","messageId":"2","anonymousId":"a","userId":7,"timestamp":"2025-03-05T10:00:10Z",
			"traits":{"email":"ann@mail.test","age":31,"address":{"city":"Rende"}}},
		{"type":"track","messageId":"3","userId":"7","event":"Products Searched","timestamp":"2025-03-05T11:00:20+01:00","properties":{"query":"Blue Hats"}},
		{"type":"track","messageId":"4","userId":"7","event":"Order Completed","timestamp":"2025-03-05T10:00:30Z"},
		{"type":"alias","messageId":"5","userId":"7","previousId":"b","timestamp":"2025-03-05T10:00:40Z"},
		{"type":"group","messageId":"6","userId":"7"}]}`
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte(s.Secret+":"))
	if reply := s.Call("", "POST /v1/batch", "{"+batch, "Authorization", basic); reply.Status != 200 || !strings.Contains(reply.Body, "message 6") {
		t.Fatalf("got %d %s", reply.Status, reply.Body)
	}
	s.OK("", "POST /v1/batch", `{"writeKey":"`+s.Secret+`",`+batch)
	refused(t, s.Call(s.Secret, "POST /v1/page", `{"userId":"7","name":"No address"}`), 400, "needs a page")

	var export strings.Builder
	webtest.Must(t, s.ExportEvents(t.Context(), &export))
	want := `time,visitor,user,type,page,referrer,query,goal,slot
2025-03-05T10:00:00Z,a,,view,/news,,,,
2025-03-05T10:00:10Z,a,7,identify,,,,,
2025-03-05T10:00:20Z,,7,query,,,blue hats,,
2025-03-05T10:00:30Z,,7,goal,,,,Order Completed,
2025-03-05T10:00:40Z,b,7,identify,,,,,
`
	if export.String() != want {
		t.Errorf("stored\n%s", &export)
	}
	data := s.OK(s.Secret, "GET /v1/users/7/data", "")
	for _, part := range []string{`"email":"ann@mail.test"`, `"attributes":{"age":"31"}`, `"visitors":["a","b"]`, `"page":"/news"`} {
		if !strings.Contains(data, part) {
			t.Errorf("%s is not in %s", part, data)
		}
	}
}
