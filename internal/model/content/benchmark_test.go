package content

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/site"
)

// largeSite simulates pages of 500 words. Half of a page's words follow Zipf's
// law over 200,000, and half follow it over the words of one of 500 topics.
func largeSite(count int) []site.Page {
	const words, topics = 200_000, 500
	random := rand.New(rand.NewPCG(1, 1))
	general, topical := rand.NewZipf(random, 1.1, 10, words-1), rand.NewZipf(random, 1.2, 3, 299)
	spelled := make([]string, words)
	for i := range spelled {
		for n := i + 100; n > 0; n /= 50 {
			spelled[i] += string("bdfgklmprt"[n%10]) + string("aeiou"[n/10%5])
		}
		spelled[i] += "k"
	}
	pages := make([]site.Page, count)
	text := make([]string, 500)
	for i := range pages {
		first := uint64(5000 + 300*random.IntN(topics))
		for j := 0; j < len(text); j += 2 {
			text[j], text[j+1] = spelled[first+topical.Uint64()], spelled[general.Uint64()]
		}
		pages[i] = site.Page{
			URL: fmt.Sprint("/pages/", i), Language: "en",
			Title: strings.Join(text[:4], " "), Summary: strings.Join(text[:25], " "), Text: strings.Join(text, " "),
		}
		for range 30 {
			pages[i].Links = append(pages[i].Links, pages[random.IntN(i+1)].URL)
		}
	}
	return pages
}

func commonestWords(pages []site.Page, n int) string {
	uses := map[string]int{}
	for _, p := range pages {
		for word := range strings.FieldsSeq(p.Text) {
			uses[word]++
		}
	}
	return strings.Join(slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return uses[b] - uses[a] })[:n], " ")
}

// With 100,000 pages a recommendation should take under 1 ms, even the first on
// a page, and the model well under 1 GB.
func BenchmarkLargeSite(b *testing.B) {
	const count = 100_000
	pages := largeSite(count)
	changed, query, common := []site.Page{pages[0]}, pages[1].Title, commonestWords(pages[:100], 3)
	texts := []string{pages[2].Text, pages[3].Text}
	f := train(b, Input{Pages: pages})
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)

	random := rand.New(rand.NewPCG(2, 2))
	unvisited := random.Perm(count)
	b.Run("Recommend/first", func(b *testing.B) {
		for b.Loop() {
			if len(unvisited) == 0 {
				b.Skip("every page has been visited; use a shorter -benchtime")
			}
			f.Formula.Recommend(Request{Page: site.PageID(unvisited[0]), Limit: 10})
			unvisited = unvisited[1:]
		}
		b.ReportMetric(float64(memory.HeapAlloc)/1e6, "model-MB")
	})
	const visited = 2000
	for id := range site.PageID(visited) {
		f.Texts.Neighbours(id)
	}
	interests := site.Interests{f.Categories.List()[0].Name: 1, f.Categories.List()[1].Name: 0.5}
	request := func() Request {
		trail := make(site.Trail, 20)
		for i := range trail {
			trail[i].Page = site.PageID(random.IntN(visited))
		}
		return Request{Page: trail[len(trail)-1].Page, Trail: trail, Interests: interests, Limit: 10}
	}
	b.Run("Recommend/personal", func(b *testing.B) {
		for b.Loop() {
			f.Formula.Recommend(request())
		}
	})
	b.Run("Recommend/filtered", func(b *testing.B) {
		for b.Loop() {
			r := request()
			r.Allow = func(id site.PageID) bool { return id%100 == 0 }
			f.Formula.Recommend(r)
		}
	})
	b.Run("Compare", func(b *testing.B) {
		to, out := make([]site.PageID, 100), make([]float32, 100)
		for b.Loop() {
			for i := range to {
				to[i] = site.PageID(random.IntN(count))
			}
			f.Formula.Compare(request().Trail, nil, to, out, out)
		}
	})
	b.Run("Search", func(b *testing.B) {
		for b.Loop() {
			f.Texts.Search(query, 10, nil)
		}
	})
	b.Run("Search/common", func(b *testing.B) {
		for b.Loop() {
			f.Texts.Search(common, 10, nil)
		}
	})
	b.Run("Put", func(b *testing.B) {
		for b.Loop() {
			changed[0].Text, texts = texts[0], append(texts[1:], texts[0])
			f.with(changed...)
		}
	})
}
