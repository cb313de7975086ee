package dashboard

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"example.com/usher/internal/audience"
	"example.com/usher/internal/mailing"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
)

// spareRows are left empty in a form, for what the owner adds.
const spareRows = 2

type audiencesPage struct {
	*call
	Sizes map[string]service.AudienceSize
}

func showAudiences(c *call) error {
	sizes, err := c.Site.AudienceSizes(c.ctx)
	if err != nil {
		return err
	}
	return c.render("audiences", audiencesPage{c, sizes})
}

// An audienceForm is an audience as the owner types it.
type audienceForm struct {
	Name string
	New  bool
	audience.Conditions
	Expression   string // takes the conditions' place
	Pins, Boosts string // one to a line
}

type audiencePage struct {
	*call
	Form       audienceForm
	Names      []choice // that a condition can be about
	Values     []choice // that the site's people have, each labelled with what it is a value of
	Categories []string
}

func showAudience(c *call) error {
	v := audiencePage{call: c, Form: c.storedAudience(c.Asked("name"))}
	if c.r.Method == http.MethodPost {
		v.Form = c.postedAudience()
	}
	v.Form.Facts = append(v.Form.Facts, make([]audience.FactCondition, spareRows)...)
	v.Form.Counts = append(v.Form.Counts, make([]audience.CountCondition, spareRows)...)
	attributes, err := c.Site.Settings.Attributes(c.ctx)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		v.Names = append(v.Names, choice{"user." + name, factLabel("user." + name)})
		for _, value := range attributes[name] {
			v.Values = append(v.Values, choice{value, name})
		}
	}
	v.Names = append(v.Names, factChoices...)
	for _, f := range v.Form.Facts { // one that no user has any more must not vanish from the rule
		if f.Name != "" && !slices.ContainsFunc(v.Names, func(known choice) bool { return known.Value == f.Name }) {
			v.Names = append(v.Names, choice{f.Name, factLabel(f.Name)})
		}
	}
	for _, segment := range c.Engine.Segments() {
		v.Values = append(v.Values, choice{segment.Name, "segment"})
	}
	for _, category := range c.Engine.Model.Live.Categories() {
		v.Values, v.Categories = append(v.Values, choice{category.Name, "interest"}), append(v.Categories, category.Name)
	}
	return c.render("audience", v)
}

func (c *call) storedAudience(name string) audienceForm {
	rule, exists := c.Engine.Settings.Audiences[name]
	content := c.Engine.Settings.Content.Audiences[name]
	f := audienceForm{Name: name, New: !exists, Expression: rule, Pins: strings.Join(content.Pin, "\n")}
	if conditions, ok := c.conditionsOf(rule); ok {
		f.Conditions, f.Expression = conditions, ""
	}
	for _, pattern := range slices.Sorted(maps.Keys(content.Boost)) {
		f.Boosts += fmt.Sprintln(pattern, content.Boost[pattern])
	}
	return f
}

// rows reads a form's repeated fields, as one function for each row whose first field is filled.
func (c *call) rows(first string) (rows []func(field string) string) {
	for i, value := range c.r.PostForm[first] {
		if strings.TrimSpace(value) != "" {
			rows = append(rows, func(field string) string {
				if values := c.r.PostForm[field]; i < len(values) {
					return strings.TrimSpace(values[i])
				}
				return ""
			})
		}
	}
	return rows
}

func (c *call) postedAudience() audienceForm {
	f := audienceForm{Name: c.Posted("name"), New: c.Posted("new") != "", Expression: c.Posted("expression"), Pins: c.Posted("pins"), Boosts: c.Posted("boosts")}
	f.Any = c.Posted("match") == "any"
	for _, row := range c.rows("fact") {
		f.Facts = append(f.Facts, audience.FactCondition{Name: row("fact"), Operator: row("operator"), Value: row("value")})
	}
	for _, row := range c.rows("counter") {
		f.Counts = append(f.Counts, audience.CountCondition{Counter: row("counter"), Subject: row("subject"), Operator: row("bound"), Number: row("number"), Days: row("days")})
	}
	return f
}

func (f *audienceForm) content() (content site.AudienceContent, err error) {
	content.Pin = strings.Fields(f.Pins)
	for line := range strings.Lines(f.Boosts) {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		factor, err := strconv.ParseFloat(words[len(words)-1], 64)
		if err != nil || len(words) != 2 {
			return content, site.Errorf(site.ErrInvalid, "a boost is a page and a factor, as in /offers/* 2, and not %q", strings.TrimSpace(line))
		}
		put(&content.Boost, words[0], factor)
	}
	return content, nil
}

// refuseTaken keeps a new entry from replacing another, or differing from it only in case.
func refuseTaken[V any](table map[string]V, what, name string) error {
	for other := range table {
		if strings.EqualFold(other, name) {
			return site.Errorf(site.ErrInvalid, "there is already %s %q", what, other)
		}
	}
	return nil
}

func saveAudience(c *call) (string, error) {
	f := c.postedAudience()
	rule := cmp.Or(f.Expression, c.ruleOf(f.Conditions))
	switch {
	case rule == "":
		return "", site.Errorf(site.ErrInvalid, "an audience needs at least one condition")
	case f.Expression != "" && f.Rule() != "":
		return "", site.Errorf(site.ErrInvalid, "an audience has either conditions or an expression; empty one of them")
	}
	content, err := f.content()
	if f.New {
		err = cmp.Or(err, refuseTaken(c.Engine.Settings.Audiences, "an audience", f.Name))
	}
	if err = cmp.Or(err, c.Site.Settings.CheckAudiences(c.ctx, map[string]string{f.Name: rule})); err != nil {
		return "", err
	}
	return "audiences?done=saved", c.set(func(s *site.Settings) {
		put(&s.Audiences, f.Name, rule)
		if delete(s.Content.Audiences, f.Name); len(content.Pin)+len(content.Boost) > 0 {
			put(&s.Content.Audiences, f.Name, content)
		}
	})
}

func deleteAudience(c *call) (string, error) {
	return "audiences?done=removed", c.set(func(s *site.Settings) { delete(s.Audiences, c.Posted("name")) })
}

func exportAudience(c *call) error {
	name := c.Asked("name")
	return c.download(name+".csv", csvType, func(w io.Writer) error { return c.Site.Export.Audience(c.ctx, w, name) })
}

func exportAudienceList(c *call) error {
	name := c.Asked("name")
	return c.download(name+"-subscribers.csv", csvType, func(w io.Writer) error { return c.Site.Export.Subscribers(c.ctx, w, mailing.AudiencePrefix+name) })
}
