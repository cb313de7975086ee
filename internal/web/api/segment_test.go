package api_test

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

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
	webtest.Must(t, s.Export.Events(t.Context(), &export))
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

// storedAfter posts a batch of one time, and returns the reply and the stored events without that time.
func storedAfter(t *testing.T, s *webtest.Server, messages string) (reply, stored string) {
	t.Helper()
	messages = strings.ReplaceAll(messages, `{"type"`, `{"timestamp":"2025-03-05T11:00:00+0100","type"`)
	reply = s.OK("", "POST /v1/import/", `{"batch":[`+messages+`],"context":[],"writeKey":"`+s.Secret+`"}`)
	_, stored, _ = strings.Cut(exported(t, s), "\n")
	return reply, strings.ReplaceAll(stored, "2025-03-05T10:00:00Z,", "")
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s is not in %s", part, text)
		}
	}
}

func TestAnOddSegmentMessageCostsNoOther(t *testing.T) {
	s := webtest.Start(t)
	reply, stored := storedAfter(t, s, `
		{"type":"page","anonymousId":"a","properties":{"path":"/1","title":"cut \ud83d","title":"twice"}},
		{"type":"page","anonymousId":"a","properties":{"path":"/2","products":7},"context":{"page":"home","traits":[]}},
		{"type":"track","anonymousId":"a","event":404,"properties":[],"context":"none"},
		{"type":"page","userId":{"$oid":"1"},"properties":{"path":"/3"}},
		"no message",
		{"type":"page","anonymousId":"192.0.2.7","properties":{"path":"/4"}},
		{"type":"identify","anonymousId":"a","userId":"7","traits":{"email":"none given","plan":"gold","lastSeenFrom":"192.0.2.7","bio":"\u0000"}}`)
	if want := "a,,view,/1,,,,\na,,view,/2,,,,\na,,goal,,,,404,\na,7,identify,,,,,\n"; stored != want {
		t.Errorf("stored\n%s", stored)
	}
	wantAll(t, reply, "message 4: body/userId", "message 5", "message 6: the id is a client's address", "message 7: email", "message 7: attribute bio")
	wantAll(t, s.OK(s.Secret, "GET /v1/users/7", ""), `"user":"7","attributes":{"plan":"gold"}`)
}

func TestANullTraitClears(t *testing.T) {
	s := webtest.Start(t)
	s.OK(s.Secret, "POST /v1/identify", `{"userId":"7","traits":{"email":"ann@mail.test","plan":"gold","age":31}}`)
	s.OK(s.Secret, "POST /v1/identify", `{"userId":"7","traits":{"email":null,"plan":null,"age":{}}}`)
	wantAll(t, s.OK(s.Secret, "GET /v1/users/7", ""), `"user":"7","attributes":{"age":"31"}`)
}

func TestSegmentsCommerceEvents(t *testing.T) {
	s := webtest.Start(t)
	const messages = `
		{"type":"track","messageId":"1","userId":"7","event":"Product Added","properties":{"product_id":12,"price":"0.1","quantity":3}},
		{"type":"track","messageId":"2","userId":"7","event":"Order Completed","context":{"page":{"path":"/thanks"}},"properties":{"order_id":"o1","total":99,"products":[
			{"product_id":"p1","url":"https://site.test/tents/1","price":19,"quantity":2},{"sku":"s2","price":"free"},{"sku":"s3","price":0},{"name":"Gift"}]}},
		{"type":"track","messageId":"3","userId":"7","event":"Order Refunded","properties":{"order_id":"o1","products":[{"sku":"s3"}],"total":5}},
		{"type":"track","messageId":"4","userId":"7","event":"Product Reviewed","properties":{"product_id":"12","rating":"5"}},
		{"type":"track","messageId":"5","userId":"7","event":"Product Reviewed","properties":{"product_id":"13"}},
		{"type":"track","messageId":"6","userId":"7","event":"Plan Chosen","properties":{"id":"x","value":"gold"}},
		{"type":"track","messageId":"7","userId":"7","event":"Donated","properties":{"revenue":20}}`
	storedAfter(t, s, messages)
	reply, stored := storedAfter(t, s, messages)
	const want = `,7,cart,/item/12,,,,,0.3,3,
,7,goal,,,,Product Added,,,,
,7,purchase,/tents/1,,,,,38,2,o1
,7,purchase,/item/s3,,,,,0,,o1
,7,goal,/thanks,,,Order Completed,,,,o1
,7,purchase,/item/s3,,,,,,-1,o1
,7,goal,,,,Order Refunded,,-5,,o1
,7,rating,/item/12,,,,,5,,
,7,goal,,,,Product Reviewed,,,,
,7,goal,,,,Product Reviewed,,,,
,7,goal,,,,Plan Chosen,,,,
,7,goal,,,,Donated,,20,,
`
	if stored != want {
		t.Errorf("stored\n%s", stored)
	}
	wantAll(t, reply, "message 2: product 2: the price is not a number", "message 2: product 4", "message 5: product 1: an event of type rating needs a value")
}

func TestATokensNotBeforeHasLeeway(t *testing.T) {
	s := webtest.Start(t)
	for ahead, status := range map[time.Duration]int{20 * time.Second: 200, 10 * time.Minute: 401} {
		token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.RegisteredClaims{
			Subject: "ann", NotBefore: jwt.NewNumericDate(time.Now().Add(ahead)), ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour)),
		}).SignedString([]byte(s.Identity))
		webtest.Must(t, err)
		if reply := s.Call(token, "GET /v1/users/ann", ""); reply.Status != status {
			t.Errorf("an nbf %v ahead gave %d %s", ahead, reply.Status, reply.Body)
		}
	}
	refused(t, s.Call(s.Token("ann", -5*time.Second), "GET /v1/users/ann", ""), 401, "expired")
}
