package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"example.com/usher/internal/web/webtest"
)

func TestEveryRouteWithEveryWrongKey(t *testing.T) {
	s := webtest.Start(t)
	other := s.AddSite(t, "other")
	s.OK(s.Secret, putPages, library)
	s.OK(s.Secret, "PUT /v1/users/ann", `{"email":"ann@mail.test"}`)
	s.OK(s.Secret, postEvents, `{"events":[{"user":"ann","page":"/tea/green"},{"type":"form","user":"ann","form":"f","values":{"payee":"Acme"}}]}`)
	held := s.OK(s.Secret, "GET /v1/users/ann/data", "")

	// What a public key gets, for a request about the user ann wherever the route has a user.
	routes := map[string]struct {
		body   string
		public int
	}{
		postEvents:                       {`{"events":[{"user":"ann","page":"/"}]}`, 403},
		postPersonalize:                  {`{"user":"ann","page":"/tea/black"}`, 403},
		postPrefill:                      {`{"user":"ann","form":"f"}`, 403},
		putPages:                         {`{"pages":[{"url":"/new"}]}`, 403},
		patchPages:                       {`{"pages":[{"url":"/tea/black"}]}`, 403},
		postRecommend:                    {`{"user":"ann","list":"recent"}`, 403},
		"GET /v1/search":                 {"", 200},
		"GET /v1/categories":             {"", 200},
		"GET /v1/users/{id}":             {"", 403},
		"PUT /v1/users/{id}":             {"{}", 403},
		"DELETE /v1/users/{id}":          {"", 403},
		"PUT /v1/users/{id}/interests":   {`{"interests":{}}`, 403},
		"PATCH /v1/users/{id}/interests": {`{"interests":{}}`, 403},
		"PUT /v1/users/{id}/lists":       {`{"lists":["all"]}`, 403},
		"GET /v1/users/{id}/home":        {"", 403},
		"GET /v1/users/{id}/data":        {"", 403},
		"DELETE /v1/users/{id}/forms":    {"", 403},
		"POST /v1/batch":                 {`{"batch":[]}`, 403},
		"POST /v1/import":                {`{"batch":[]}`, 403},
		"POST /v1/page":                  {`{"userId":"ann","properties":{"path":"/"}}`, 403},
		"POST /v1/track":                 {`{"userId":"ann","event":"Paid"}`, 403},
		"POST /v1/identify":              {`{"userId":"ann"}`, 403},
		"POST /v1/alias":                 {`{"userId":"ann","previousId":"v"}`, 403},
	}
	type operation struct{ Summary string }
	document := webtest.Decode[struct {
		OpenAPI string
		Paths   map[string]map[string]operation
	}](t, s.OK("", "GET /openapi.json", ""))
	if document.OpenAPI != "3.1.0" {
		t.Errorf("the document is OpenAPI %q", document.OpenAPI)
	}
	for path, methods := range document.Paths {
		for method := range methods {
			name := strings.ToUpper(method) + " " + path
			c, ok := routes[name]
			if !ok {
				t.Fatalf("%s is not in this test's table", name)
			}
			delete(routes, name)
			route := strings.NewReplacer("{id}", "ann", "/search", "/search?q=tea").Replace(name)
			for key, want := range map[string]int{"": 401, "usher_secret_guess": 401, s.Identity: 401, s.Public: c.public} {
				if got := s.Call(key, route, c.body); got.Status != want {
					t.Errorf("%s with the key %.14q gave %d, want %d", name, key, got.Status, want)
				}
			}
			reply := s.Call(other.Secret, route, c.body)
			if body := strings.ToLower(reply.Body); reply.Status >= 500 || strings.Contains(body, "green") || strings.Contains(body, "acme") || strings.Contains(body, "ann@") {
				t.Errorf("%s with another site's key gave %d %s", name, reply.Status, reply.Body)
			}
		}
	}
	if len(routes) > 0 {
		t.Errorf("the document lacks %v", routes)
	}
	if after := s.OK(s.Secret, "GET /v1/users/ann/data", ""); after != held {
		t.Errorf("the user's data changed from %s to %s", held, after)
	}
}

func TestSecretKeysAreStoredHashedAndCanBeRevoked(t *testing.T) {
	s := webtest.Start(t)
	if strings.Contains(databaseBytes(t, s), s.Secret) {
		t.Error("the secret key is in the database")
	}
	s.OK(s.Secret, postPersonalize, `{"page":"/"}`)
	webtest.Must(t, s.Keys.Revoke(t.Context(), s.Secret))
	refused(t, s.Call(s.Secret, postPersonalize, `{"page":"/"}`), 401, "revoked")
}

func TestWhatAPublicKeyMayDo(t *testing.T) {
	s := webtest.Start(t)
	beacon := fmt.Sprintf(`{"key":%q,"events":[{"visitor":%q,"page":"/"}]}`, s.Public, tagVisitor)
	if reply := s.Call("", postEvents, beacon, "Content-Type", "text/plain"); reply.Status != 200 || reply.Header.Get("Access-Control-Allow-Origin") != webtest.Origin {
		t.Errorf("a beacon gave %d %s, with %v", reply.Status, reply.Body, reply.Header)
	}
	for _, origin := range []string{"https://elsewhere.test", "null", ""} {
		reply := s.Call("", postEvents, beacon, "Origin", origin)
		if refused(t, reply, 403, "origin"); reply.Header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%q may read the reply", origin)
		}
	}
	refused(t, s.Call(s.Public, postEvents, `{"events":[{"page":"/","time":"2025-03-05T10:00:00Z"}]}`), 403, "time")
	refused(t, s.Call(s.Public, postPersonalize, `{"page":"/","visitor":"a1"}`), 403, "tag-")
	refused(t, s.Call(s.Public, postEvents, `{"events":[{"type":"form","form":"f","values":{"a":"b"}}]}`), 403, "token")

	s.OK(s.Public, postEvents, `{"events":[{"id":"order-1","page":"/"}]}`)
	if got := s.OK(s.Secret, postEvents, `{"events":[{"id":"order-1","page":"/"}]}`); !strings.Contains(got, `"stored":1`) {
		t.Errorf("a browser used up the back end's id: %s", got)
	}

	s.Set("site.public_per_day = 2")
	refused(t, s.Call("", postEvents, beacon), 429, "2 events a day")
	s.Set("site.public_per_second = 1")
	var last webtest.Reply
	for i := 0; i < 100 && last.Status != 429; i++ {
		last = s.Call(s.Public, postPersonalize, `{"page":"/"}`)
	}
	if refused(t, last, 429, "a second"); last.Header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
	if reply := s.Call(s.Public, postPersonalize, `{"page":"/"}`, "X-Forwarded-For", "192.0.2.9"); reply.Status != 200 {
		t.Errorf("another client behind the same proxy got %d", reply.Status)
	}
}

func TestPrefillNeedsTheUsersOwnToken(t *testing.T) {
	s := webtest.Start(t)
	other := s.AddSite(t, "other")
	token := s.Token("ann", time.Hour)
	for range 5 {
		s.OK(token, postEvents, fmt.Sprintf(`{"events":[{"type":"form","visitor":%q,"form":"pay","values":{"payee":"Acme"}}]}`, tagVisitor))
	}
	view(s.Site, token, `"visitor":"`+tagVisitor+`"`, "/")
	reply := s.Call(token, postPrefill, `{"form":"pay"}`, "Origin", "")
	if !strings.Contains(reply.Body, `"values":{"payee":"Acme"}`) || reply.Header.Get("Cache-Control") != "no-store" {
		t.Fatalf("an app with the token got %d %s, with %v", reply.Status, reply.Body, reply.Header)
	}

	sign := func(method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
		signed, err := jwt.NewWithClaims(method, claims).SignedString(key)
		webtest.Must(t, err)
		return signed
	}
	soon := time.Now().Add(time.Hour).Unix()
	for name, bad := range map[string]string{
		"expired":             s.Token("ann", -time.Minute),
		"long-lived":          s.Token("ann", 48*time.Hour),
		"another user's":      s.Token("bob", time.Hour),
		"another site's":      other.Token("ann", time.Hour),
		"unsigned":            sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, jwt.MapClaims{"sub": "ann", "exp": soon}),
		"another algorithm's": sign(jwt.SigningMethodHS512, []byte(s.Identity), jwt.MapClaims{"sub": "ann", "exp": soon}),
		"the public key's":    sign(jwt.SigningMethodHS256, []byte(s.Public), jwt.MapClaims{"sub": "ann", "exp": soon}),
		"everlasting":         sign(jwt.SigningMethodHS256, []byte(s.Identity), jwt.MapClaims{"sub": "ann"}),
		"no":                  "",
	} {
		reply := s.Call("", postPrefill, fmt.Sprintf(`{"key":%q,"token":%q,"user":"ann","form":"pay"}`, s.Public, bad))
		if reply.Status != http.StatusUnauthorized && reply.Status != http.StatusForbidden {
			t.Errorf("%s token gave %d %s", name, reply.Status, reply.Body)
		}
	}
	if reply := s.Call(s.Public, postPrefill, `{"visitor":"`+tagVisitor+`","form":"pay"}`); reply.Status/100 != 4 {
		t.Errorf("a linked visitor id gave %d %s", reply.Status, reply.Body)
	}
	if got := s.OK(other.Token("ann", time.Hour), postPrefill, `{"form":"pay"}`); strings.Contains(got, "Acme") {
		t.Errorf("the same user id on another site got %s", got)
	}

	s.Set("forms.rules.pay.back_end_only = true")
	refused(t, s.Call(token, postEvents, `{"events":[{"type":"form","form":"pay","values":{"payee":"Other"}}]}`), 403, "secret key")
	s.OK(token, "DELETE /v1/users/ann/forms?field=payee&value=Acme", "")
	if got := s.OK(token, postPrefill, `{"form":"pay"}`); strings.Contains(got, "Acme") {
		t.Errorf("a forgotten value came back: %s", got)
	}
}

func TestMetricsNeedAKeyFromElsewhere(t *testing.T) {
	s := webtest.Start(t)
	view(s.Site, s.Secret, `"user":"ann"`, "/a")
	if got := s.OK("", "GET /metrics", ""); !strings.Contains(got, "usher_events_total 1") {
		t.Errorf("got %s", got)
	}
	for key, want := range map[string]int{"": 401, s.Public: 401, s.Secret: 200} {
		if got := s.Call(key, "GET /metrics", "", "X-Forwarded-For", "192.0.2.9").Status; got != want {
			t.Errorf("the key %.14q gave %d, want %d", key, got, want)
		}
	}
}
