package eval

import (
	"context"
	"maps"
	"slices"

	"example.com/usher/internal/model/forms"
	"example.com/usher/internal/site"
)

const replayedEntries = 5_000

// A filler proposes values for an entry, given the user's earlier ones and what is typed.
type filler func(entry *site.Event, earlier []site.Event, typed site.Values) site.Values

// scoreForms trains on the earlier form entries. Each later one is asked for twice before
// it is remembered: blank, and started, with its first field typed.
func scoreForms(ctx context.Context, d *Dataset, withBaselines bool) ([]Table, error) {
	split := lastFifth(len(d.Entries), replayedEntries)
	histories := formHistories{&d.Settings.Forms, map[userForm][]site.Event{}}
	for i := range d.Entries[:split] {
		histories.add(&d.Entries[i])
	}
	usher, err := d.serve(ctx, nil, histories)
	if err != nil {
		return nil, err
	}
	methods, fillers := []string{"Usher"}, []filler{func(e *site.Event, earlier []site.Event, typed site.Values) site.Values {
		return usher.Prefill(e.User, forms.NewHistory(histories.kept(earlier), d.Settings.Forms), forms.Draft{Values: typed}, e.Time).Values
	}}
	if withBaselines {
		methods, fillers = append(methods, "last value", "Apriori"), append(fillers, lastValue, largestItemset)
	}
	blank, started := make([][]filling, len(methods)), make([][]filling, len(methods))
	for _, e := range d.Entries[split:] {
		earlier, first := histories.of[userForm{e.User, e.Name}], d.firstField(e.Values)
		typed := site.Values{first: e.Values[first]}
		for i, fill := range fillers {
			blank[i] = append(blank[i], judgeForm(e.Values, nil, fill(&e, earlier, nil)))
			started[i] = append(started[i], judgeForm(e.Values, typed, fill(&e, earlier, typed)))
		}
		if histories.add(&e); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	columns := []column[filling]{perField("right", 1, 0), perField("wrong", 0, 1), perField("net", 1, -2)}
	return []Table{
		tabulate("blank", "the fields of a blank form", methods, blank, columns...),
		tabulate("started", "the other fields, once the first is typed", methods, started, columns...),
	}, nil
}

// firstField goes by the order of the columns, and then by name.
func (d *Dataset) firstField(values site.Values) string {
	for _, field := range d.Fields {
		if values[field] != "" {
			return field
		}
	}
	return slices.Min(slices.Collect(maps.Keys(values)))
}

// A filling counts the fields that were left to fill, and those filled rightly and wrongly.
type filling struct{ fields, right, wrong float64 }

func judgeForm(submitted, typed, filled site.Values) filling {
	f := filling{fields: float64(len(submitted) - len(typed))}
	for field, value := range filled {
		switch {
		case typed[field] != "":
		case value == submitted[field]:
			f.right++
		default:
			f.wrong++
		}
	}
	return f
}

// perField measures a weighted sum of right and wrong values, as a share of the fields left to fill.
func perField(name string, right, wrong float64) column[filling] {
	return column[filling]{name, func(fillings []filling) (float64, bool) {
		var sum, fields float64
		for _, f := range fillings {
			sum, fields = sum+right*f.right+wrong*f.wrong, fields+f.fields
		}
		return sum / fields, fields > 0
	}}
}

type userForm struct{ user, form string }

// formHistories hold every user's entries of each form, oldest first.
type formHistories struct {
	settings *site.FormSettings
	of       map[userForm][]site.Event
}

func (h formHistories) add(e *site.Event) {
	key := userForm{e.User, e.Name}
	h.of[key] = append(h.of[key], *e)
}

// kept returns the entries that a site would still hold.
func (h formHistories) kept(entries []site.Event) []site.Event {
	if len(entries) == 0 {
		return nil
	}
	return entries[max(0, len(entries)-h.settings.HistoryOf(entries[0].Name)):]
}

func (h formHistories) scan(each func([]site.Event) error) error {
	for _, entries := range h.of {
		if err := each(h.kept(entries)); err != nil {
			return err
		}
	}
	return nil
}
