package service

import (
	"testing"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store/storetest"
)

func TestNodePoolsWhatItStoredByTheOldPatterns(t *testing.T) {
	ctx, database := t.Context(), storetest.SQLite(t)
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	open := func() *Site {
		s, err := Open(ctx, database, Options{})
		ok(err)
		t.Cleanup(func() { s.Close() })
		found, err := s.Site(ctx, "default")
		ok(err)
		return found
	}
	node, command, ann := open(), open(), site.Person{User: "ann"}
	ok(node.Load(ctx))
	ok(node.Settings.Upkeep(ctx))

	ok(command.Settings.ApplyTOML(ctx, []byte(`addresses.patterns = ["/orders/{id}"]`)))
	_, err := node.AsOwner().Record(ctx, []site.Event{{Person: ann, Page: "/orders/4471"}})
	ok(err)
	ok(node.Refresh(ctx))
	ok(node.Settings.Upkeep(ctx))
	ok(node.Settings.Upkeep(ctx))
	held, err := command.store.Events.OfPerson(ctx, ann)
	if ok(err); held.Events[0].Page != "/orders/{id}" {
		t.Errorf("%s is stored", held.Events[0].Page)
	}
}
