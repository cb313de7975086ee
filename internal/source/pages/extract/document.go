// Package extract finds what a page is about in its HTML or Markdown.
package extract

import (
	"bytes"
	"cmp"
	"mime"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"example.com/usher/internal/site"
)

// A Document is what one page says. Addresses are as it wrote them.
type Document struct {
	Title, Heading    string
	SiteName          string
	Description, Lead string // the summary that it declares, and its first paragraph
	Text              string // a line for each block
	Image, Language   string
	Published         site.Time
	Kind              site.PageKind
	Categories        []string
	ID                string // a product's
	Attributes        site.PageAttributes
	Links, MenuLinks  []string
	ActionLinks       []string // whose text says that they sign out or fill a cart
	Teasers           int      // headings that link to other pages

	Base, Canonical string
	Refresh         string // where the page sends its readers at once
	NoIndex         bool   // also where it only asks for the page's password
	Shell           bool   // it has next to no text, and a script that may write some
}

// HTML reads a page in the character set that it, or its Content-Type, declares.
// name is the last part of its address, by which links to itself are known.
func HTML(body []byte, contentType, name string) (*Document, error) {
	encoding, _, _ := charset.DetermineEncoding(body, declaredType(body, contentType))
	body, err := encoding.NewDecoder().Bytes(body)
	if err != nil {
		return nil, err
	}
	root, err := html.Parse(bytes.NewReader(bytes.TrimPrefix(body, []byte("\uFEFF"))))
	if err != nil {
		return nil, err
	}
	if bytes.Contains(body, []byte("<template")) {
		placeStreamed(root)
	}
	d := &Document{}
	m := readMetadata(root)
	m.describe(d)
	timeInText := readContent(root, name, d)
	if d.Kind == "" {
		d.Kind = m.kind()
	}
	if d.Kind == site.Article || m.isOneProduct() {
		d.Kind, d.Attributes = site.Article, m.attributes()
		d.ID = shorten(m.first("ld:id", "product:retailer_item_id"), site.MaxIDBytes/utf8.UTFMax)
		const brief = 1000 // bytes
		d.Published = cmp.Or(d.Published, Date(cmp.Or(m.first("<published>"), timeInText)))
		d.NoIndex = d.NoIndex || m.first("<password>") != "" && len(d.Text) < brief
	}
	d.Categories = m.categories(d.Kind)
	d.Shell = len(d.Text) < len("Loading, please wait a moment") && d.Heading == "" && m.first("<script>") != ""
	if _, noFollow := Robots(m.values["robots"]); noFollow {
		d.Links, d.MenuLinks = nil, nil
	}
	return d, nil
}

var declaration = regexp.MustCompile(`(?i)<(?:\?xml[^>]*encoding|meta[^>]*charset)\s*=\s*["']?([\w:.-]+)`)

// declaredType also finds the declarations that the library passes over: XML's,
// and one after the first kilobyte.
func declaredType(body []byte, contentType string) string {
	const reach = 32 << 10
	if _, parameters, _ := mime.ParseMediaType(contentType); parameters["charset"] != "" {
		return contentType
	}
	if declared := declaration.FindSubmatch(body[:min(len(body), reach)]); declared != nil {
		return "text/html; charset=" + string(declared[1])
	}
	return "text/html; charset=utf-8"
}

// Robots reads the values of robots meta tags or X-Robots-Tag headers. Those
// that name another robot, as in "googlebot: noindex", do not count.
func Robots(values []string) (noIndex, noFollow bool) {
	for _, value := range values {
		ours := true
		for directive := range strings.SplitSeq(strings.ToLower(value), ",") {
			if robot, rest, ok := strings.Cut(directive, ":"); ok && !strings.Contains(robot, "max-") && !strings.Contains(robot, "_after") {
				ours, directive = strings.TrimSpace(robot) == Robot, rest
			}
			for word := range strings.FieldsSeq(directive) {
				noIndex = noIndex || ours && (word == "noindex" || word == "none")
				noFollow = noFollow || ours && (word == "nofollow" || word == "none")
			}
		}
	}
	return noIndex, noFollow
}

// Robot is the name by which robots.txt and robots tags address Usher.
const Robot = "usherbot"

// Lengths, in characters.
const (
	maxTitle   = 300
	maxSummary = 240
)

// oneLine joins words by single spaces, without control characters.
func oneLine(text string) string {
	var w writer
	w.write(strings.ToValidUTF8(text, " "))
	return string(w.text)
}

// isBreakHint knows the soft hyphen, and the marks that allow or forbid a line break.
func isBreakHint(r rune) bool {
	return r == '\u00ad' || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}

// Summary shortens a paragraph as a Document's Lead is.
func Summary(paragraph string) string { return shorten(paragraph, maxSummary) }

func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

// shorten cuts a text to one line of at most limit characters: after a sentence
// if one ends in the second half, or else after a word.
func shorten(text string, limit int) string {
	text = oneLine(text[:min(len(text), 4*utf8.UTFMax*limit)])
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	wordEnd := 0
	for i := limit - 1; i >= limit/2; i-- {
		if strings.ContainsRune("。！？", runes[i]) || runes[i+1] == ' ' && strings.ContainsRune(".!?", runes[i]) {
			return string(runes[:i+1])
		}
		if wordEnd == 0 && runes[i] == ' ' {
			wordEnd = i
		}
	}
	return strings.TrimRight(string(runes[:cmp.Or(wordEnd, limit-1)]), ",;:") + "…"
}

func attribute(n *html.Node, name string) string {
	value, _ := lookup(n, name)
	return value
}

func lookup(n *html.Node, name string) (string, bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return strings.TrimSpace(a.Val), true
		}
	}
	return "", false
}

// hasWord looks in an attribute that lists words, such as rel or class.
func hasWord(list, word string) bool {
	for item := range strings.FieldsSeq(list) {
		if strings.EqualFold(item, word) {
			return true
		}
	}
	return false
}
