package features

import (
	"bytes"
	"encoding/gob"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv/property"
)

const noon = site.Dawn + 12*site.Hour

// visit has a person view pages ten seconds apart, after the counts' latest view.
func visit(c *Counts, person site.PersonKey, pages ...site.PageID) (trail site.Trail) {
	for _, page := range pages {
		at := max(c.Now(), noon) + 10*site.Second
		c.Observe(View{Time: at, Person: person, Page: page, Referrer: site.NoPage})
		trail = trail.Extend(at, page, site.NoPage)
	}
	return trail
}

func wantMoves(t *testing.T, c *Counts, from site.PageID, want ...site.ScoredPage) {
	t.Helper()
	if _, got, _ := c.Around(from); !slices.Equal(got, want) {
		t.Errorf("page %d leads to %v, want %v", from, got, want)
	}
}

func scored(page site.PageID, score float32) site.ScoredPage {
	return site.ScoredPage{Page: page, Score: score}
}

func TestCountsMovesAndExits(t *testing.T) {
	var c Counts
	visit(&c, 1, 0, 1, 1, 2)
	visit(&c, 2, 0, 1, 3)
	visit(&c, 3, 3, 1, 3)
	visit(&c, 4, 1)
	from, _, exits := c.Around(1)
	if want := []site.ScoredPage{scored(0, 2), scored(3, 1)}; !slices.Equal(from, want) || exits != 1 || c.Views(1) != 4 {
		t.Errorf("came from %v, with %v exits of %v views", from, exits, c.Views(1))
	}
	wantMoves(t, &c, 1, scored(3, 2), scored(2, 1))
	if got := c.Popular()[0].Page; got != 1 {
		t.Errorf("page %d is the most popular", got)
	}
	if c.Views(site.NoPage) != 0 || c.Views(99) != 0 {
		t.Error("an unknown page has views")
	}
}

func TestASessionEndsAfterItsGap(t *testing.T) {
	var c Counts
	view := func(at site.Time, page site.PageID) {
		c.Observe(View{Time: noon + at, Person: 1, Page: page, Referrer: site.NoPage})
	}
	view(0, 0)
	view(20*site.Minute, 0) // a reload keeps it open
	view(40*site.Minute, 1)
	view(71*site.Minute, 2)
	view(70*site.Minute, 3) // late, so taken to follow at once
	wantMoves(t, &c, 0, scored(1, 1))
	wantMoves(t, &c, 1)
	wantMoves(t, &c, 2, scored(3, 1))
}

func TestAReferrerShowsWhereAMoveBegan(t *testing.T) {
	var c Counts
	visit(&c, 1, 0, 1)
	c.Observe(View{Time: c.Now(), Person: 1, Page: 2, Referrer: 0}) // after the back button
	c.Observe(View{Time: c.Now(), Page: 2, Referrer: 0})            // by nobody
	c.Observe(View{Time: c.Now(), Page: 4, Referrer: site.NoPage})
	c.Observe(View{Time: c.Now(), Page: 5, Referrer: site.NoPage})
	wantMoves(t, &c, 0, scored(2, 2), scored(1, 1))
	wantMoves(t, &c, 1)
	wantMoves(t, &c, 4)
}

func TestAFullRowKeepsItsHeavyCellsAndTakesNewOnes(t *testing.T) {
	var c Counts
	step := func(page site.PageID) { c.Observe(View{Time: noon, Page: page, Referrer: 0}) }
	for i := range site.PageID(3000) {
		step(10 + i)
		if i%20 == 0 {
			step(1)
		}
		if i%20 == 0 && i >= 2000 {
			step(5000)
		}
	}
	_, to, _ := c.Around(0)
	if len(to) > maxRowCells || to[0] != scored(1, 150) || to[1].Page != 5000 {
		t.Errorf("the row has %d cells, and begins %v", len(to), to[:2])
	}
	cells := 0
	for _, page := range c.Pages {
		cells += len(page.Row.Cells)
	}
	if cells != c.Cells {
		t.Errorf("%d cells are counted as %d", cells, c.Cells)
	}
}

func TestOpenSessionsAreBounded(t *testing.T) {
	var c Counts
	for person := range site.PersonKey(recentSize + 500) {
		c.Observe(View{Time: noon, Person: person + 1, Page: 0, Referrer: site.NoPage})
	}
	if len(c.index.people) != recentSize || len(c.Recent.Entries) != recentSize {
		t.Errorf("%d people are remembered in %d entries", len(c.index.people), len(c.Recent.Entries))
	}
	visit(&c, 1, 1) // forgotten, so a new session
	visit(&c, recentSize, 2)
	wantMoves(t, &c, 0, scored(2, 1))
}

func TestASilenceDoesNotAgeThePages(t *testing.T) {
	var c Counts
	visit(&c, 1, 0)
	before := c.Clock
	c.Observe(View{Time: noon + 9000*site.Day, Person: 2, Page: 1, Referrer: site.NoPage})
	if c.Clock-before != longSilence {
		t.Errorf("the clock moved by %d ms", c.Clock-before)
	}
}

func drawViews(t *rapid.T, label string) []View {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) View {
		page := rapid.Map(rapid.Int32Range(-1, 12), func(n int32) site.PageID { return site.PageID(n) })
		return View{
			Time:   noon + site.Time(rapid.IntRange(0, 90).Draw(t, "minute"))*site.Minute,
			Person: site.PersonKey(rapid.IntRange(0, 4).Draw(t, "person")),
			Page:   page.Draw(t, "page"), Referrer: page.Draw(t, "referrer"), Address: "/news/today",
		}
	}), 0, 60).Draw(t, label)
}

func encode(t rapid.TB, c *Counts) []byte {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(&c.State); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestCopiesGoOnLikeTheOriginal(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var original Counts
		var stored State
		for _, v := range drawViews(t, "before") {
			original.Observe(v)
		}
		if err := gob.NewDecoder(bytes.NewReader(encode(t, &original))).Decode(&stored); err != nil {
			t.Fatal(err)
		}
		decoded, clone := Restore(stored), original.Clone()
		for _, v := range drawViews(t, "after") {
			original.Observe(v)
			decoded.Observe(v)
			clone.Observe(v)
		}
		for _, c := range []*Counts{decoded, clone} {
			if !bytes.Equal(encode(t, c), encode(t, &original)) || !reflect.DeepEqual(c.index.people, original.index.people) {
				t.Fatal("the counts differ")
			}
		}
	})
}

func TestHalveIsClose(t *testing.T) {
	for times := float32(0); times < 50; times += 0.013 {
		if got, want := float64(halve(times)), math.Exp2(-float64(times)); math.Abs(got/want-1) > 1e-3 {
			t.Fatalf("halve(%v) = %v, want %v", times, got, want)
		}
	}
}

func BenchmarkObserve(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	pages := rand.NewZipf(random, 1.1, 20, 5000)
	views := make([]View, 1<<17)
	for i := range views {
		views[i] = View{Person: site.PersonKey(1 + i/8), Page: site.PageID(pages.Uint64()), Referrer: site.NoPage}
	}
	var c Counts
	for i := 0; b.Loop(); i++ {
		v := views[i%len(views)]
		v.Time = noon + site.Time(i)*site.Second
		c.Observe(v)
	}
}
