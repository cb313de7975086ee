package extract

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"example.com/usher/internal/site"
)

// A writer gathers visible text, with single spaces and a line for each block.
type writer struct {
	text []byte
	gap  byte // owed before the next word
}

func (w *writer) write(text string) {
	for _, r := range text {
		if r <= ' ' || r >= 0x7f && isBlank(r) {
			w.gap = cmp.Or(w.gap, ' ')
			continue
		} else if r >= 0x7f && isBreakHint(r) {
			continue
		}
		if w.gap != 0 && len(w.text) > 0 {
			w.text = append(w.text, w.gap)
		}
		w.text, w.gap = utf8.AppendRune(w.text, r), 0
	}
}

func (w *writer) writeAll(n *html.Node) {
	for child := n.FirstChild; child != nil && len(w.text) < utf8.UTFMax*maxTitle; child = child.NextSibling {
		if child.Type == html.TextNode {
			w.write(child.Data)
		} else if child.DataAtom == atom.Br {
			w.gap = ' '
		} else if child.Type == html.ElementNode && !isInvisible(child) {
			w.writeAll(child)
		}
	}
}

func headingText(n *html.Node) string {
	var w writer
	w.writeAll(n)
	return shorten(string(w.text), maxTitle)
}

// A contentReader walks a page once, for its main text and all its links.
type contentReader struct {
	writer
	d         *Document
	name      string
	main      *html.Node
	furniture map[*html.Node]bool

	linked, linkedAway       int // bytes of the text in links, and in links to other pages
	headings, linkedHeadings int
	lastTeaser, longestRun   int // where the last linked heading ended, and the most text without one
	inLinkAway               bool
	shortLead, time, image   string
}

// readContent fills in the text, links and lead, and the kind if the page is
// plainly a directory. It returns the first machine-readable time in the text.
func readContent(root *html.Node, name string, d *Document) (time string) {
	c := contentReader{d: d, name: name}
	c.main, c.furniture = findMain(root, d.Title)
	c.visit(root, false, true)
	d.Text, d.Lead, d.Image = string(c.text), cmp.Or(d.Lead, c.shortLead), cmp.Or(d.Image, c.image)
	d.Teasers = c.linkedHeadings
	mostlyLinks := 5*c.linkedAway > 2*len(c.text) && len(d.Links) >= 3
	teasers := c.linkedHeadings >= 3 && 3*c.linkedHeadings >= 2*c.headings && 2*max(c.longestRun, len(c.text)-c.lastTeaser) < len(c.text)
	if mostlyLinks || teasers {
		d.Kind = site.Directory
	}
	return c.time
}

// visit goes into what is hidden too, for the links of a folded menu.
func (c *contentReader) visit(n *html.Node, inMain, shown bool) {
	if n.Type == html.TextNode {
		if inMain && shown {
			c.write(n.Data)
		}
		return
	}
	inMain = inMain || n == c.main
	shown = shown && (n.Type != html.ElementNode || !isInvisible(n) && !c.furniture[n])
	inText := inMain && shown
	href, away := c.link(n, inText)
	block := inText && n.Type == html.ElementNode && !isInline(n)
	if block {
		c.gap = '\n'
	}
	start, linked, linkedAway, wasInLink := len(c.text), c.linked, c.linkedAway, c.inLinkAway
	c.inLinkAway = wasInLink || away
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		c.visit(child, inMain, shown)
	}
	c.inLinkAway = wasInLink
	if block {
		c.gap = '\n'
	}
	length := len(c.text) - start
	switch {
	case !inText:
	case href != "":
		if c.linked += length; away {
			c.linkedAway += length
		}
	case isHeading(n) && length > 0:
		if c.headings++; c.inLinkAway || 2*(c.linkedAway-linkedAway) > length {
			c.linkedHeadings++
			c.longestRun, c.lastTeaser = max(c.longestRun, start-c.lastTeaser), len(c.text)
		}
		if c.d.Heading == "" {
			c.d.Heading = shorten(string(c.text[start:]), maxTitle)
		}
	case n.DataAtom == atom.P && c.d.Lead == "" && 2*(c.linked-linked) < length:
		c.considerLead(n, string(c.text[start:]))
	case n.DataAtom == atom.Dt && c.linkedAway > linkedAway && strings.Contains(string(c.text[start:]), " — "):
		c.linkedAway = linkedAway + length // an entry of a table of contents, with its gloss
	case n.DataAtom == atom.Time:
		c.time = cmp.Or(c.time, attribute(n, "datetime"))
	case n.DataAtom == atom.Img && c.image == "":
		c.image = picture(n)
	}
}

// link records n if it is a link that may be followed, and says whether it leaves the page.
func (c *contentReader) link(n *html.Node, inText bool) (href string, away bool) {
	if n.DataAtom != atom.A && n.DataAtom != atom.Area {
		return "", false
	}
	href = attribute(n, "href")
	target, _, _ := strings.Cut(href, "#")
	if target == "" || target == c.name {
		return href, false
	}
	_, downloads := lookup(n, "download")
	switch {
	case downloads || attribute(n, "data-method") != "" || hasWord(attribute(n, "rel"), "nofollow"):
	case !strings.HasSuffix(target, ".html") && n.Parent.DataAtom != atom.P && site.NamesAction(cmp.Or(headingText(n), attribute(n, "aria-label"), attribute(n, "title"))):
		c.d.ActionLinks = append(c.d.ActionLinks, target)
	case inText:
		c.d.Links = append(c.d.Links, target)
	default:
		c.d.MenuLinks = append(c.d.MenuLinks, target)
	}
	return href, true
}

// considerLead looks for the first paragraph that says something: not a byline, a label or a caption.
func (c *contentReader) considerLead(p *html.Node, text string) {
	const fewest, enough = 20, 40 // bytes
	for n := p; n != nil && n != c.main; n = n.Parent {
		class := attribute(n, "class")
		if n.DataAtom == atom.Figure || hasWord(class, "byline") || hasWord(class, "caption") || hasWord(class, "admonition") || hasWord(class, "deprecated") {
			return
		}
	}
	if len(text) >= enough || len(text) >= fewest && strings.Contains(text, " — ") { // as a manual page opens
		c.d.Lead = Summary(text)
	} else if len(text) >= fewest && c.shortLead == "" {
		c.shortLead = oneLine(text)
	}
}

// picture is the address of an image that is likely more than an icon.
func picture(img *html.Node) string {
	const smallest = 120 // pixels
	src := cmp.Or(attribute(img, "data-src"), attribute(img, "src"))
	alt := attribute(img, "alt")
	width, err := strconv.Atoi(attribute(img, "width"))
	lower := strings.ToLower(src + " " + attribute(img, "class"))
	if err == nil && width < smallest || strings.HasPrefix(src, "data:") || strings.HasPrefix(alt, "[") {
		return ""
	}
	for _, word := range [...]string{"icon", "logo", "avatar", "badge", "emoji", "spacer"} {
		if strings.Contains(lower, word) {
			return ""
		}
	}
	return src
}
