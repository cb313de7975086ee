package ingest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

func TestProposalsSpareOpenPagesAndFindParameters(t *testing.T) {
	s, ctx := webtest.Start(t), t.Context()
	var log strings.Builder
	for i := range 60 {
		for _, page := range []string{fmt.Sprint("/accounts/", 1000+i), "/accounts/overview", "/accounts/9999", fmt.Sprint("/watch?v=", i%12)} {
			fmt.Fprintf(&log, "192.0.2.%d - - [05/Mar/2025:10:00:00 +0000] \"GET %s HTTP/1.1\" 200 1\n", i, page)
		}
	}
	im := s.Ingest.Import(ingest.ReadOptions{})
	webtest.Must(t, im.PageTable(ctx, "pages", strings.NewReader("url\n/accounts/401k/rules\n")))
	webtest.Must(t, im.Events(ctx, "log", strings.NewReader(log.String())))
	got, err := im.Proposals(ctx)
	if err != nil || !slices.Equal(got.Addresses.Patterns, []string{"/accounts/401k", "/accounts/overview", "/accounts/{id}"}) ||
		len(got.Parameters) != 1 || !slices.Contains(got.Addresses.PageParameters, "v") {
		t.Fatalf("got %+v, %v", got, err)
	}

	webtest.Must(t, s.Settings.Update(ctx, func(settings *site.Settings) error { settings.Addresses = got.Addresses; return nil }))
	im = s.Ingest.Import(ingest.ReadOptions{})
	webtest.Must(t, im.PageTable(ctx, "pages", strings.NewReader("url,title\n/accounts/1001,Ann's account\n/accounts/overview,Accounts\n")))
	if r := im.Reports[0]; r.Events != 1 || r.Skipped["pooled by a pattern"] != 1 {
		t.Errorf("got %+v", r)
	}
	removed, err := im.Replace(ctx, func() error { return im.Events(ctx, "log", strings.NewReader(log.String())) })
	if got, _ := im.Proposals(ctx); err != nil || removed != 240 || len(got.Patterns)+len(got.Parameters) > 0 {
		t.Errorf("removed %d, and proposed %+v, %v", removed, got, err)
	}
}
