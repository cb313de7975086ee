package service_test

import (
	"errors"
	"fmt"
	"maps"
	"sync"
	"testing"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

func TestChangesToOneUserAllCount(t *testing.T) {
	s, ctx := webtest.Start(t), t.Context()
	webtest.Must(t, s.Ingest.PutUser(ctx, &site.User{ID: "u", Attributes: site.Attributes{"plan": "gold", "password": "hunter2", "again": "hunter2"}}))
	want := site.Attributes{"plan": "gold"}
	var callers sync.WaitGroup
	for i := range 8 {
		trait := fmt.Sprint("trait", i)
		want[trait] = "x"
		callers.Go(func() {
			if err := s.AsOwner().UpdateUser(ctx, "u", func(u *site.User) { u.Attributes[trait] = "x" }); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if got, err := s.AsOwner().Member(ctx, "u"); err != nil || !maps.Equal(got.Attributes, want) {
		t.Errorf("got %v, %v", got.Attributes, err)
	}
}

func TestASignedInUserNeedsNoRegistration(t *testing.T) {
	s := webtest.Start(t)
	if got := webtest.Decode[site.User](t, s.OK(s.Token("ann", time.Hour), "GET /v1/users/ann", "")); got.ID != "ann" {
		t.Errorf("got %+v", got)
	}
	if _, err := s.AsOwner().Member(t.Context(), "ann"); !errors.Is(err, site.ErrNotFound) {
		t.Errorf("the owner got %v", err)
	}
}
