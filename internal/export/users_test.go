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
	register := store.UserChange{ID: "25", Apply: func(u *site.User) { u.Attributes = site.Attributes{"plan": "+gold"} }}
	if _, err := s.People.UpdateUsers(t.Context(), []store.UserChange{register}, false); err != nil {
		t.Fatal(err)
	}
	var want []string
	for id := 10; id < 40; id++ {
		want = append(want, fmt.Sprint(id))
	}
	want[15] = "25+gold"
	for _, atOnce := range []int{3, 7, 20, 100} {
		var got []string
		for u, err := range (&Exporter{events: s.Events, people: s.People}).everyUser(t.Context(), atOnce) {
			if got = append(got, u.ID+u.Attributes["plan"]); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%d at once: %v", atOnce, got)
		}
	}
}
