package features

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv/property"
)

// noTexts stands for a site whose pages have no text.
type noTexts struct{}

func (noTexts) Neighbours(site.PageID) []site.ScoredPage { return nil }
func (noTexts) IsDirectory(site.PageID) bool             { return false }
func (noTexts) Compare(site.Trail, site.Interests, []site.PageID, []float32, []float32) float32 {
	return 0
}

// links are the links of a site whose pages' addresses are their numbers.
type links map[site.PageID][]site.PageID

func (l links) data(c *Counts) Data {
	index := site.NewPageIndex()
	for page := range 2 * poolSize * len(l) {
		index.Add(fmt.Sprint(page))
	}
	var pages []site.Page
	for from, to := range l {
		pages = append(pages, site.Page{URL: fmt.Sprint(from), Links: strings.Fields(strings.Trim(fmt.Sprint(to), "[]"))})
	}
	return Data{Counts: c, Catalogue: catalogue.New(index, nil, pages), Texts: noTexts{}}
}

func (s *Set) fill(data Data, trail site.Trail, method Method, also ...site.PageID) *Set {
	s.Gather(data, Query{Trail: trail})
	s.Choose(method)
	s.Deepen(10)
	s.Describe()
	for _, page := range also {
		s.Add(page)
	}
	s.Describe()
	return s
}

func fill(c *Counts, l links, trail site.Trail, method Method, also ...site.PageID) *Set {
	return new(Set).fill(l.data(c), trail, method, also...)
}

func (s *Set) chance(page site.PageID) float32 { return s.Candidates[s.Index(page)].Next }

func TestEachFeatureIsComputedInOneWay(t *testing.T) {
	names, columns := map[string]bool{}, map[column]bool{}
	for _, f := range table {
		ways := int(flag(f.candidate != nil) + flag(f.seen != nil) + flag(f.query != nil))
		isShare := ways == 0
		if ways > 1 || names[f.name] || isShare && columns[f.share] || !isShare && (f.share != 0 || f.next+f.soon > 0) {
			t.Errorf("the row %q is ambiguous, or repeats another", f.name)
		}
		names[f.name], columns[f.share] = true, columns[f.share] || isShare
	}
}

func TestChainIsTheShareOfMoves(t *testing.T) {
	var c Counts
	for person := range site.PersonKey(200) {
		visit(&c, person+1, 0, 1+site.PageID(min(person%4, 1)))
	}
	s := fill(&c, links{}, visit(&c, 999, 0), Chain)
	if a, b := s.chance(1), s.chance(2); math.Abs(float64(a)-0.25) > 0.005 || math.Abs(float64(b)-0.75) > 0.005 {
		t.Errorf("the chances are %v and %v", a, b)
	}
	s.SetClusters([]int32{1, 2}, []float32{3, 1})
	s.Choose(Clusters)
	if a, b := s.chance(1), s.chance(2); math.Abs(float64(a)-0.5) > 0.005 || math.Abs(float64(b)-0.5) > 0.005 {
		t.Errorf("with a lift of 3 the chances are %v and %v", a, b)
	}
}

func TestAPageIsNotCalledPopularAfterAFewViews(t *testing.T) {
	var c Counts
	for person := range site.PersonKey(12) {
		visit(&c, person+1, 1+site.PageID(person/10))
	}
	s := fill(&c, links{}, site.Trail{{Page: 0, From: site.NoPage}}, Blend)
	for page, want := range map[site.PageID]bool{1: true, 2: false} {
		if _, _, holds := s.Without(s.Index(page), Popular, make([]float32, InputWidth)); holds != want {
			t.Errorf("page %d is called popular: %v", page, holds)
		}
	}
}

func TestTheWayHereTellsWhereItLeads(t *testing.T) {
	var c Counts
	for person := range site.PersonKey(100) {
		way := site.PageID(person % 2)
		visit(&c, person+1, way, 5, 10+way)
	}
	for way := range site.PageID(2) {
		s := fill(&c, links{}, visit(&c, site.PersonKey(1000+way), way, 5), Blend)
		if s.chance(10+way) < 1.5*s.chance(11-way) {
			t.Errorf("after page %d, its sequel has %v and the other %v", way, s.chance(10+way), s.chance(11-way))
		}
	}
}

func TestAddressesSuggestThePageAfter(t *testing.T) {
	index := site.NewPageIndex()
	for _, chapter := range []int{1, 10, 11, 2, 3, 4, 5, 6, 7, 8, 9} {
		index.Add(fmt.Sprintf("/book/%d", chapter))
	}
	c := NewCounts(catalogue.New(index, nil, nil))
	page := func(chapter int) site.PageID { return index.ID(fmt.Sprintf("/book/%d", chapter)) }
	for person := range site.PersonKey(20) {
		visit(c, person+1, page(1), page(2), page(3), page(4))
	}
	visit(c, 50, page(10))
	visit(c, 51, page(8))
	if s := fill(c, links{}, visit(c, 52, page(9)), Blend); s.chance(page(10)) < 5*s.chance(page(8)) {
		t.Errorf("after chapter 9, chapter 10 has %v and chapter 8 %v", s.chance(page(10)), s.chance(page(8)))
	}
}

func TestMorePagesThanThePoolHoldsAreRated(t *testing.T) {
	var c Counts
	var also []site.PageID
	for page := range site.PageID(2 * poolSize) {
		also = append(also, page)
	}
	if s := fill(&c, links{0: also}, visit(&c, 1, also[:site.MaxTrailSteps+5]...), Blend, also...); len(s.Candidates) != len(also) {
		t.Errorf("%d rows for %d pages", len(s.Candidates), len(also))
	}
}

func TestAnySetIsSound(t *testing.T) {
	var reused Set
	data := links{0: {1, 2, 40}, 1: {0, 1}}.data(nil)
	property.Check(t, func(t *rapid.T) {
		var c Counts
		for _, v := range drawViews(t, "views") {
			c.Observe(v)
		}
		var trail site.Trail
		for i, v := range drawViews(t, "trail") {
			trail = trail.Extend(noon+site.Time(i*i)*site.Minute, v.Page, v.Referrer)
		}
		method, also := Method(rapid.IntRange(0, int(Clusters)).Draw(t, "method")), []site.PageID{3, 77, 77, site.NoPage}
		data.Counts = &c
		s := new(Set).fill(data, trail, method, also...)

		var total float32
		rated := map[site.PageID]bool{}
		for _, row := range s.Candidates[1:] {
			seen := slices.ContainsFunc(trail, func(step site.Step) bool { return step.Page == row.Page })
			if rated[row.Page] || row.Page < 0 || row.Page == s.current || row.Seen != seen || !(row.Next > 0) || !(row.Soon > 0) {
				t.Fatalf("bad row %+v", row)
			}
			rated[row.Page], total = true, total+row.Next
		}
		if !rated[77] || total > 1.001 {
			t.Fatalf("rated %v, with chances that sum to %v", rated, total)
		}
		for i, x := range slices.Concat(s.Context, s.Inputs) {
			if !(x > -0.01 && x < 19) {
				t.Fatalf("input %d is %v", i, x)
			}
		}

		reused.fill(data, trail, method, also...)
		if !slices.Equal(reused.Candidates, s.Candidates) || !slices.Equal(reused.Inputs, s.Inputs) || !slices.Equal(reused.Context, s.Context) {
			t.Fatal("a used set answers differently from a new one")
		}
	})
}
