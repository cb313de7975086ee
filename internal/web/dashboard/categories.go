package dashboard

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/site"
)

type categoryRow struct {
	content.Category
	Own     bool // the keywords are the owner's
	Pending bool // the model does not have them yet
}

// A categoryForm makes or edits a category.
type categoryForm struct {
	Former, Name, Keywords string
	Fixed, Removable       bool   // the name, and the owner's keywords
	Popover                string // its id, unless it stands in the page
}

// Form edits the ith row.
func (r categoryRow) Form(i int) categoryForm {
	return categoryForm{r.Name, r.Name, strings.Join(r.Keywords, ", "), r.Origin != content.FromOwner, r.Own, fmt.Sprint("category-", i)}
}

func (contentPage) NewCategory() categoryForm { return categoryForm{Popover: "category-new"} }

// RefusedCategory gives the owner back what they typed.
func (v contentPage) RefusedCategory() *categoryForm {
	if v.Posted("name")+v.Posted("keywords") == "" || v.Posted("remove") != "" {
		return nil
	}
	return &categoryForm{Former: v.Posted("former"), Name: v.Posted("name"), Keywords: v.Posted("keywords")}
}

// categories lists those with the owner's keywords first, and then the model's others by size.
func categories(e *engine.Engine) (rows []categoryRow) {
	keywords, found := e.Settings.Content.Keywords, slices.Clone(e.Model.Live.Categories())
	for _, name := range slices.Sorted(maps.Keys(keywords)) {
		row := categoryRow{Category: content.Category{Origin: content.FromOwner}, Own: true, Pending: true}
		if i := slices.IndexFunc(found, func(c content.Category) bool { return content.SameName(c.Name, name) }); i >= 0 {
			row.Category, row.Pending = found[i], !slices.Equal(found[i].Keywords, keywords[name])
			found = slices.Delete(found, i, i+1)
		}
		row.Name, row.Keywords = name, keywords[name]
		rows = append(rows, row)
	}
	slices.SortStableFunc(found, func(a, b content.Category) int { return cmp.Compare(b.Pages, a.Pages) })
	for _, category := range found {
		if category.Edited { // the model still has the keywords that the owner removed
			category.Keywords = nil
		}
		if category.Pages > 0 && category.Origin != content.FromOwner {
			rows = append(rows, categoryRow{Category: category, Pending: category.Edited})
		}
	}
	return rows
}

// categorize sets the owner's keywords of a category, or removes them.
func categorize(c *call) (string, error) {
	name, former, remove := c.Posted("name"), c.Posted("former"), c.Posted("remove") != ""
	var keywords []string
	for keyword := range strings.FieldsFuncSeq(c.Posted("keywords"), func(r rune) bool { return r == ',' || r == '\n' }) {
		if keyword = strings.TrimSpace(keyword); keyword != "" {
			keywords = append(keywords, keyword)
		}
	}
	if !remove && (name == "" || len(keywords) == 0) {
		return "", site.Errorf(site.ErrInvalid, "a category needs a name and at least one keyword")
	}
	if err := site.CheckText("the name", name, site.MaxIDBytes); err != nil {
		return "", err
	}
	for _, other := range categories(c.Engine) {
		if content.SameName(other.Name, name) && !content.SameName(other.Name, former) {
			return "", site.Errorf(site.ErrInvalid, "there is a category %q already; edit that one, or choose another name", other.Name)
		}
	}
	return "content?done=categorized#categories", c.set(func(s *site.Settings) {
		maps.DeleteFunc(s.Content.Keywords, func(other string, _ []string) bool { return strings.TrimSpace(other) == former })
		if !remove {
			put(&s.Content.Keywords, name, keywords)
		}
	})
}
