package service_test

import (
	"fmt"
	"testing"

	"example.com/usher/internal/service"
	"example.com/usher/internal/store/storetest"
	"example.com/usher/internal/web/webtest"
)

func TestAChangeOfEntriesCountsInAnotherNodesNextPrefill(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database string) {
		writer := webtest.StartOn(t, database, service.ServeOnly)
		reader := webtest.StartOn(t, database, service.ServeOnly)
		pay := func(user, payee, account string) {
			writer.OK(writer.Secret, "POST /v1/events",
				fmt.Sprintf(`{"events": [{"type": "form", "user": %q, "form": "pay", "values": {"payee": %q, "account": %q}}]}`, user, payee, account))
		}
		offers := func(when, want string) {
			t.Helper()
			for range 2 { // the second time from memory
				reply := reader.OK(reader.Secret, "POST /v1/prefill", `{"user": "ann", "form": "pay", "fields": ["payee", "account"]}`)
				if got := fmt.Sprint(webtest.Decode[struct{ Suggestions map[string][]string }](t, reply).Suggestions["payee"]); got != want {
					t.Errorf("%s: got %s, want %s", when, got, want)
				}
			}
		}
		offers("at first", "[]")
		pay("ann", "Kitty", "11110000")
		offers("after an entry", "[Kitty]")
		pay("bob", "Gym", "33330000")
		offers("after another user's", "[Kitty]")
		pay("ann", "Fenwick", "22220000")
		offers("after a second", "[Fenwick Kitty]")
		webtest.Must(t, writer.AsOwner().Forget(t.Context(), "ann", "pay", "payee", "Kitty"))
		offers("after one value is forgotten", "[Fenwick]")
		writer.OK(writer.Secret, "DELETE /v1/users/ann", "")
		offers("after erasure", "[]")
	})
}
