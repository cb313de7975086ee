package forms

import (
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

const (
	maxSuggestions     = 20
	maxSuggestionBytes = 200
)

// describe adds to an answer what it takes to edit the draft.
func (s *situation) describe(d Draft, p *Prefill) {
	p.Depends, p.Suggestions, p.Recognized = map[string][]string{}, map[string][]string{}, s.recognized(d.Defaults)
	// The form may yet get the fields that its earlier entries had.
	fields := site.BlankValues(d.Fields)
	for i := range s.columns {
		fields[s.columns[i].field] = ""
	}
	var columns []*column
	for _, field := range fieldsOf(fields, nil) {
		columns = append(columns, s.column(field, d.Values[field]))
	}
	offers := []site.Values{p.Values, d.Defaults}
	for _, a := range p.Alternatives {
		offers = append(offers, a.Values)
	}
	for _, c := range columns {
		if c.unused() {
			continue
		}
		var offered []valueID
		for _, values := range offers {
			if id := c.find(values[c.field]); id > empty && !slices.Contains(offered, id) {
				offered = append(offered, id)
			}
		}
		if len(offered) == 0 {
			offered = append(offered, unseen)
		}
		for _, by := range columns {
			if slices.ContainsFunc(offered, func(id valueID) bool { return dependsOn(c, id, typedValue{column: by}) }) {
				p.Depends[c.field] = append(p.Depends[c.field], by.field)
			}
		}
		if list := s.suggestions(c, d.Values[c.field]); len(list) > 0 {
			p.Suggestions[c.field] = list
		}
	}
}

// recognized lists the page's own values that were submitted with a party or an
// identifier that the page holds too. The user's own side is never among them.
func (l ledger) recognized(defaults site.Values) (fields []string) {
	var given []typedValue
	for _, field := range fieldsOf(defaults, nil) {
		if t := l.value(field, defaults[field]); t.id > empty && !t.own {
			given = append(given, t)
		}
	}
	for _, t := range given {
		if slices.ContainsFunc(given, func(by typedValue) bool {
			telling := by.role == party || by.role == identifier || t.role == identifier
			return telling && dependsOn(t.column, t.id, by) && submittedWith(t.column, t.id, []typedValue{by})
		}) {
			fields = append(fields, t.field)
		}
	}
	return fields
}

// suggestions lists the earlier values of a field that complete what is typed in it.
// A party or an identifier must belong with the rest of what is typed.
func (s *situation) suggestions(c *column, typed string) (list []string) {
	if c.role == quantity {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(s.shown), func(t typedValue) bool {
		return t.preset || !c.strict && c.role != party || !identifies(t.column, c)
	})
	typed = matchKey(typed)
	met := make([]bool, len(c.texts))
	for row, id := range slices.Backward(c.cells) {
		if id == empty || met[id] || len(c.texts[id]) > maxSuggestionBytes || !agrees(others, row) {
			continue
		}
		met[id] = true
		if key := matchKey(c.texts[id]); key != typed && strings.Contains(key, typed) {
			if list = append(list, c.texts[id]); len(list) == maxSuggestions {
				break
			}
		}
	}
	return list
}
