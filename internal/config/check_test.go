package config_test

import (
	"strings"
	"testing"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/web/webtest"
)

func TestSettingsThatCouldOnlyFailAreRefused(t *testing.T) {
	s := webtest.Start(t)
	for text, want := range map[string]string{
		`site.origins = ["https://*.example.com"]`:           "wildcard",
		`site.origins = ["https://bücher.example"]`:          "xn--bcher-kva.example",
		`site.origins = ["https://a.test,b.test"]`:           "no host",
		`site.mirrors = ["https://a.test:99999"]`:            "no host",
		`site.usher_url = "https://site.test/usher?a=1"`:     "no query",
		`site.usher_url = "https://site.test/usher#a"`:       "no query",
		`site.usher_url = "https://site.test/usher.js"`:      "leave out",
		`site.usher_url = "http://site.test/usher"`:          "HTTPS",
		`content.pin = ["https://elsewhere.test/offer"]`:     "not among",
		`content.pin = ["/offers/*"]`:                        "one page",
		`content.exclude = ["/*/draft"]`:                     "inside",
		`content.boost = {"https://elsewhere.test/*" = 2.0}`: "not among",
		`content.keywords = {Green = ["a"], green = ["b"]}`:  "the same",
	} {
		if err := s.Settings.ApplyTOML(t.Context(), []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", text, err)
		}
	}
	s.Set("content.pin = ['https://www.site.test/offer']\nsite.origins = ['https://site.test', 'http://[::1]:8080', 'http://my_host']")
}

func TestAnOldSlipBlocksNoOtherChange(t *testing.T) {
	s := webtest.Start(t)
	db, err := store.Open(t.Context(), s.Database, store.Options{})
	webtest.Must(t, err)
	defer db.Close()
	stored, err := db.Site(t.Context(), s.Name())
	webtest.Must(t, err)
	webtest.Must(t, stored.Settings.Update(t.Context(), func(old *site.Settings) error {
		old.Site.Origins = []string{"https://*.example.com"}
		return nil
	}))
	s.Set("site.title = 'Shop'")
}
