package web

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/maypok86/otter/v2"

	"example.com/usher/internal/auth"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/service"
	"example.com/usher/internal/web/proxy"
	"example.com/usher/internal/web/setup"
)

func newProxy(s *service.Service, o Options) http.Handler {
	anyone := service.Caller{Site: o.Site, Grant: auth.Grant{Access: engine.Browser}}
	// Everyone gets the same answer, so a busy page needs one a second.
	answers := otter.Must(&otter.Options[string, engine.Answer]{
		MaximumSize: 2000, ExpiryCalculator: otter.ExpiryWriting[string, engine.Answer](time.Second),
	})
	ask := otter.LoaderFunc[string, engine.Answer](func(ctx context.Context, page string) (engine.Answer, error) {
		return anyone.Personalize(ctx, engine.Request{Page: page, Limit: 50, Shortcuts: true})
	})
	lists := otter.Must(&otter.Options[proxy.Slot, []engine.Recommendation]{
		MaximumSize: 2000, ExpiryCalculator: otter.ExpiryWriting[proxy.Slot, []engine.Recommendation](time.Second),
	})
	askList := otter.LoaderFunc[proxy.Slot, []engine.Recommendation](func(ctx context.Context, slot proxy.Slot) ([]engine.Recommendation, error) {
		r := engine.Request{Page: slot.Page, List: slot.List, Filter: slot.Filter, Category: slot.Category, Prefix: slot.Prefix, Limit: slot.Limit}
		if slot.HasPages {
			r.Pages = append([]string{}, strings.Fields(slot.Pages)...)
		}
		list, _ := anyone.Recommend(ctx, r) // the tag reports a mistake in the slot
		return list.Items, nil
	})
	canonical := func(href string) string { return o.Site.Engine().Rules.Local(href, "") }
	return proxy.New(proxy.Options{
		Origin: o.Origin,
		Log:    s.Log(),
		Ask: func(ctx context.Context, page string) (engine.Answer, error) {
			// The proxy can't tell who is held out, so then it leaves all to the tag.
			if o.Site.Engine().Settings.Holdout.Share > 0 {
				return engine.Answer{}, nil
			}
			return answers.Get(ctx, canonical(page), ask)
		},
		List: func(ctx context.Context, slot proxy.Slot) ([]engine.Recommendation, error) {
			e := o.Site.Engine()
			if input, err := e.InputOf(slot.List); err != nil || input.Person || e.Settings.Holdout.Share > 0 {
				return nil, nil
			}
			slot.Page = canonical(slot.Page)
			return lists.Get(ctx, slot, askList)
		},
		Canonical: canonical,
		Rate: func(probability float64) engine.Level {
			return engine.LevelOf(probability, o.Site.Engine().Settings.Navigation)
		},
		TagLine: func() string {
			if key := o.Site.Keys.Tag(); key != "" {
				return setup.PlainTagLine(ProxyPrefix, key)
			}
			return ""
		},
	})
}
