package content

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/mining/terms"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// subjects are the planted topics of the simulated site, each with its words.
var subjects = [][]string{
	strings.Fields("savings deposit interest bonds maturity yield thrift balance compounding annuity treasury withdrawal"),
	strings.Fields("mortgages house lender valuation property repayment equity surveyor deeds tenant landlord conveyance"),
	strings.Fields("insurance premium claim accident policy damage theft excess flood liability renewal assessor"),
	strings.Fields("travel currency airport exchange abroad holiday luggage passport visa hotel flight cruise"),
}

var commonWords = strings.Fields("the of and with for is bank customer branch service online today ask open help apply")

// simulatedPages makes pages whose addresses begin with their subjects.
func simulatedPages(perSubject int) (pages []site.Page) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := range perSubject {
		for _, words := range subjects {
			var text []string
			for range 30 {
				text = append(text, words[random.IntN(1+random.IntN(len(words)))], commonWords[random.IntN(len(commonWords))])
			}
			pages = append(pages, site.Page{
				URL:   fmt.Sprintf("/%s/%d", words[0], n),
				Title: fmt.Sprintf("%s: %s", terms.Capitalized(words[0]), words[1+n%(len(words)-1)]),
				Text:  strings.Join(text, " "),
			})
		}
	}
	return pages
}

// declaring gives each page its subject as its category.
func declaring(pages []site.Page) []site.Page {
	for i, p := range pages {
		pages[i].Categories = []string{terms.Capitalized(subjectOf(p.URL))}
	}
	return pages
}

func subjectOf(address string) string { return strings.Split(address, "/")[1] }

// A fixture is a model that is spoken to by address.
type fixture struct {
	*Model
	index *site.PageIndex
	pages *catalogue.Catalogue
}

// train builds a model from the input and from visits, each by a person of its own.
func train(t rapid.TB, in Input, visits ...[]string) fixture {
	t.Helper()
	h := &session.History{Pages: site.NewPageIndex()}
	addAddresses(h.Pages, in.Pages)
	for i, visit := range visits {
		person := session.Person{Key: site.Person{User: fmt.Sprint(i)}.Key(), Trail: trailOf(h.Pages, visit...)}
		h.Viewers = append(h.Viewers, make([]site.Viewers, h.Pages.Len()-len(h.Viewers))...)
		for _, step := range person.Trail {
			h.Viewers[step.Page].Add(site.FromLog, person.Key)
		}
		h.People = append(h.People, person)
	}
	in.History, in.Pages = h, slices.Clone(in.Pages)
	FillLanguages(in.Pages, nil)
	in.Catalogue = catalogue.New(h.Pages, h.Viewers, in.Pages)
	m, err := Train(context.Background(), in)
	if err != nil {
		t.Fatal(err)
	}
	return fixture{m, h.Pages, in.Catalogue}
}

func addAddresses(index *site.PageIndex, pages []site.Page) {
	for _, p := range pages {
		for _, address := range slices.Concat([]string{p.URL}, p.Links, p.MenuLinks) {
			index.Add(address)
		}
	}
}

func trailOf(index *site.PageIndex, addresses ...string) (trail site.Trail) {
	for i, address := range addresses {
		trail = trail.Extend(site.Dawn+site.Time(i)*site.Minute, index.Add(address), site.NoPage)
	}
	return trail
}

func (f fixture) with(pages ...site.Page) fixture {
	pages = slices.Clone(pages)
	change := f.Read(pages)
	for i := range pages {
		f.Put(change, i, &pages[i], f.pages.Put(&pages[i]))
	}
	return f
}

// recommended lists what is recommended on a page. The limit is 4 unless the request has one.
func (f fixture) recommended(page string, r Request) (addresses []string) {
	r.Page, r.Limit = f.index.ID(page), cmp.Or(r.Limit, 4)
	for _, match := range f.Formula.Recommend(r) {
		addresses = append(addresses, f.index.Address(match.Page))
	}
	return addresses
}

func (f fixture) found(words string) (addresses []string) {
	for _, result := range f.Texts.Search(words, 100, nil) {
		addresses = append(addresses, f.index.Address(result.Page))
	}
	return addresses
}

func (f fixture) addresses(ids []site.PageID) (addresses []string) {
	for _, id := range ids {
		addresses = append(addresses, f.index.Address(id))
	}
	return addresses
}

func (f fixture) names(categories []int) (names []string) {
	for _, c := range categories {
		names = append(names, f.Categories.List()[c].Name)
	}
	return names
}

func (f fixture) categoriesOf(page string) []string {
	return f.names(f.Categories.Of(f.index.ID(page)))
}

// allNames lists the categories' names in alphabetical order.
func (f fixture) allNames() (names []string) {
	for _, c := range f.Categories.List() {
		names = append(names, c.Name)
	}
	slices.Sort(names)
	return names
}

func expect(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// expectSubjects checks the set of subjects that some addresses have.
func expectSubjects(t *testing.T, what string, addresses []string, want ...string) {
	t.Helper()
	var got []string
	for _, address := range addresses {
		got = append(got, subjectOf(address))
	}
	slices.Sort(got)
	expect(t, what, slices.Compact(got), want...)
}
