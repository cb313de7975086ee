package extract

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/usher/internal/site"
)

const march5 = 1741132800 * site.Second

const story = `<!doctype html><html lang="en-gb"><title>Rates fall | The Bank</title>
<meta property="og:site_name" content="The Bank"><link rel="canonical" href="/rates">
<script type="application/ld+json">{"@graph":[{"@type":"Organization","image":"/logo.png"},
 {"@type":["NewsArticle"],"name":{"odd":1},"datePublished":"2025-03-05","articleSection":["Loans &amp; cards","Uncategorized"],"image":{"url":"/rates.jpg"}}]}</script>
<body class="has-sidebar"><header><a href="/">Home</a></header><ul class="main-menu" hidden><li><a href="/loans">Loans</a></ul>
<div class="with-sidebar"><article><header><h1>Rates fall<a class="headerlink" href="#top">¶</a></h1><p class="byline">By somebody who writes about rates every week</p></header>
<p>The rate on <a href="/mortgages#fixed">mort<b>gages</b></a> fell by half a point on Wednesday.</p><script>track()</script>
<div class="share-buttons">Share this</div><p>Savers&nbsp;lose. <a rel="nofollow" href="/reply">Reply</a></p></article><aside>Buy now</aside></div>
<div id="comments"><p>A comment that goes on and on, for much longer than the story does, as comments will, and on, and on, and on, and on, and on, and on, and on, and on, and on, and on, and on.</div>
<footer><a href="/legal">Legal</a></footer>`

func read(t *testing.T, page, contentType string) *Document {
	t.Helper()
	d, err := HTML([]byte(page), contentType, "")
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestArticle(t *testing.T) {
	const lead = "The rate on mortgages fell by half a point on Wednesday."
	want := &Document{
		Title: "Rates fall | The Bank", Heading: "Rates fall", SiteName: "The Bank", Lead: lead,
		Text:  "Rates fall\nBy somebody who writes about rates every week\n" + lead + "\nSavers lose. Reply",
		Image: "/rates.jpg", Language: "en-GB", Published: march5, Kind: site.Article, Categories: []string{"Loans & cards"},
		Links: []string{"/mortgages"}, MenuLinks: []string{"/", "/loans", "/legal"}, Canonical: "/rates",
	}
	if got := read(t, story, ""); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestMainTextWithoutAnyMarkup(t *testing.T) {
	prose := strings.Repeat("Plain words. ", 40)
	d := read(t, `<table><tr><td><a href="/a">A</a> Welcome<td><p>`+prose+`<p>The end.</table><div>Copyright</div>`, "")
	if d.Text != strings.TrimSpace(prose)+"\nThe end." || len(d.MenuLinks) != 1 {
		t.Errorf("got %+v", d)
	}
	d = read(t, `<main><section><p>`+prose+`</section><section id="comments-and-sharing"><p>Short.</section></main>`, "")
	if !strings.HasSuffix(d.Text, "Short.") {
		t.Errorf("a short section was lost: %q", d.Text)
	}
}

func TestDirectories(t *testing.T) {
	teasers := strings.Repeat(`<div><h2><a href="/a">A story</a></h2><p>`+strings.Repeat("Its opening. ", 10)+`</div>`, 4)
	for page, want := range map[string]site.PageKind{
		`<h1>All</h1><ul>` + strings.Repeat(`<li><a href="/a">A story</a>`, 5):   site.Directory,
		`<h1>All</h1><ul>` + strings.Repeat(`<li><a href="#a">A section</a>`, 5): site.Article,
		teasers: site.Directory,
		`<p>` + strings.Repeat("A long story. ", 100) + `</p>` + teasers:         site.Article,
		`<script type="application/ld+json">{"@type":"CollectionPage"}</script>`: site.Directory,
	} {
		if got := read(t, page, "").Kind; got != want {
			t.Errorf("%.60q is a %s", page, got)
		}
	}
}

func TestDeclaredCharacterSets(t *testing.T) {
	padding := "<!--" + strings.Repeat(" ", 2000) + "-->"
	for _, c := range []struct{ page, contentType, want string }{
		{"<meta charset=utf-8><p>caff\xe8", "text/html; charset=ISO-8859-1", "caffè"},
		{padding + `<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS"><p>` + "\x93\xfa\x96\x7b", "text/html", "日本"},
		{`<?xml version="1.0" encoding="koi8-r"?><p>` + "\xc4\xc1", "", "да"},
		{padding + "<p>caffè", "", "caffè"},
		{"\xff\xfeo\x00k\x00", "", "ok"},
	} {
		if got := read(t, c.page, c.contentType).Text; got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestRobots(t *testing.T) {
	for value, want := range map[string]bool{
		"NOINDEX,follow": true, "none": true, "max-snippet: 5, noindex": true, "usherbot: noindex": true,
		"index": false, "otherbot: nofollow, noindex": false, "max-image-preview:none": false,
	} {
		if got, _ := Robots([]string{value}); got != want {
			t.Errorf("%q: got %v", value, got)
		}
	}
}

func TestShorten(t *testing.T) {
	for text, want := range map[string]string{
		"It fits.": "It fits.", "One sentence. And another one": "One sentence.", "Many words, without any end": "Many words, without…",
		strings.Repeat("語", 30): strings.Repeat("語", 19) + "…",
	} {
		if got := shorten(text, 20); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

var posts = []string{
	"---\ntitle: Rates\ndate: 2025-03-05\ncategories: [Loans]\ntags: x\ncover:\n  image: a.png\n---\nThey *fell*. {{< chart >}}\n",
	"+++\r\ntitle = 'Rates'\r\ndate = 2025-03-05\r\ntags = ['Loans']\r\nimages = ['a.png']\r\n+++\r\nThey fell.",
}

func TestMarkdown(t *testing.T) {
	for _, post := range posts {
		m, err := ReadMarkdown([]byte(post), nil, march5)
		if err != nil || m.Draft {
			t.Fatalf("got %+v, %v", m, err)
		}
		want := &Document{Title: "Rates", Text: "They fell.", Image: "a.png", Published: march5, Kind: site.Article, Categories: []string{"Loans"}}
		if got, err := m.Document(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
	for _, matter := range []string{"draft: true", "published: false", "date: 2025-03-06"} {
		if m, err := ReadMarkdown([]byte("---\n"+matter+"\n---\n"), nil, march5); err != nil || !m.Draft {
			t.Errorf("%q is no draft (%v)", matter, err)
		}
	}
}

func FuzzDocuments(f *testing.F) {
	for _, text := range append(posts, story) {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		check := func(d *Document, err error) {
			if err != nil {
				return
			}
			all := d.Title + d.Heading + d.Lead + d.Description + d.Text + strings.Join(d.Categories, "")
			if !utf8.ValidString(all) || strings.Contains(all, "\x00") || utf8.RuneCountInString(d.Lead) > maxSummary {
				t.Errorf("got %+v", d)
			}
		}
		check(HTML(text, "", ""))
		if m, err := ReadMarkdown(text, nil, march5); err == nil {
			check(m.Document())
		}
	})
}

func TestStreamedContentTakesItsPlace(t *testing.T) {
	d := read(t, `<main><!--$?--><template id="B:0"></template><p>Wait</p><!--$?--><p>a little</p><!--/$--><p>more</p><!--/$--><p>Last</main>
		<div hidden id="S:0"><h1>First</h1><table><tbody><template id="P:1"></template></table></div>
		<table hidden><tbody id="S:1"><tr><td>Second</table><div hidden id="S:7">Nowhere</div>
		<div hidden id="S:8"><template id="B:8"></template>Within itself</div>`, "")
	if d.Text != "First\nSecond\nLast" {
		t.Errorf("got %q", d.Text)
	}
}

func TestALongConsentBannerIsNoText(t *testing.T) {
	d := read(t, `<div id="onetrust-banner-sdk"><p>`+strings.Repeat("We value your privacy. ", 50)+`</div><div><p>Ge&shy;schäfts&shy;zei&#8203;ten</div>`, "")
	if d.Text != "Geschäftszeiten" {
		t.Errorf("got %q", d.Text)
	}
}

func TestOnlyAPagesOwnPasswordHidesIt(t *testing.T) {
	for fields, want := range map[string]bool{`<input type=password><input type=submit>`: true, `<input name=user><input type=password>`: false} {
		if got := read(t, `<h1>Members</h1><form>`+fields+`</form>`, "").NoIndex; got != want {
			t.Errorf("%s: got %v", fields, got)
		}
	}
}
