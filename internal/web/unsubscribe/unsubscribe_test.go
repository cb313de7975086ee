package unsubscribe_test

import (
	"cmp"
	"encoding/base64"
	"io"
	"net/http"
	"net/mail"
	"strings"
	"testing"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/mailing"
	"example.com/usher/internal/mailing/outbox"
	"example.com/usher/internal/mailing/outbox/relaytest"
	"example.com/usher/internal/service"
	"example.com/usher/internal/store/storetest"
	"example.com/usher/internal/web/webtest"
)

const (
	urlEncoded, oneClick = "application/x-www-form-urlencoded", "List-Unsubscribe=One-Click"
	multipart            = "multipart/form-data; boundary=edge"
	oneClickInParts      = "--edge\r\nContent-Disposition: form-data; name=\"List-Unsubscribe\"\r\n\r\nOne-Click\r\n--edge--\r\n"
)

func importUsers(t *testing.T, s *webtest.Site) {
	im := s.Ingest.Import(ingest.ReadOptions{})
	users := "user,email,lists\nannabel,annabel@reader.test,all\nbenedict,benedict@reader.test,all\ncordelia,cordelia@reader.test,all\n"
	webtest.Must(t, cmp.Or(im.Users(t.Context(), "users.csv", strings.NewReader(users)), im.Finish(t.Context())))
}

// mailTokens sends a mailing, and returns the token of each mail's link.
func mailTokens(t *testing.T, s *webtest.Site, name string) (tokens []string) {
	server := relaytest.Start(t)
	relay, err := outbox.NewRelay(server.URL)
	webtest.Must(t, err)
	_, err = s.Mailer.Send(t.Context(), relay, mailing.Options{Mailing: name})
	webtest.Must(t, cmp.Or(err, relay.Close()))
	for _, taken := range server.Taken() {
		m, err := mail.ReadMessage(strings.NewReader(taken.Raw))
		webtest.Must(t, err)
		token, ok := strings.CutPrefix(m.Header.Get("List-Unsubscribe"), "<https://site.test/usher/unsubscribe/")
		token = strings.TrimSuffix(token, ">")
		sealed, _ := base64.RawURLEncoding.DecodeString(token)
		user, _, _ := strings.Cut(taken.To, "@")
		if !ok || m.Header.Get("List-Unsubscribe-Post") != oneClick || strings.Contains(token+string(sealed), user) {
			t.Fatalf("headers: %v", m.Header)
		}
		tokens = append(tokens, token)
	}
	return tokens
}

func TestOneClick(t *testing.T) {
	sender := webtest.Start(t)
	s := sender.AddSite(t, "second")
	s.Set("site.title = '<i>News</i>'\nsite.usher_url = 'https://site.test/usher/'\nmail.from = 'news@site.test'")
	s.OK(s.Secret, "PUT /v1/pages", `{"pages": [{"url": "/food/soup", "title": "Soup", "text": "leek soup", "categories": ["Food"], "type": "article"}]}`)
	importUsers(t, s)
	s.Learn("")
	tokens := mailTokens(t, s, "first")

	otherNode := webtest.StartOn(t, sender.Database, service.ServeOnly)
	call := func(method, token, contentType, body string, status, subscribers int) string {
		t.Helper()
		request, err := http.NewRequest(method, otherNode.URL+mailing.UnsubscribePath+token, strings.NewReader(body))
		webtest.Must(t, err)
		request.Header.Set("Content-Type", contentType)
		reply, err := http.DefaultTransport.RoundTrip(request) // which follows no redirect
		webtest.Must(t, err)
		defer reply.Body.Close()
		left, err := s.Mailer.Subscribers(t.Context(), mailing.AllLists)
		if err != nil || reply.StatusCode != status || len(left) != subscribers {
			t.Fatalf("%s %q gave %d and left %d (%v); want %d and %d", method, body, reply.StatusCode, len(left), err, status, subscribers)
		}
		page, err := io.ReadAll(reply.Body)
		webtest.Must(t, err)
		return string(page)
	}

	if page := call("GET", tokens[0]+"?"+oneClick, "", "", 200, 3); !strings.Contains(page, "<form") || !strings.Contains(page, "&lt;i&gt;News") {
		t.Errorf("the question: %s", page)
	}
	call("POST", tokens[0], urlEncoded, "", 400, 3)
	for _, forged := range []string{tokens[0][:20] + tokens[1][20:], tokens[0][:20], "annabel", "!"} {
		call("POST", forged, urlEncoded, oneClick, 404, 3)
	}
	call("POST", tokens[0], urlEncoded, oneClick, 200, 2)
	call("POST", tokens[0], urlEncoded, oneClick, 200, 2)
	call("POST", tokens[1], multipart, oneClickInParts, 200, 1)

	importUsers(t, s)
	s.OK(s.Secret, "PUT /v1/users/annabel", `{"email": "annabel@reader.test", "lists": ["all"]}`)
	if again := mailTokens(t, s, "second"); len(again) != 1 {
		t.Errorf("after an import and a PUT, %d get mail", len(again))
	}
	s.OK(s.Secret, "DELETE /v1/users/cordelia", "")
	call("POST", tokens[2], urlEncoded, oneClick, 200, 0)
	s.OK(s.Secret, "PUT /v1/users/annabel/lists", `{"lists": ["all"]}`)
	call("GET", tokens[0], "", "", 200, 1)
}

func TestAMailboxGetsOneDigestAndUnsubscribesOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database string) {
		s := webtest.StartOn(t, database, service.ServeOnly)
		s.Set("site.usher_url = 'https://site.test/usher/'\nmail.from = 'news@site.test'")
		s.OK(s.Secret, "PUT /v1/pages", `{"pages": [{"url": "/food/soup", "title": "Soup", "text": "leek soup", "categories": ["Food"], "type": "article"}]}`)
		register := func(user, email string) {
			s.OK(s.Secret, "PUT /v1/users/"+user, `{"email": "`+email+`", "lists": ["all"]}`)
		}
		register("b", "family@reader.test")
		register("c", "Family@Reader.test")
		register("d", "The Family <family@reader.test>")
		s.Learn("")
		tokens := mailTokens(t, s.Site, "first")
		register("a", "family@reader.test")
		if rerun := mailTokens(t, s.Site, "first"); len(tokens) != 1 || len(rerun) != 0 {
			t.Fatalf("the mailbox got %d digests, and %d in a rerun", len(tokens), len(rerun))
		}

		s.OK(s.Secret, "DELETE /v1/users/b", "") // whose link it is
		if reply := s.Call("", "POST "+mailing.UnsubscribePath+tokens[0], oneClick, "Content-Type", urlEncoded); reply.Status != 200 {
			t.Fatalf("unsubscribing gave %d", reply.Status)
		}
		register("e", "family@reader.test")
		if later := mailTokens(t, s.Site, "second"); len(later) != 0 {
			t.Errorf("%d digests came after unsubscribing", len(later))
		}
		s.OK(s.Secret, "PUT /v1/users/c/lists", `{"lists": ["all"]}`)
		if left, err := s.Mailer.Subscribers(t.Context(), mailing.AllLists); err != nil || len(left) != 1 || len(mailTokens(t, s.Site, "third")) != 1 {
			t.Errorf("after one user opted in again, the subscribers are %v (%v)", left, err)
		}
	})
}
