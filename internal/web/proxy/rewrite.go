package proxy

import (
	"bytes"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/render"
	"example.com/usher/internal/site"
)

// A rewriter only ever inserts, and inserts only ASCII. So the origin's bytes
// all arrive, in whatever character set they are.
type rewriter struct {
	links    linkRater
	answer   engine.Answer
	askList  func(Slot) []engine.Recommendation
	tagLine  string
	policies []string // Content Security Policies

	stage     stage
	slot, off region
	slotList  string

	scanner scanner
	raw     []byte // what is still to be written of the current token
	out     []byte
}

// A stage is how far into a document the rewriter is.
type stage int

const (
	atStart stage = iota
	inHead
	inBody
	givenUp // the rest passes as it is
)

// A region follows an element to its end tag.
type region struct {
	element atom.Atom
	depth   int
}

func (p *proxy) newRewriter(page *url.URL, answer engine.Answer, h http.Header) *rewriter {
	return &rewriter{
		links: p.newLinkRater(page, answer), answer: answer, askList: p.listsOf(page.RequestURI()), tagLine: p.TagLine(),
		policies: slices.Concat(h.Values("Content-Security-Policy"), h.Values("Content-Security-Policy-Report-Only")),
	}
}

// rewrite appends to out the whole tokens at the start of data, with what goes
// between them, and returns the rest of data.
func (r *rewriter) rewrite(out, data []byte) (rewritten, rest []byte) {
	r.out = out
	for len(data) > 0 && r.stage != givenUp {
		kind, length, element := r.scanner.next(data)
		r.raw, data = data[:length], data[length:]
		switch kind {
		case incomplete:
			if len(data) <= site.MaxPageBytes {
				return r.out, data
			}
			r.stage = givenUp
		case doctype:
			r.stage = max(r.stage, inHead)
		case text:
			// Text before any markup: a fragment, JSON under the wrong type, or UTF-16.
			if r.stage == atStart && slices.ContainsFunc(r.raw, isContent) {
				r.stage = givenUp
			}
		case startTag:
			r.startTag(element)
		case endTag:
			r.endTag(element)
		}
		r.out = append(r.out, r.raw...)
	}
	return append(r.out, data...), nil
}

// isContent is false for white space and the bytes of UTF-8's byte order mark.
func isContent(b byte) bool { return !isSpace(b) && strings.IndexByte("\ufeff", b) < 0 }

func (r *rewriter) startTag(element atom.Atom) {
	if r.stage == atStart {
		if !slices.Contains([]atom.Atom{atom.Html, atom.Head, atom.Body, atom.Title, atom.Meta}, element) {
			r.stage = givenUp // a fragment, which some script will put in a page
			return
		}
		r.stage = inHead
	}
	if r.stage == inHead {
		if r.headTag(element); r.stage != inBody {
			return
		}
	}
	r.slot.enter(element)
	r.off.enter(element)
	isLink := element == atom.A && len(r.links.levels) > 0
	if r.off.depth > 0 || !isLink && !bytes.Contains(r.raw, []byte("usher")) {
		return
	}
	a := r.attributes()
	switch {
	case a.usher == "off" && element != atom.Input && element != atom.Img:
		r.off = region{element, 1}
	case isLink:
		if level := r.links.level(a.href); level != "" {
			r.out = append(r.out, r.raw[:len("<a")]...)
			r.out = append(r.out, ` data-usher-level="`+level+`"`...)
			r.raw = r.raw[len("<a"):]
		}
	case r.slot.depth == 0 && slices.Contains([]atom.Atom{atom.Div, atom.Section, atom.Aside, atom.Nav, atom.Footer}, element):
		if r.slotList = r.list(a); r.slotList != "" {
			r.slot = region{element, 1}
		}
	}
}

// headTag notes what bears on the insertion, which comes last in the head so as
// not to push the character set's declaration out of the first 1,024 bytes.
func (r *rewriter) headTag(element atom.Atom) {
	switch element {
	case atom.Base:
		if !r.links.rebase(r.attributes().href) {
			r.stage = givenUp // the tag's address would lead to that other host
		}
	case atom.Meta:
		if a := r.attributes(); strings.EqualFold(a.httpEquiv, "Content-Security-Policy") {
			r.policies = append(r.policies, a.content)
		}
	case atom.Script:
		if bytes.Contains(r.raw, []byte("/usher.js")) {
			r.tagLine = "" // the page has its own
		}
	case atom.Html, atom.Head, atom.Title, atom.Link, atom.Style, atom.Noscript:
	default:
		r.endHead()
	}
}

func (r *rewriter) endHead() {
	r.stage = inBody
	r.out = append(r.out, `<link rel="stylesheet" href="`+stylePath+`"`+nonceAttribute(r.policies, "style")+`>`...)
	r.out = append(r.out, strings.Replace(r.tagLine, "<script", "<script"+nonceAttribute(r.policies, "script"), 1)...)
}

func (r *rewriter) endTag(element atom.Atom) {
	if r.stage == inHead && element == atom.Head {
		r.endHead()
	}
	r.off.leave(element)
	if r.slot.leave(element) {
		r.out = append(r.out, r.slotList...)
	}
}

// list is a slot's content, or "" for one that only the tag can fill.
func (r *rewriter) list(a attributes) string {
	limit, err := strconv.Atoi(a.limit)
	if err != nil || limit < 1 {
		limit = 4
	}
	var pages []engine.Recommendation
	switch a.usher {
	case "":
	case "recommendations":
		if a.slot == (Slot{}) {
			pages = r.answer.Recommendations
		}
	case "shortcuts":
		pages = r.answer.Shortcuts
	case "next":
		pages = render.Next(r.answer)
	default:
		a.slot.List, a.slot.Limit = a.usher, min(limit, site.MaxListLength)
		pages = r.askList(a.slot)
	}
	return render.Slot(pages[:min(limit, len(pages))])
}

type attributes struct {
	href, httpEquiv, content string
	usher, limit             string
	slot                     Slot
}

func (r *rewriter) attributes() (a attributes) {
	for rest := r.raw; len(rest) > 0 && rest[0] != '>'; {
		var name, value []byte
		name, value, rest = cutAttribute(rest) // the first is the tag's own name
		switch strings.ToLower(string(name)) {
		case "href":
			a.href = html.UnescapeString(string(value))
		case "http-equiv":
			a.httpEquiv = string(value)
		case "content":
			a.content = html.UnescapeString(string(value))
		case "data-usher":
			a.usher = string(value)
		case "data-limit":
			a.limit = string(value)
		case "data-pages":
			a.slot.Pages, a.slot.HasPages = html.UnescapeString(string(value)), true
		case "data-filter":
			a.slot.Filter = html.UnescapeString(string(value))
		case "data-category":
			a.slot.Category = html.UnescapeString(string(value))
		case "data-prefix":
			a.slot.Prefix = html.UnescapeString(string(value))
		}
	}
	return a
}

func (g *region) enter(element atom.Atom) {
	if g.depth > 0 && element == g.element {
		g.depth++
	}
}

// leave reports whether this end tag closes the region.
func (g *region) leave(element atom.Atom) bool {
	if g.depth == 0 || element != g.element {
		return false
	}
	g.depth--
	return g.depth == 0
}
