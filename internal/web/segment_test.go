package web_test

import (
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"example.com/usher/internal/testenv"
	"example.com/usher/internal/web"
	"example.com/usher/internal/web/webtest"
)

func TestSegmentsAndRudderStacksClientsBehindTheProxy(t *testing.T) {
	nodeJS := testenv.Program(t, "node")
	if _, err := os.Stat("../../node_modules/@segment/analytics-node"); err != nil {
		testenv.Missing(t, "@segment/analytics-node (run npm ci)")
	}
	s := webtest.StartProxy(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the site got %s", r.URL) })
	ctx := t.Context()

	if out, err := exec.CommandContext(ctx, nodeJS, "testdata/segment_clients.mjs", s.URL, web.ProxyPrefix, s.Secret).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var stored strings.Builder
	webtest.Must(t, s.Export.Events(ctx, &stored))
	webtest.Must(t, s.Export.Users(ctx, &stored))
	for _, user := range []string{"segment", "pathless", "rudder"} {
		for _, line := range []string{"device of U,,view,/tents,", "device of U,U,identify", "U,purchase,/item/t2,,,,,159.8,2,1", "phone of U,U,identify", "\nU,,,,gold\n"} {
			if line = strings.ReplaceAll(line, "U", user); strings.Count(stored.String(), line) != 1 {
				t.Errorf("%q is not once in\n%s", line, &stored)
			}
		}
	}
}
