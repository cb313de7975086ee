package dashboard_test

import (
	"net/http"
	"reflect"
	"strings"
	"sync"
	"testing"

	"example.com/usher/internal/service"
	"example.com/usher/internal/store/storetest"
	"example.com/usher/internal/web/webtest"
)

func TestAStaleFormChangesNothing(t *testing.T) {
	s := webtest.Start(t)
	s.Learn("time,visitor,page\n2025-03-05T10:00:00Z,a,/\n")
	o := signIn(t, s.URL, s.Secret)
	old := o.tab()
	o.post("start-holdout", "percent", "20").shows()
	s.OK(s.Secret, "POST /v1/events", `{"events": [{"visitor": "b", "page": "/"}, {"visitor": "c", "page": "/"}]}`)
	before := s.Engine().Settings
	for _, form := range []string{
		"start-holdout percent 10", "stop-holdout", "steer page / kind pin", "unsteer address /", "categorize name A keywords a", "rename segment s1 name A",
		"allow-origin origin https://a.test", "remove-origin remove " + webtest.Origin, "public-url url https://a.test/usher",
		"create-key kind secret", "revoke-key key " + s.Public, "erase as visitor id a",
	} {
		fields := strings.Fields(form)
		old.tab().post(fields[0], fields[1:]...).is(http.StatusConflict, "Nothing was changed")
	}
	if !reflect.DeepEqual(before, s.Engine().Settings) || len(s.Current().Keys) != 3 {
		t.Errorf("stale forms left %+v, and %d keys", s.Engine().Settings, len(s.Current().Keys))
	}
	if results, err := s.Experiments.Results(t.Context()); err != nil || len(results) != 1 || !results[0].Ended.IsZero() {
		t.Errorf("the hold-out's results are %+v: %v", results, err)
	}

	old.tab().post("create-key", "kind", "public").is(http.StatusConflict, `value="public" selected`)
	old.post("allow-origin", "origin", "https://typed.test").is(http.StatusConflict, `value="https://typed.test"`)
	old.post("allow-origin", "origin", "https://typed.test").shows("https://typed.test<")
}

func TestAFormSentToTwoNodesAtOnceCountsOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database string) {
		first, second := webtest.StartOn(t, database, service.ServeOnly), webtest.StartOn(t, database, service.ServeOnly)
		o := signIn(t, first.URL, first.Secret)
		before := len(second.Current().Keys)
		var sent sync.WaitGroup
		for _, node := range []*webtest.Server{first, second, first, second} {
			sent.Go(func() { o.tab().post(node.URL+"/dashboard/sites/default/create-key", "kind", "secret") })
		}
		sent.Wait()
		if keys, err := first.Keys.List(t.Context()); err != nil || len(keys) != before+1 {
			t.Errorf("%d keys became %d: %v", before, len(keys), err)
		}
	})
}
