package proxy

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv/property"
)

const (
	tagLine  = `<script src="/_usher/usher.js" data-key="k" async></script>`
	inserted = `<link rel="stylesheet" href="/_usher.css">` + tagLine
	high     = ` data-usher-level="high"`
	moderate = ` data-usher-level="moderate"`
	list     = `<ul class="usher-list"><li><a href="/cafe">Caf&#233; &lt;b&gt;</a><small class="usher-reason">New</small></li></ul>`
)

func options() Options {
	settings := site.DefaultSettings()
	rules := settings.AddressRules()
	return Options{
		Ask: func(context.Context, string) (engine.Answer, error) {
			return engine.Answer{
				Next: []engine.Prediction{
					{Page: "/docs/next", Probability: 0.5}, {Page: "/", Probability: 0.1},
					{Page: "/docs/page?id=1&p=2", Probability: 0.1}, {Page: "/rare", Probability: 0.01},
				},
				Recommendations: []engine.Recommendation{{Page: "/cafe", Title: "Café <b>", Reason: "New"}, {Page: "javascript:alert(1)"}},
			}, nil
		},
		Canonical: func(href string) string { return rules.Local(href, "") },
		Rate: func(probability float64) engine.Level {
			switch {
			case probability > 0.15:
				return engine.High
			case probability > 0.05:
				return engine.Moderate
			}
			return engine.Normal
		},
		TagLine: func() string { return tagLine },
	}
}

func rewritten(t interface{ Fatal(...any) }, page io.Reader, h http.Header) string {
	p := &proxy{Options: options()}
	answer, _ := p.Ask(context.Background(), "")
	var out strings.Builder
	r := p.newRewriter(&url.URL{Scheme: "http", Host: "example.com", Path: "/docs/page"}, answer, h)
	if err := new(workspace).copy(&out, page, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// Each case is the page as it should come out. In it, ^ stands for the tag, ! and
// ~ for the high and moderate levels, and * for the list of recommendations.
func TestRewrite(t *testing.T) {
	for name, page := range map[string]string{
		"links":         `<html><head>^</head><A! HREF='./next#x'><a! href=next><a href=next#y><a~ href="../index.html"><a~ href=".."><a href="/rare"><a href="#x"><a>`,
		"queries":       `<html>^<a~ href="?p=2&amp;id=1&amp;utm_source=x"><a href="?p=3">`,
		"hosts":         `<html>^<a! href="https://example.com/docs/next"><a~ href="//example.com"><a href="https://other.example/docs/next"><a href="mailto:next">`,
		"base":          `<html><base href="/"><title>T</title>^<body><a href=next><a! href=docs/next>`,
		"foreign base":  `<html><base href="https://other.example/"></head><a href="/docs/next">`,
		"not markup":    `<html><title><a href=next></title><script>"</head><a href=next>"</script>^<p title="<a href=next>"><textarea><a href=next></textarea>`,
		"off":           `<html>^<div data-usher=off><div></div><a href=next></div><a data-usher=off href=next></a><input data-usher=off><a! href=next>`,
		"slot":          `<html>^<div data-usher="recommendations" hidden><div>More</div>*</div><div></div>`,
		"tag's slots":   `<html>^<div data-usher=home></div><div data-usher=recommendations data-category=x></div><div data-usher=shortcuts></div>`,
		"Latin-1":       "<html><meta charset=latin1>^<p>caf\xe9 &eacute;\r\n<a! title=\"\xe9&amp;\r\n\" href=next>",
		"byte order":    "\ufeff\n<html>^<p>",
		"UTF-16":        "\xff\xfe<\x00h\x00t\x00m\x00l\x00>\x00<\x00p\x00>\x00",
		"fragment":      `<li><a href=next></li>`,
		"JSON":          `{"page": "<html><a href=next>"}`,
		"cut short":     `<html>^<p><a href="ne`,
		"endless token": `<html>^<p><img src="` + strings.Repeat("x", 2*site.MaxPageBytes) + `"><a href=next>`,
	} {
		in := strings.NewReplacer("^", "", "!", "", "~", "", "*", "").Replace(page)
		want := strings.NewReplacer("^", inserted, "!", high, "~", moderate, "*", list).Replace(page)
		if got := rewritten(t, strings.NewReader(in), nil); got != want {
			t.Errorf("%s:\n got %.600q\nwant %.600q", name, got, want)
		}
	}
}

func TestAPageWithTheTagGetsNoSecond(t *testing.T) {
	got := rewritten(t, strings.NewReader(`<html><script src="https://example.com/u/usher.js"></script></head>`), nil)
	if strings.Count(got, "usher.js") != 1 {
		t.Error(got)
	}
}

func TestNonces(t *testing.T) {
	for _, test := range []struct{ header, meta, style, script string }{
		{header: "default-src 'nonce-a'", style: "a", script: "a"},
		{header: "default-src 'nonce-a'; Script-Src 'strict-dynamic' 'nonce-b+/='; style-src 'self'", script: "b+/="},
		{header: "img-src *, script-src 'nonce-a'; script-src-elem 'nonce-c'", script: "c"},
		{meta: "style-src 'nonce-d'", style: "d"},
	} {
		page := `<html><meta http-equiv="content-security-policy" content="` + test.meta + `"></head>`
		got := rewritten(t, strings.NewReader(page), http.Header{"Content-Security-Policy": {test.header}})
		nonces := regexp.MustCompile(`css"(?: nonce="(.*?)")?><script(?: nonce="(.*?)")? src`).FindStringSubmatch(got)
		if nonces == nil || nonces[1] != test.style || nonces[2] != test.script {
			t.Errorf("%+v: %s", test, got)
		}
	}
}

// soup draws markup of the kinds that parsers disagree on.
func soup(t *rapid.T) string {
	pieces := rapid.SampledFrom([]string{
		"<!doctype html>", "<html>", "</head>", "<base href=//x>", "<a href=next>", "<A\nhref='/'", "<div data-usher=recommendations>", "</DIV>",
		"<div data-usher=off>", "<script>", "</script>", "</SCRIPT", "<!--", "-->", "--!>", "<!", "<?", "<textarea>", "</textarea>", "<plaintext>",
		"<p", "<", ">", "</", "/", `"`, "'", "=", "-", "x", "&amp;", "\r\n", "\x00", "\xe9", " ",
	})
	return "<html>" + strings.Join(rapid.SliceOfN(pieces, 0, 40).Draw(t, "page"), "")
}

func TestScannerFindsTheTagsThatAFullTokenizerDoes(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		page := soup(t)
		var got, want []string
		for full := html.NewTokenizer(strings.NewReader(page)); ; {
			kind := full.Next()
			if kind == html.ErrorToken {
				break
			}
			if kind == html.StartTagToken || kind == html.SelfClosingTagToken || kind == html.EndTagToken {
				want = append(want, string(full.Raw()))
			}
		}
		var s scanner
		for data := []byte(page); len(data) > 0; {
			kind, length, _ := s.next(data)
			if kind == incomplete {
				break
			}
			if kind == startTag || kind == endTag {
				got = append(got, string(data[:length]))
			}
			data = data[length:]
		}
		if !slices.Equal(got, want) {
			t.Fatalf("in %q\n got %q\nwant %q", page, got, want)
		}
	})
}

func TestRewritingOnlyInserts(t *testing.T) {
	strip := strings.NewReplacer(inserted, "", high, "", moderate, "", list, "")
	property.Check(t, func(t *rapid.T) {
		page := soup(t)
		whole := rewritten(t, iotest.DataErrReader(strings.NewReader(page)), nil)
		if got := strip.Replace(whole); got != page {
			t.Fatalf("got %q", got)
		}
		if trickled := rewritten(t, iotest.OneByteReader(strings.NewReader(page)), nil); trickled != whole {
			t.Fatalf("byte by byte %q, at once %q", trickled, whole)
		}
	})
}
