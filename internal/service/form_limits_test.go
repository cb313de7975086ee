package service_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

func TestSignedInUserCannotStoreEverNewForms(t *testing.T) {
	s := webtest.Start(t)
	post := func(from, to int) webtest.Reply {
		var entries []string
		for n := from; n < to; n++ {
			entries = append(entries, fmt.Sprintf(`{"type": "form", "form": "form %d", "values": {"town": "Leeds"}}`, n))
		}
		return s.Call(s.Token("ann", time.Hour), "POST /v1/events", `{"events": [`+strings.Join(entries, ",")+`]}`)
	}
	if reply := post(0, site.MaxUserForms); reply.Status != http.StatusOK {
		t.Fatalf("within the limit: %+v", reply)
	}
	if reply := post(site.MaxUserForms, site.MaxUserForms+1); reply.Status != http.StatusBadRequest || !strings.Contains(reply.Body, "100 forms") {
		t.Errorf("past the limit: %+v", reply)
	}
}

func TestHugePersonalDataNeedsTheSecretKey(t *testing.T) {
	s := webtest.Start(t)
	var table strings.Builder
	table.WriteString("time,user,form,note\n")
	for n := range 1200 {
		fmt.Fprintf(&table, "2025-03-01T10:00:00Z,ann,%d%s,text\n", n, strings.Repeat("x", 2000))
		fmt.Fprintf(&table, "2025-03-01T10:01:00Z,ann,%d%s,text\n", n, strings.Repeat("x", 2000))
	}
	webtest.Must(t, s.Ingest.Import(ingest.ReadOptions{}).Forms(t.Context(), "forms.csv", strings.NewReader(table.String())))
	if reply := s.Call(s.Token("ann", time.Hour), "GET /v1/users/ann/data", ""); reply.Status != http.StatusForbidden || !strings.Contains(reply.Body, "4 MiB") {
		t.Errorf("the user got status %d", reply.Status)
	}
	s.OK(s.Secret, "GET /v1/users/ann/data", "")
}
