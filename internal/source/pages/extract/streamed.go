package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// placeStreamed does what React's inline scripts would. A server that streams sends
// late content hidden, with an id such as "S:1". It belongs where a template has
// the id "P:1", or "B:1", in which case it replaces the fallback that follows.
func placeStreamed(root *html.Node) {
	const most = 2000
	var segments []*html.Node
	places := map[string]*html.Node{}
	for n := range root.Descendants() {
		if id := attribute(n, "id"); n.DataAtom == atom.Template {
			places[id] = n
		} else if strings.Contains(id, "S:") && len(segments) < most {
			segments = append(segments, n)
		}
	}
	for _, segment := range segments {
		for _, kind := range []string{"B:", "P:"} {
			place := places[strings.Replace(attribute(segment, "id"), "S:", kind, 1)]
			if place == nil || place.Parent == nil || slices.Contains(slices.Collect(place.Ancestors()), segment) {
				continue
			}
			if kind == "B:" {
				removeFallback(place)
			}
			for child := segment.FirstChild; child != nil; child = segment.FirstChild {
				segment.RemoveChild(child)
				place.Parent.InsertBefore(child, place)
			}
			place.Parent.RemoveChild(place)
		}
	}
}

// removeFallback removes what follows a boundary's template, up to the comment that closes the boundary.
func removeFallback(template *html.Node) {
	depth := 0
	for n := template.NextSibling; n != nil; n = template.NextSibling {
		if n.Type == html.CommentNode && n.Data == "/$" {
			if depth--; depth < 0 {
				return
			}
		} else if n.Type == html.CommentNode && strings.HasPrefix(n.Data, "$") {
			depth++
		}
		n.Parent.RemoveChild(n)
	}
}
