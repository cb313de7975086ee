package export

import (
	"fmt"
	"slices"
	"testing"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/store/storetest"
)

func TestUsersAreListedAPartAtATime(t *testing.T) {
	db, err := store.Open(t.Context(), storetest.SQLite(t), store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	s, err := db.Site(t.Context(), "default")
	if err != nil {
		t.Fatal(err)
	}
	events := []site.Event{{Person: site.Person{Visitor: "v"}}}
	for i := range 60 {
		events = append(events, site.Event{Person: site.Person{User: fmt.Sprint(10 + i*7%30)}})
	}
	if _, err := s.Events.Append(t.Context(), events); err != nil {
		t.Fatal(err)
	}
	x := &Exporter{events: s.Events, people: s.People}
	for after, want := range map[string][]string{"": {"10", "11", "12"}, "12": {"13", "14", "15"}, "38": {"39"}} {
		if got, err := x.userIDs(t.Context(), after, 3); err != nil || !slices.Equal(got, want) {
			t.Errorf("after %q: %v, %v", after, got, err)
		}
	}
}
