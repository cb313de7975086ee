package simulation

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/usher/client"
	"example.com/usher/internal/demo/content"
)

func endsInZero(visitor, user string) (heldOut bool, variant string, err error) {
	if strings.HasSuffix(visitor+user, "0") {
		return true, "", nil
	}
	return false, "rate", nil
}

func simulate(t *testing.T, now time.Time) (*content.Library, *History) {
	t.Helper()
	library, err := content.Load(now)
	if err != nil {
		t.Fatal(err)
	}
	history, err := Run(library, now, endsInZero)
	if err != nil {
		t.Fatal(err)
	}
	return library, history
}

func TestTheSameDateGivesTheSameHistory(t *testing.T) {
	now := time.Date(2025, 3, 5, 10, 0, 0, 0, time.UTC)
	_, first := simulate(t, now)
	if _, second := simulate(t, now); !reflect.DeepEqual(first, second) {
		t.Error("two runs differ")
	}
}

func TestTheHistoryIsPossible(t *testing.T) {
	for _, now := range []time.Time{time.Date(2024, 2, 29, 0, 30, 0, 0, time.UTC), time.Date(2025, 8, 17, 23, 59, 0, 0, time.FixedZone("", -11*3600))} {
		library, history := simulate(t, now)
		types := map[client.EventType]bool{}
		for _, e := range history.Events {
			types[e.Type] = true
			page := library.Pages[e.Page]
			plain, _, _ := endsInZero(e.Visitor, e.User)
			if e.Time.After(now) || page != nil && e.Time.Before(page.Published) || e.Slot != "" && (plain || e.Time.Before(Launch(now))) {
				t.Fatalf("impossible at %v: %+v", now, e)
			}
		}
		if len(types) != 6 {
			t.Errorf("the events have only the types %v", types)
		}
		for _, c := range history.Featured {
			if plain, _, _ := endsInZero("", c.ID); plain {
				t.Errorf("%s is held out", c.Name)
			}
			for i, account := range c.Book.Accounts() {
				if account.Balance != c.Balances[i] {
					t.Errorf("%s ends with %v, want %v", c.Name, account.Balance, c.Balances[i])
				}
				for _, e := range account.Entries {
					if e.Balance < 0 {
						t.Errorf("%s is overdrawn: %+v", c.Name, e)
					}
				}
			}
		}
	}
}
