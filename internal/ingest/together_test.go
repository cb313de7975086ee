package ingest_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

func TestChangesThatArriveTogetherSucceedOrFailAlone(t *testing.T) {
	s := webtest.Start(t).AddSite(t, "shop")
	_, err := s.Ingest.PutPages(t.Context(), []site.Page{{URL: "/old", Title: "Old"}})
	webtest.Must(t, err)
	var callers sync.WaitGroup
	for i := range 60 {
		callers.Go(func() {
			bad, address := i%3 == 0, fmt.Sprint("/new/", i)
			pages, user := []site.Page{{URL: "/old", Title: "Old"}, {URL: address, Title: "New"}}, site.User{ID: fmt.Sprint("u", i), Email: "a@example.com"}
			if bad {
				pages = append(pages, site.Page{URL: "/cheap", Attributes: site.PageAttributes{{Name: site.Price, Value: site.TextValue("low")}}})
				user.Attributes = site.Attributes{"bio": strings.Repeat("long ", site.MaxValueBytes)}
			}
			changed, err := s.Ingest.PutPages(t.Context(), pages)
			if errors.Is(err, site.ErrInvalid) != bad || (changed == 1) == bad || s.Engine().Imported(address) == bad {
				t.Errorf("pages %d: %d changed (%v)", i, changed, err)
			}
			err = s.Ingest.PutUser(t.Context(), &user)
			stored, _ := s.Profile(t.Context(), site.Person{User: user.ID}, false)
			if errors.Is(err, site.ErrInvalid) != bad || (stored.User.Email == "") != bad {
				t.Errorf("user %d: %v, and then %v", i, err, stored)
			}
		})
	}
	callers.Wait()
}
