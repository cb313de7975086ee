package session_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// trailsInOrder has people who begin in groups of ten at one time and page, and each go on to a page of their own.
func trailsInOrder(salt string, people int) (seconds []string) {
	b := session.NewBuilder(nil, nil)
	for i := range people {
		who, at := site.Person{Visitor: fmt.Sprint(salt, i)}, site.Time(1+i/10)*site.Hour
		b.Add(&site.Event{Person: who, Time: at, Page: "/", Source: site.FromTable})
		b.Add(&site.Event{Person: who, Time: at + site.Minute, Page: fmt.Sprintf("/%03d", i), Source: site.FromTable})
	}
	h := b.Finish()
	for _, p := range h.People {
		seconds = append(seconds, h.Pages.Address(p.Trail[1].Page))
	}
	return seconds
}

func TestTheOrderOfPeopleDependsOnlyOnWhatTheyDid(t *testing.T) {
	order := trailsInOrder("a", 400)
	if !reflect.DeepEqual(order, trailsInOrder("b", 400)) {
		t.Error("other ids give another order")
	}
	later := slices.DeleteFunc(trailsInOrder("b", 500), func(page string) bool { return page >= "/400" })
	if !reflect.DeepEqual(order, later) {
		t.Error("more people changed the order of the earlier ones")
	}
	groups := map[string]bool{}
	for _, page := range order[:40] {
		groups[page[:3]] = true
	}
	if len(groups) < 18 {
		t.Errorf("the first 40 people come from only %d of 40 groups", len(groups))
	}
}
