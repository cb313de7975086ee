package service_test

import (
	"fmt"
	"maps"
	"sync"
	"testing"

	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

func TestChangesToOneUserAllCount(t *testing.T) {
	s, ctx := webtest.Start(t), t.Context()
	webtest.Must(t, s.PutUser(ctx, site.User{ID: "u", Attributes: site.Attributes{"plan": "gold", "password": "hunter2", "again": "hunter2"}}))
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
