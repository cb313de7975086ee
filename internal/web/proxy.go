package web

import (
	"context"
	"net/http"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/service"
	"example.com/usher/internal/web/proxy"
	"example.com/usher/internal/web/setup"
)

func newProxy(s *service.Service, o Options) http.Handler {
	anyone := service.Caller{Site: o.Site, Reader: engine.Browser}
	return proxy.New(proxy.Options{
		Origin: o.Origin,
		Log:    s.Log(),
		Ask: func(ctx context.Context, page string) (engine.Answer, error) {
			// The proxy can't tell who is held out, so then it leaves all to the tag.
			if o.Site.Engine().Settings.Holdout.Share > 0 {
				return engine.Answer{}, nil
			}
			return anyone.Personalize(ctx, engine.Request{Page: page, Limit: 50, Shortcuts: true})
		},
		Canonical: func(href string) string { return o.Site.Engine().Rules.Local(href, "") },
		Rate: func(probability float64) engine.Level {
			return engine.LevelOf(probability, o.Site.Engine().Settings.Navigation)
		},
		TagLine: func() string { return setup.TagLine(ProxyPrefix, o.PublicKey) },
	})
}
