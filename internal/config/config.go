// Package config changes a site's settings, and applies those that bear on what
// is stored already: address patterns and retention.
package config

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"example.com/usher/internal/audience"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/render"
	"example.com/usher/internal/replica"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

// An Editor has one site's settings.
type Editor struct {
	store   *store.Site
	replica *replica.Replica

	upkeep       sync.Mutex
	older, newer *PoolingMark // of Upkeep's last two turns, so that requests under way have had a turn to end
}

// New returns a site's editor.
func New(stored *store.Site, r *replica.Replica) *Editor { return &Editor{store: stored, replica: r} }

// Read reads the site's settings from the store.
func (ed *Editor) Read(ctx context.Context) (site.Settings, error) {
	return ed.store.Settings.Read(ctx)
}

// Update applies a change if its result is sound.
func (ed *Editor) Update(ctx context.Context, change func(*site.Settings) error) error {
	err := ed.store.Settings.Update(ctx, func(settings *site.Settings) error {
		holdout, campaigns, before := settings.Holdout, cloneCampaigns(settings.Campaigns), entriesOf(settings)
		if err := change(settings); err != nil {
			return err
		}
		for i, origin := range settings.Site.Origins {
			if written := site.OriginOf(origin); strings.EqualFold(written, strings.TrimSuffix(origin, "/")) {
				settings.Site.Origins[i] = written
			}
		}
		dateExperiments(settings, holdout, campaigns, site.Now())
		if err := cmp.Or(settings.Check(), checkVariants(settings)); err != nil {
			return err
		}
		_, badTemplate := render.New(settings)
		_, badRule := audience.New(settings)
		return cmp.Or(badTemplate, badRule, ed.checkNew(ctx, settings, before))
	})
	if err != nil {
		return err
	}
	return errors.Join(ed.replica.Refresh(ctx), ed.repool(ctx))
}

// AllowOrigin adds an origin to the site's, unless it is there.
func (ed *Editor) AllowOrigin(ctx context.Context, origin string) error {
	if settings, err := ed.Read(ctx); err != nil || slices.Contains(settings.Site.Origins, origin) {
		return err
	}
	return ed.Update(ctx, func(settings *site.Settings) error {
		settings.Site.Origins = append(settings.Site.Origins, origin)
		return nil
	})
}

// TOML writes the settings with their comments.
func TOML(settings site.Settings) ([]byte, error) {
	text, err := toml.Marshal(settings)
	return append(text, tableExamples...), err
}

// tableExamples show the settings that have no line of their own while they are empty.
const tableExamples = `
# Tables of your own entries. To add one, remove the # signs and edit it.
#
# [content.boost]          # factors on the recommendation score; a final * matches any ending
# "/offers/*" = 2.0
#
# [content.keywords]       # your own categories
# Savings = ["deposit", "interest"]
#
# [lists.add_ons]          # your own list, made from a built-in one
# list = "together"
# filter = "price < 20"
# per_brand = 2
# fallback = "popular"
#
# [audiences]              # rules that pick people
# Returning = 'visit.returning && viewed("/loans/*", 30) >= 2'
#
# [campaigns.loans]        # what a slot shows them
# slot = "hero"
# audience = "Returning"
# goal = "loan"
# variants.a = {title = "A loan in a day", link = "/loans"}
# variants.b = {list = "trending"}
#
# [segments.names]         # by the ids that "usher segments" shows
# s1 = "Savers"
#
# [forms.rules.transfer]   # for the form of that name
# fields = ["payee", "iban"]
# history = 50
# back_end_only = true
#
# [templates.channels]     # "usher settings template NAME" prints a built-in one
# text = "{{range .Sections}}{{range .Items}}{{.URL}} {{end}}{{end}}"
`

// ApplyTOML changes the settings that text names, and keeps the others. A table
// of the owner's own entries, such as content.boost, is replaced as a whole.
func (ed *Editor) ApplyTOML(ctx context.Context, text []byte) error {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	var named site.Settings
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&named); err != nil {
		return explainTOML(err)
	}
	var tables map[string]map[string]any // unlike named, it has the empty ones too
	if err := toml.Unmarshal(text, &tables); err != nil {
		return explainTOML(err)
	}
	if err := cmp.Or(ed.checkLists(ctx, named.Lists), ed.CheckAudiences(ctx, named.Audiences)); err != nil {
		return err
	}
	return ed.Update(ctx, func(settings *site.Settings) error {
		replace(&settings.Audiences, tables, "audiences")
		replace(&settings.Campaigns, tables, "campaigns")
		replace(&settings.Content.Audiences, tables, "content.audiences")
		replace(&settings.Mail.Subjects, tables, "mail.subjects")
		replace(&settings.Lists, tables, "lists")
		replace(&settings.Content.Boost, tables, "content.boost")
		replace(&settings.Content.Keywords, tables, "content.keywords")
		replace(&settings.Segments.Names, tables, "segments.names")
		replace(&settings.Forms.Rules, tables, "forms.rules")
		replace(&settings.Templates.Channels, tables, "templates.channels")
		return toml.Unmarshal(text, settings)
	})
}

// checkLists holds new and changed lists against the stored pages. One that is as it was may name an attribute that has since gone.
func (ed *Editor) checkLists(ctx context.Context, lists map[string]site.ListSettings) error {
	old, err := ed.Read(ctx)
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(lists)), func(name string) bool { return lists[name].List != "" && lists[name] == old.Lists[name] })
	if err != nil || len(changed) == 0 {
		return err
	}
	pages, err := ed.store.Catalogue.Outline(ctx, nil)
	types := pages.Types()
	for _, name := range changed {
		err = cmp.Or(err, engine.CheckList(name, lists[name], types))
	}
	return err
}

// replace empties a table if its path is among those that a text names.
func replace[V any](table *map[string]V, tables map[string]map[string]any, path string) {
	section, key, nested := strings.Cut(path, ".")
	entries, named := tables[section]
	if nested {
		_, named = entries[key]
	}
	if named {
		*table = nil
	}
}

func explainTOML(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return site.Errorf(site.ErrInvalid, "line %d: there is no setting %s", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		if strings.Contains(err.Error(), "site.Moment") {
			err = errors.New(`a date goes in quotes, as in "2025-03-05"`)
		}
		return site.Errorf(site.ErrInvalid, "%v\n%s", err, malformed.String())
	}
	return site.Errorf(site.ErrInvalid, "%v", err)
}

// SeparateOrigins gives those of the origins that are the site's an address space of their own.
func (ed *Editor) SeparateOrigins(ctx context.Context, origins []string) error {
	if len(origins) == 0 {
		return nil
	}
	settings, err := ed.Read(ctx)
	origins = slices.DeleteFunc(origins, func(origin string) bool {
		return !slices.Contains(settings.Site.Origins, origin) || slices.Contains(settings.Site.SeparateOrigins, origin)
	})
	if err != nil || len(origins) == 0 {
		return err
	}
	return ed.Update(ctx, func(settings *site.Settings) error {
		settings.Site.SeparateOrigins = append(settings.Site.SeparateOrigins, origins...)
		return nil
	})
}
