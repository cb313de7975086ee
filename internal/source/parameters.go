package source

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

const (
	watchedViews      = 50_000 // from the start of a file
	watchedParameters = 8      // of one address
	busyViews         = 50     // the fewest that make a path much viewed
	busyShare         = 100    // as does one view in so many
	sharedValues      = 10     // the fewest that several people must each have viewed
	sharedShare       = 5      // and they must have one in so many of the parameter's views
)

// A Parameter is one that the settings drop, though it seems to tell a path's pages apart.
type Parameter struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Values int    `json:"values"` // that were seen
}

// A ParameterWatch finds such parameters: they are on most views of a much-viewed
// path, and have many values that different people share, as no session id has.
type ParameterWatch struct {
	views  int
	paths  map[watchedPath]int
	values map[watchedValue]valueViews
}

// A watchedPath is a path as written, since /index.php?route=x and / are one page, with that page.
type watchedPath struct{ written, page string }

type watchedParameter struct {
	watchedPath
	name string
}

type watchedValue struct {
	watchedParameter
	value string
}

type valueViews struct {
	views  int
	first  site.Person
	shared bool
}

// Observe counts a view of the address raw, which is stored as page. It keeps the strings.
func (w *ParameterWatch) Observe(raw, page string, viewer site.Person) {
	if w.views == watchedViews {
		return
	}
	if w.views++; w.paths == nil {
		w.paths, w.values = map[watchedPath]int{}, map[watchedValue]valueViews{}
	}
	written, query, _ := strings.Cut(raw, "?")
	path := watchedPath{written, page}
	if w.paths[path]++; query == "" {
		return
	}
	pairs := strings.SplitN(query, "&", watchedParameters+1)
	for _, pair := range pairs[:min(len(pairs), watchedParameters)] {
		if name, value, _ := strings.Cut(pair, "="); value != "" {
			key := watchedValue{watchedParameter{path, name}, value}
			v := w.values[key]
			if v.views++; v.views == 1 {
				v.first = viewer
			}
			v.shared = v.shared || v.first != viewer
			w.values[key] = v
		}
	}
}

var (
	plainName = regexp.MustCompile(`^[\w.-]{1,40}$`)
	// These say where a visitor came from, who they are or where they go next, or defeat a cache.
	incidentalName = regexp.MustCompile(`(?i)^(utm|mtm|pk|mc|hsa|gad|_)(_|$)|^_|clid$|sess|sid$|token|nonce|csrf|campaign|^aff|^ref(er|_|$)|redirect|return|` +
		`^(gbraid|wbraid|srsltid|igshid|mkt_tok|si|src|source|from|via|next|cfid|ts|timestamp|cb|rand|rnd|nocache|e?mail|auth|key)$`)
)

// Dropped lists the parameters found, those with the most values first.
func (w *ParameterWatch) Dropped() (found []Parameter) {
	type totals struct{ views, values, sharedViews, sharedValues int }
	parameters := map[watchedParameter]totals{}
	for key, v := range w.values {
		t := parameters[key.watchedParameter]
		if t.views, t.values = t.views+v.views, t.values+1; v.shared {
			t.sharedViews, t.sharedValues = t.sharedViews+v.views, t.sharedValues+1
		}
		parameters[key.watchedParameter] = t
	}
	for p, t := range parameters {
		views := w.paths[p.watchedPath]
		busy := views >= busyViews && views*busyShare >= w.views
		identifies := 2*t.views > views && t.sharedValues >= sharedValues && t.sharedViews*sharedShare >= t.views
		kept := strings.Contains(p.page, "?"+p.name+"=") || strings.Contains(p.page, "&"+p.name+"=")
		pooled := strings.Contains(p.page, "/{")
		if busy && identifies && !kept && !pooled && plainName.MatchString(p.name) && !incidentalName.MatchString(p.name) {
			_, path := site.SplitHost(p.written)
			found = append(found, Parameter{p.name, Excerpt(path), t.values})
		}
	}
	slices.SortFunc(found, func(a, b Parameter) int {
		return cmp.Or(b.Values-a.Values, cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path))
	})
	return found
}
