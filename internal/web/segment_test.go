package web_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store/storetest"
	"example.com/usher/internal/testenv"
	"example.com/usher/internal/web"
	"example.com/usher/internal/web/webtest"
)

func TestSegmentsAndRudderStacksClientsBehindTheProxy(t *testing.T) {
	nodeJS := testenv.Program(t, "node")
	if _, err := os.Stat("../../node_modules/@segment/analytics-node"); err != nil {
		testenv.Missing(t, "@segment/analytics-node (run npm ci)")
	}
	origin := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the site got %s", r.URL) }))
	defer origin.Close()
	originURL, _ := url.Parse(origin.URL)
	ctx := t.Context()
	node, err := service.Open(ctx, storetest.SQLite(t), service.Options{})
	webtest.Must(t, err)
	defer node.Close()
	own, err := node.Site(ctx, "default")
	webtest.Must(t, err)
	key, err := own.Keys.Create(ctx, site.SecretKey)
	webtest.Must(t, err)
	webtest.Must(t, node.Load(ctx))
	front := httptest.NewServer(web.New(node, web.Options{Origin: originURL, Site: own}))
	defer front.Close()

	if out, err := exec.CommandContext(ctx, nodeJS, "testdata/segment_clients.mjs", front.URL, web.ProxyPrefix, key).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var stored strings.Builder
	webtest.Must(t, own.Export.Events(ctx, &stored))
	webtest.Must(t, own.Export.Users(ctx, &stored))
	for _, user := range []string{"segment", "pathless", "rudder"} {
		for _, line := range []string{"device of U,,view,/tents,", "device of U,U,identify", "U,purchase,/item/t2,,,,,159.8,2,1", "phone of U,U,identify", "\nU,,,,gold\n"} {
			if line = strings.ReplaceAll(line, "U", user); strings.Count(stored.String(), line) != 1 {
				t.Errorf("%q is not once in\n%s", line, &stored)
			}
		}
	}
}
