package render

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"pgregory.net/rapid"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv"
	"example.com/usher/internal/testenv/property"
)

const markup = `<script>alert("$x")</script> & 'co'`

func settings() *site.Settings {
	s := site.DefaultSettings()
	s.Site.Title, s.Site.Origins = "Example", []string{"https://example.com", "https://staging.example.com"}
	return &s
}

func renderer(t testing.TB, s *site.Settings) *Renderer {
	t.Helper()
	r, err := New(s)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func rendered(t testing.TB, r *Renderer, a engine.Answer, c Channel, document bool) string {
	t.Helper()
	var out strings.Builder
	if err := r.Answer(&out, a, c, document); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func answer() engine.Answer {
	return engine.Answer{
		Page:            "/news",
		Next:            []engine.Prediction{{Page: "/markets?id=1&p=2", Probability: 0.4}},
		Recommendations: []engine.Recommendation{{Page: "/savings", Title: markup + "\x1b[2J\r\n", Reason: "Often read next"}},
	}
}

func TestChannels(t *testing.T) {
	r := renderer(t, settings())
	for _, test := range []struct {
		channel  Channel
		document bool
		want     []string
	}{
		{HTML, false, []string{`<a href="/savings">&lt;script&gt;`, `href="/markets?id=1&amp;p=2"`, "Often read next"}},
		{HTML, true, []string{"<!doctype html>", "<title>Suggestions · Example</title>", `href="https://example.com/savings">&lt;script&gt;`}},
		{Text, false, []string{"2. " + markup + " [2J\n   https://example.com/savings\n"}},
		{VoiceXML, false, []string{`<choice dtmf="2" next="https://example.com/savings">&lt;script&gt;alert(&#34;$x&#34;)`}},
		{WML, false, []string{"WML 1.3", `accesskey="2">&lt;script&gt;alert(&#34;$$x&#34;)`}},
	} {
		got := rendered(t, r, answer(), test.channel, test.document)
		for _, want := range test.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q:\n%s", test.channel, want, got)
			}
		}
	}
	var back engine.Answer
	if err := json.Unmarshal([]byte(rendered(t, r, answer(), JSON, false)), &back); err != nil || !reflect.DeepEqual(back, answer()) {
		t.Errorf("JSON reads back as %+v, %v", back, err)
	}
}

func TestOnlyWebAddressesBecomeLinks(t *testing.T) {
	r := renderer(t, settings())
	for _, address := range []string{"javascript:alert(1)", " JavaScript:x", "data:text/html,x", "//other.example", `/\other.example`, "/\t/other.example", "/accounts/{id}"} {
		a := engine.Answer{Recommendations: []engine.Recommendation{{Page: address, Title: "Bait"}}}
		for _, c := range Channels()[1:] {
			if got := rendered(t, r, a, c, false); strings.Contains(got, "Bait") {
				t.Errorf("%s links to %q:\n%s", c, address, got)
			}
		}
	}
}

func TestAnyTitleStaysTextInXML(t *testing.T) {
	s := settings()
	source := `<a title="{{range .Sections}}{{range .Items}}{{.Title}}{{end}}{{end}}"/>`
	s.Templates.Channels = map[string]string{"voicexml": source, "wml": source}
	r := renderer(t, s)
	property.Check(t, func(rt *rapid.T) {
		title := "x" + rapid.String().Draw(rt, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(rt, "bytes")) + "\uFFFE$"
		a := engine.Answer{Recommendations: []engine.Recommendation{{Page: "/a", Title: title}}}
		for c, want := range map[Channel]string{VoiceXML: oneLine(title), WML: strings.ReplaceAll(oneLine(title), "$", "$$")} {
			var got struct {
				Title string `xml:"title,attr"`
			}
			if err := xml.Unmarshal([]byte(rendered(t, r, a, c, false)), &got); err != nil || got.Title != want {
				rt.Fatalf("%s: got %q, %v; want %q", c, got.Title, err, want)
			}
		}
	})
}

func TestVoiceXMLIsValid(t *testing.T) {
	const dtd = "/usr/share/xml/w3c-sgml-lib/schema/dtd/REC-voicexml21-20070619/vxml.dtd"
	xmllint := testenv.Program(t, "xmllint")
	if _, err := os.Stat(dtd); err != nil {
		testenv.Missing(t, "w3c-sgml-lib")
	}
	r := renderer(t, settings())
	home := engine.Home{Searches: []engine.Search{{Query: markup, Results: answer().Recommendations}}}
	for i := range 12 {
		home.Articles = append(home.Articles, engine.Recommendation{Page: fmt.Sprint("/", i), Title: "Article"})
	}
	var long bytes.Buffer
	if err := r.Home(&long, home, VoiceXML, false); err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(long.String(), "<choice"); n != 9 {
		t.Errorf("a long menu has %d choices, want 9", n)
	}
	for _, document := range []string{long.String(), rendered(t, r, answer(), VoiceXML, false), rendered(t, r, engine.Answer{}, VoiceXML, false)} {
		cmd := exec.Command(xmllint, "--noout", "--nonet", "--dtdvalid", dtd, "-")
		cmd.Stdin = strings.NewReader(document)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v: %s\n%s", err, out, document)
		}
	}
}

func TestDigest(t *testing.T) {
	s := settings()
	s.Mail.Subject = "News\r\nBcc: someone@example.com"
	d := Digest{Heading: "Savings", Items: answer().Recommendations, UnsubscribeURL: "https://example.com/usher/u?t=1&x=2"}
	mail, err := renderer(t, s).Digest(d)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range [][2]string{
		{mail.Subject, "News Bcc"},
		{mail.Text, "\nhttps://example.com/savings\n"}, {mail.Text, d.UnsubscribeURL},
		{mail.HTML, `href="https://example.com/savings">&lt;script&gt;`}, {mail.HTML, "u?t=1&amp;x=2"},
	} {
		if !strings.Contains(test[0], test[1]) {
			t.Errorf("no %q in:\n%s", test[1], test[0])
		}
	}
	s.Site.Origins = nil
	if _, err := renderer(t, s).Digest(d); !errors.Is(err, site.ErrInvalid) {
		t.Errorf("without an origin: %v", err)
	}
}

func TestOwnersTemplates(t *testing.T) {
	s := settings()
	s.Templates.Channels = map[string]string{"html": `{{range .Sections}}{{range .Items}}<b>{{.Title}}</b>{{end}}{{end}}`}
	s.Templates.Style = "b > i { color: teal }"
	got := rendered(t, renderer(t, s), answer(), HTML, true)
	if !strings.Contains(got, "<b>&lt;script&gt;") || !strings.Contains(got, "<style>b > i { color: teal }</style>") {
		t.Errorf("the page has not the owner's fragment and style:\n%s", got)
	}
}

func TestBadTemplatesAreNamed(t *testing.T) {
	for _, test := range []struct{ name, source, want string }{
		{"htlm", "x", "none of html, html_page"},
		{"html", "{{range}}", "templates.channels.html:"},
		{"mail_html", `<a href="{{.Title}}`, "templates.channels.mail_html:"},
		{"text", "{{range .Sections}}{{.Haeding}}{{end}}", "Haeding"},
		{"text", "{{index .Sections 0}}", "out of range"},
		{"wml", "<wml><card></wml>", "XML syntax error"},
		{"voicexml", "Hello", "no XML element"},
	} {
		s := settings()
		s.Templates.Channels = map[string]string{test.name: test.source}
		if _, err := New(s); !errors.Is(err, site.ErrInvalid) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s = %q: got %v, want %q", test.name, test.source, err, test.want)
		}
	}
}

func TestNegotiate(t *testing.T) {
	for accept, want := range map[string]Channel{
		"":                                  JSON,
		"image/png":                         JSON,
		"text/html;q=0":                     JSON,
		"application/json, text/plain, */*": JSON,
		"*/*, text/plain":                   Text,
		"text/*":                            HTML,
		"text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8": HTML,
		"text/html;q=0.5, Text/VND.wap.wml":                               WML,
		";;, application/voicexml+xml":                                    VoiceXML,
	} {
		if got := Negotiate(accept); got != want {
			t.Errorf("Negotiate(%q) = %s, want %s", accept, got, want)
		}
	}
	if _, err := ParseChannel("fax"); !errors.Is(err, site.ErrInvalid) {
		t.Errorf("an unknown channel: %v", err)
	}
}
