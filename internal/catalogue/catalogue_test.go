package catalogue

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv/property"
)

func TestWhoMayBeToldOfWhichPage(t *testing.T) {
	c := New(site.NewPageIndex(), nil, []site.Page{{URL: "/listed", Links: []string{"/linked"}}, {URL: "/draft", NoIndex: true}, {URL: "/gone", Gone: true}})
	for page, people := range map[string]int{"/few": 2, "/many": 3, "/admin/": 3, "/draft": 3, "/gone": 3} {
		for person := range people {
			c.Observe(&site.Event{Source: site.FromBackEnd, Page: page, Person: site.Person{Visitor: fmt.Sprint(person)}})
		}
	}
	if id := c.Observe(&site.Event{Source: site.FromBrowser, Page: "/hearsay"}); c.Address(id) != site.Unlisted {
		t.Errorf("a browser's word added %s", c.Address(id))
	}
	passing := func(test func(site.PageID, Access) bool, access Access) (pages []string) {
		for _, page := range []string{"/listed", "/linked", "/draft", "/gone", "/few", "/many", "/admin/", "/hearsay"} {
			if test(c.ID(page), access) {
				pages = append(pages, page)
			}
		}
		return pages
	}
	for what, c := range map[string][2]any{
		"named to browsers":  {passing(c.MayName, Browser), "[/listed]"},
		"named to the owner": {passing(c.MayName, Owner), "[/listed /many]"},
		"used for browsers":  {passing(c.MayUse, Browser), "[/listed /draft /gone /many /admin/]"},
	} {
		if fmt.Sprint(c[0]) != c[1] {
			t.Errorf("%s: %v, want %v", what, c[0], c[1])
		}
	}
}

func drawPage(t *rapid.T) site.Page {
	address := rapid.StringMatching("/[a-h]")
	return site.Page{
		URL: address.Draw(t, "url"), Title: rapid.SampledFrom([]string{"red", "blue"}).Draw(t, "title"),
		Links: rapid.SliceOfN(address, 0, 2).Draw(t, "links"), Gone: rapid.Bool().Draw(t, "gone"),
	}
}

func TestASelectionFollowsChangesWithoutTheLock(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var lock sync.Mutex
		tested := 0
		passes := func(address string, p *Page) bool { return p.Title == "red" || strings.HasSuffix(address, "a") }
		selection := NewSelection(func(_ site.PageID, address string, p *Page) bool {
			if tested++; !lock.TryLock() {
				t.Fatal("a page is tested under the lock")
			}
			lock.Unlock()
			return passes(address, p)
		})
		c, changes := New(site.NewPageIndex(), nil, rapid.SliceOfN(rapid.Custom(drawPage), 0, 5).Draw(t, "pages")), 0
		for range 5 {
			for _, page := range rapid.SliceOfN(rapid.Custom(drawPage), 0, 3).Draw(t, "changes") {
				c.Put(&page)
				changes++
			}
			got := selection.Pages(c, &lock)
			for id := range site.PageID(c.Len()) {
				if got.Contains(uint32(id)) != passes(c.Address(id), c.Page(id)) {
					t.Fatalf("the selection is wrong about %s", c.Address(id))
				}
			}
		}
		if tested > c.Len()+changes {
			t.Fatalf("%d tests for %d pages and %d changes", tested, c.Len(), changes)
		}
	})
}

func TestAStoredCatalogueIsTheSame(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		c := New(site.NewPageIndex("/viewed"), []site.Viewers{{Wide: true}}, rapid.SliceOf(rapid.Custom(drawPage)).Draw(t, "pages"))
		var data bytes.Buffer
		if err := c.Encode(gob.NewEncoder(&data)); err != nil {
			t.Fatal(err)
		}
		if got, err := Decode(gob.NewDecoder(&data)); err != nil || !reflect.DeepEqual(got, c) {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}
