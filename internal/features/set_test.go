package features

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/site"
)

// links is the content of a site whose pages have links and no text.
type links map[site.PageID][]site.PageID

func (l links) Links(page site.PageID) []site.PageID                           { return l[page] }
func (links) Neighbours(site.PageID) []site.ScoredPage                         { return nil }
func (links) Similarities(_ []site.ScoredPage, _ []site.PageID, out []float32) { clear(out) }
func (links) Published(site.PageID) site.Time                                  { return 0 }

func fill(c *Counts, content Content, trail site.Trail, method Method, also ...site.PageID) *Set {
	s := new(Set)
	s.Gather(c, content, trail)
	s.Estimate(method)
	s.Choose(10, also)
	s.Describe()
	return s
}

func (s *Set) chance(page site.PageID) float32 {
	return s.Rows[slices.IndexFunc(s.Rows, func(r Row) bool { return r.Page == page })].Next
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
	s.Estimate(Clusters)
	s.Choose(10, nil)
	if a, b := s.chance(1), s.chance(2); math.Abs(float64(a)-0.5) > 0.005 || math.Abs(float64(b)-0.5) > 0.005 {
		t.Errorf("with a lift of 3 the chances are %v and %v", a, b)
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
	c := NewCounts(index, links{})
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
	if s := fill(&c, links{0: also}, visit(&c, 1, also[:site.MaxTrailSteps+5]...), Blend, also...); len(s.Rows) != len(also) {
		t.Errorf("%d rows for %d pages", len(s.Rows), len(also))
	}
}

func TestAnySheetIsSound(t *testing.T) {
	var reused Set
	content := links{0: {1, 2, 40, site.NoPage}, 1: {0, 1}}
	rapid.Check(t, func(t *rapid.T) {
		var c Counts
		for _, v := range drawViews(t, "views") {
			c.Observe(v)
		}
		var trail site.Trail
		for i, v := range drawViews(t, "trail") {
			trail = trail.Extend(noon+site.Time(i*i)*site.Minute, v.Page, v.Referrer)
		}
		method, also := Method(rapid.IntRange(0, int(Clusters)).Draw(t, "method")), []site.PageID{3, 77, 77, site.NoPage}
		s := fill(&c, content, trail, method, also...)

		var total float32
		rated := map[site.PageID]bool{}
		for _, row := range s.Rows[1:] {
			seen := slices.ContainsFunc(trail, func(step site.Step) bool { return step.Page == row.Page })
			if rated[row.Page] || row.Page < 0 || row.Page == s.current || row.Seen != seen || !(row.Next > 0) || !(row.Soon > 0) {
				t.Fatalf("bad row %+v", row)
			}
			rated[row.Page], total = true, total+row.Next
		}
		if !rated[77] || total > 1.001 {
			t.Fatalf("rated %v, with chances that sum to %v", rated, total)
		}
		for i, x := range slices.Concat(s.Context[:], s.Inputs) {
			if !(x > -0.01 && x < 19) {
				t.Fatalf("input %d is %v", i, x)
			}
		}

		reused.Gather(&c, content, trail)
		reused.Estimate(method)
		reused.Choose(10, also)
		reused.Describe()
		if !slices.Equal(reused.Rows, s.Rows) || !slices.Equal(reused.Inputs, s.Inputs) || reused.Context != s.Context {
			t.Fatal("a used set answers differently from a new one")
		}
	})
}
