package pages

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/usher/internal/site"
)

// effects are the signs in a response that the request did more than read a page.
// Many sites show some on every page, so only those count that the first page lacks.
type effects struct {
	sets, clears []string // cookies, by name
	personal     bool     // no cache may keep it
}

func effectsOf(res *http.Response) (e effects) {
	for _, cookie := range res.Cookies() {
		if cookie.MaxAge < 0 || cookie.MaxAge == 0 && !cookie.Expires.IsZero() && cookie.Expires.Before(time.Now()) {
			e.clears = append(e.clears, cookie.Name)
		} else {
			e.sets = append(e.sets, cookie.Name)
		}
	}
	if res.Header.Get("Clear-Site-Data") != "" {
		e.clears = append(e.clears, "*")
	}
	e.personal = strings.Contains(strings.ToLower(strings.Join(res.Header.Values("Cache-Control"), ",")), "no-store")
	return e
}

func hasOther(names, usual []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(usual, name) })
}

// judge keeps a page with unusual effects from being prefetched. One that has
// little to say, and ends a session or calls itself a cart, is there only to act.
func (d *draft) judge(e, usual effects) {
	const brief = 1000 // bytes
	signsOut := hasOther(e.clears, usual.clears)
	named := site.NamesAction(d.heading) || site.NamesAction(titleBreak.Split(d.Title, 2)[0])
	d.NoPrefetch = signsOut || named || hasOther(e.sets, usual.sets) || e.personal && !usual.personal
	if (signsOut || named) && len(d.Text) < brief {
		d.NoIndex, d.version.Acts = true, true
	}
}
