// Package robots tells robots from browsers by their user agents.
package robots

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"

	"example.com/usher/third_party/crawleruseragents"
)

// unlisted catches robots that are too new or too rare for the list, by how
// they describe themselves, and the HTTP libraries that it leaves out.
const unlisted = `
([^uU]|[^cC][uU]|^)bot($|[^a-z])
Bot($|[^a-z])
[rR]obot
[cC]rawl
[sS]pider
[sS]craper
[fF]etcher
[sS]canner
[mM]onitor
[cC]hecker
[fF]eed
RSS
https?://
www\.
[a-z]@[a-z-]+\.(com|org|net)
Headless
HealthCheck
kube-probe
^Mozilla(/[0-9.]+)?( \(compatible;?\))?$
^Safari/[0-9.]+ CFNetwork
^(Java|Ruby|PHP|Python|python|Dart|Deno|node|undici|Guzzle|Postman|Faraday|Drupal|WordPress|Photon|Reeder|Apache|lwp-|LWP|fasthttp|reqwest)
`

// Known reports whether agent is a robot's.
//
// Trying 1,500 expressions in turn would take a millisecond. Instead each is
// filed under a text that its every match contains, by that text's first three
// bytes, and one pass over the agent finds the few that can match.
func Known(agent []byte) bool { return index().matches(agent) }

var index = sync.OnceValue(func() *matcher { return compile(crawleruseragents.Patterns + unlisted) })

const gramLength = 3

type matcher struct {
	bucketOf [1 << 16]uint16 // by hash of a gram; bucket 0 is empty
	buckets  [][]pattern
	unfiled  []*regexp.Regexp
}

type pattern struct {
	text    []byte
	confirm func() *regexp.Regexp // nil where the text is the whole pattern
}

func gramHash(b []byte) uint16 {
	return uint16((uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16) * 2654435761 >> 16)
}

// compile leaves out what Go's syntax does not allow; a test checks that this is nothing.
func compile(patterns string) *matcher {
	m := &matcher{buckets: make([][]pattern, 1)}
	for line := range strings.SplitSeq(patterns, "\n") {
		tree, err := syntax.Parse(line, syntax.Perl)
		if line == "" || err != nil {
			continue
		}
		confirm := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(line) })
		texts := required(tree)
		if texts == nil {
			m.unfiled = append(m.unfiled, confirm())
		}
		if tree.Op == syntax.OpLiteral {
			confirm = nil
		}
		for _, text := range texts {
			bucket := &m.bucketOf[gramHash([]byte(text))]
			if *bucket == 0 {
				*bucket = uint16(len(m.buckets))
				m.buckets = append(m.buckets, nil)
			}
			m.buckets[*bucket] = append(m.buckets[*bucket], pattern{[]byte(text), confirm})
		}
	}
	return m
}

// required lists texts of which every match of tree contains one; nil if it finds none.
func required(tree *syntax.Regexp) (texts []string) {
	switch tree.Op {
	case syntax.OpLiteral:
		if text := string(tree.Rune); len(text) >= gramLength && tree.Flags&syntax.FoldCase == 0 {
			return []string{text}
		}
	case syntax.OpCapture:
		return required(tree.Sub[0])
	case syntax.OpConcat:
		for _, part := range tree.Sub {
			if found := required(part); found != nil && (texts == nil || len(found[0]) > len(texts[0])) {
				texts = found
			}
		}
	case syntax.OpAlternate:
		for _, choice := range tree.Sub {
			found := required(choice)
			if found == nil {
				return nil
			}
			texts = append(texts, found...)
		}
	}
	return texts
}

func (m *matcher) matches(agent []byte) bool {
	const longest = 1024 // of real agents; it bounds the work on a hostile one
	agent = agent[:min(len(agent), longest)]
	for rest := agent; len(rest) >= gramLength; rest = rest[1:] {
		for _, p := range m.buckets[m.bucketOf[gramHash(rest)]] {
			if bytes.HasPrefix(rest, p.text) && (p.confirm == nil || p.confirm().Match(agent)) {
				return true
			}
		}
	}
	for _, expression := range m.unfiled {
		if expression.Match(agent) {
			return true
		}
	}
	return false
}
