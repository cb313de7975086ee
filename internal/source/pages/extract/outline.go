package extract

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A box is a visible block of a page, with how much text it holds, in bytes.
type box struct {
	node      *html.Node
	children  []*box
	prose     int  // outside links
	linked    int  // in links
	furniture bool // a menu, footer, advertisement or the like
	main      bool // it is, or holds, what the page marks as its main part
	headline  bool // it is, or holds, a heading that the title repeats
}

// An outline finds the main text of a page. It first sets aside the furniture,
// known by tags, ARIA roles and class names. Then, from the main landmark or
// else the body, it steps into the child that has nearly all the prose for as
// long as nothing shows that its siblings belong to the same text. Linear in the page.
type outline struct {
	title     string
	furniture map[*html.Node]bool
	landmark  *box
}

func findMain(root *html.Node, title string) (main *html.Node, furniture map[*html.Node]bool) {
	o := outline{title: title, furniture: map[*html.Node]bool{}}
	page := &box{node: root}
	o.measure(root, page, false)
	o.setAside(page, page.prose, false)
	best := page
	if o.landmark != nil && o.landmark.prose+o.landmark.linked > 0 {
		best = o.landmark
	}
	for inner := best.core(); inner != nil; inner = best.core() {
		best = inner
	}
	return best.node, o.furniture
}

func (o *outline) measure(n *html.Node, in *box, inLink bool) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		switch {
		case child.Type == html.TextNode && inLink:
			in.linked += len(strings.TrimSpace(child.Data))
		case child.Type == html.TextNode:
			in.prose += len(strings.TrimSpace(child.Data))
		case child.Type != html.ElementNode || isInvisible(child):
		case isInline(child):
			o.measure(child, in, inLink || child.DataAtom == atom.A && attribute(child, "href") != "")
		default:
			b := &box{node: child}
			o.measure(child, b, inLink)
			if child.DataAtom == atom.Main || attribute(child, "role") == "main" {
				if b.main = true; o.landmark == nil || b.prose > o.landmark.prose {
					o.landmark = b
				}
			}
			if child.DataAtom == atom.H1 || child.DataAtom == atom.H2 {
				heading := headingText(child)
				b.headline = heading != "" && strings.HasPrefix(o.title, heading)
			}
			in.children = append(in.children, b)
			in.prose, in.linked, in.main = in.prose+b.prose, in.linked+b.linked, in.main || b.main
			in.headline = in.headline || b.headline
		}
	}
}

// setAside marks the furniture in b, and takes its text out of the counts.
func (o *outline) setAside(b *box, pageProse int, inContent bool) (prose, linked int) {
	inContent = inContent || b == o.landmark || b.node.DataAtom == atom.Article || b.node.DataAtom == atom.Section
	for _, child := range b.children {
		if child.furniture = !child.main && child.isFurniture(pageProse, inContent); child.furniture {
			o.furniture[child.node] = true
			prose, linked = prose+child.prose, linked+child.linked
		} else {
			p, l := o.setAside(child, pageProse, inContent)
			prose, linked = prose+p, linked+l
		}
	}
	b.prose, b.linked = b.prose-prose, b.linked-linked
	b.children = slices.DeleteFunc(b.children, func(child *box) bool { return child.furniture })
	return prose, linked
}

func (b *box) isFurniture(pageProse int, inContent bool) bool {
	n := b.node
	switch attribute(n, "role") {
	case "navigation", "banner", "contentinfo", "complementary", "search", "dialog", "alertdialog", "menu", "menubar":
		return true
	case "note", "doc-footnote":
		return false
	}
	// A wrapper may be named after what it has, as in "with-sidebar", or be left unclosed.
	minor := 2*b.prose <= pageProse
	switch n.DataAtom {
	case atom.Nav, atom.Dialog:
		return true
	case atom.Footer, atom.Aside:
		return minor || !b.headline
	case atom.Header:
		return !inContent && minor
	case atom.Form:
		return minor && !b.headline
	case atom.Html, atom.Body, atom.Pre, atom.H1, atom.H2, atom.H3, atom.H4, atom.Dt:
		return false
	}
	names := attribute(n, "class")
	// The id of a section that opens with a heading is made of that heading's words.
	if id := attribute(n, "id"); n.DataAtom != atom.Section && !strings.HasPrefix(names, "sect") && !strings.HasPrefix(names, "refsect") {
		if id == "comments" {
			return !b.headline
		} else if minor && !inContent && (id == "header" || id == "masthead" || hasWord(names, "header")) {
			return true
		} else if strings.Count(id, "-") < 2 && strings.ToUpper(id) != id {
			names += " " + id
		}
	}
	// A consent banner may well have more to say than a short page.
	isBanner := !inContent && b.prose > 0 && b.prose < pageProse && consentBanner.MatchString(attribute(n, "class")+" "+attribute(n, "id"))
	return !b.headline && (isBanner || minor && namesFurniture(names))
}

var consentBanner = regexp.MustCompile(`(?i)(cookies?|consent|gdpr)[-_]?(banner|bar|notice|consent|popup|modal|dialog|law|bot)|onetrust|didomi|usercentrics|cmplz`)

func namesFurniture(names string) bool {
	for name := range strings.FieldsSeq(strings.ToLower(names)) {
		if strings.HasPrefix(name, "tag-") || strings.HasPrefix(name, "category-") { // what a post is about
			continue
		}
		for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' || r == '_' }) {
			switch word {
			case "nav", "navbar", "navigation", "navheader", "navfooter", "navbox", "menu", "menubar", "breadcrumb", "breadcrumbs", "pagination", "pager",
				"sidebar", "footer", "masthead", "toolbar", "comments", "comment", "disqus", "share", "sharing", "social", "related", "recommended",
				"cookie", "cookies", "consent", "newsletter", "subscribe", "signup", "popup", "modal", "ad", "ads", "advert", "advertisement", "promo", "skip":
				return true
			}
		}
	}
	return false
}

// core is the child that holds b's text, where the rest is only a frame; or nil.
func (b *box) core() *box {
	const shortest = 300 // bytes of prose that are surely a text
	if len(b.children) == 0 {
		return nil
	}
	largest := slices.MaxFunc(b.children, func(x, y *box) int { return x.prose - y.prose })
	n := largest.node
	if n.DataAtom == atom.Html || n.DataAtom == atom.Body {
		return largest
	}
	share := 0.8
	if n.DataAtom == atom.Article {
		share = 0.6
	}
	// What is left behind may have links, but not so many that they are the point of the page.
	if largest.prose < shortest || float64(largest.prose) < share*float64(b.prose) || b.linked-largest.linked > 2*largest.prose || isProse(n) {
		return nil
	}
	for _, sibling := range b.children {
		if sibling == largest || sibling.prose == 0 && !sibling.headline {
			continue
		}
		class := attribute(n, "class")
		alike := sibling.node.DataAtom == n.DataAtom && attribute(sibling.node, "class") == class && (class != "" || n.DataAtom == atom.Section || n.DataAtom == atom.Article)
		if alike || sibling.headline && !largest.headline || isProse(sibling.node) && n.DataAtom != atom.Article {
			return nil
		}
	}
	return largest
}

func isProse(n *html.Node) bool {
	switch n.DataAtom {
	case atom.P, atom.Pre, atom.Blockquote, atom.Dl, atom.Ol:
		return true
	}
	return isHeading(n)
}

func isHeading(n *html.Node) bool {
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return true
	}
	return false
}

func isInline(n *html.Node) bool {
	switch n.DataAtom {
	case atom.A, atom.Span, atom.Code, atom.Em, atom.Strong, atom.B, atom.I, atom.U, atom.S, atom.Tt, atom.Kbd, atom.Samp, atom.Var, atom.Abbr, atom.Acronym,
		atom.Cite, atom.Dfn, atom.Q, atom.Small, atom.Big, atom.Sub, atom.Sup, atom.Mark, atom.Time, atom.Font, atom.Ins, atom.Del, atom.Ruby, atom.Wbr, atom.Img:
		return true
	}
	return false
}

// isInvisible is true of what a reader does not see as text.
func isInvisible(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Iframe, atom.Object, atom.Video, atom.Audio,
		atom.Button, atom.Select, atom.Textarea, atom.Rt, atom.Rp:
		return true
	case atom.Html, atom.Body: // hidden only until a script has run
		return false
	}
	for _, a := range n.Attr {
		switch a.Key {
		case "hidden":
			return a.Val != "until-found"
		case "aria-hidden":
			if a.Val == "true" {
				return true
			}
		case "style":
			if strings.Contains(a.Val, "display:none") || strings.Contains(a.Val, "display: none") {
				return true
			}
		case "class":
			switch a.Val {
			case "headerlink", "hash-link", "header-anchor", "sr-only", "screen-reader-text", "visually-hidden", "mw-editsection":
				return true
			}
		}
	}
	return false
}
