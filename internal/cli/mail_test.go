package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/emersion/go-smtp"

	"example.com/usher/internal/mailing/outbox/relaytest"
	"example.com/usher/internal/web/webtest"
)

func TestMailCommand(t *testing.T) {
	s, relay := webtest.Start(t), relaytest.Start(t)
	s.Set("site.usher_url = 'https://site.test/usher'\nmail.from = 'news@site.test'")
	s.OK(s.Secret, "PUT /v1/pages", `{"pages": [{"url": "/food/soup", "title": "Soup", "text": "leek soup", "categories": ["Food"], "type": "article"}]}`)
	s.OK(s.Secret, "PUT /v1/users/ann", `{"email": "ann@reader.test"}`)
	s.Learn("")
	run := func(wantOut, wantErr string, args ...string) {
		t.Helper()
		var out strings.Builder
		root := (&app{out: printer{&out}, messages: printer{io.Discard}}).root()
		root.SetArgs(append([]string{"mail", "--db", s.Database}, args...))
		err := root.ExecuteContext(t.Context())
		if !strings.Contains(out.String(), wantOut) || (err != nil) != (wantErr != "") || err != nil && !strings.Contains(err.Error(), wantErr) {
			t.Errorf("%q printed %q and ended with %v", args, out.String(), err)
		}
	}

	run("Nobody is on this mailing list", "", "--out", t.TempDir())
	s.OK(s.Secret, "PUT /v1/users/ann", `{"email": "ann@reader.test", "lists": ["Food"]}`)
	t.Setenv("USHER_SMTP", "")
	run("", "needs a relay")
	t.Setenv("USHER_SMTP", relay.URL)
	run("nothing is recorded", "", "--out", t.TempDir())
	relay.Refuse("ann@reader.test", &smtp.SMTPError{Code: 450, Message: "later"})
	run("ann: the relay put it off", "put off 1 mail")
	relay.Refuse("ann@reader.test", &smtp.SMTPError{Code: 554, Message: "no relaying"})
	run("no relaying", "refused every mail")
	relay.Refuse("ann@reader.test", nil)
	run("Sent 1 mail", "")
	run(`"earlier": 1`, "", "--json")
	run("recorded as the mailing spring", "", "--name", "spring", "--out", t.TempDir(), "--record")
	run("had this mailing already", "", "--name", "spring")
	if taken := relay.Taken(); len(taken) != 1 {
		t.Errorf("the relay took %d mails", len(taken))
	}
}
