package forms

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"

	"example.com/usher/internal/site"
)

func rent() site.Values {
	return site.Values{"from": "Student Account", "payee": "Fenwick Lettings", "sort_code": "20-45-77", "account": "12345678", "amount": "420.00", "reference": "Room 3", "date": "2025-03-01"}
}

func kitty() site.Values {
	return site.Values{"from": "Student Account", "payee": "House Kitty", "sort_code": "30-11-02", "account": "87654321", "amount": "35.00", "reference": "Food", "date": "2025-03-04"}
}

func fillDraft(m *Model, entries []site.Event, d Draft) Prefill {
	return cmp.Or(m, &Model{}).Fill(NewHistory(entries, defaults()), d, start+site.Time(len(entries))*site.Day, defaults())
}

func TestDetailsDoNotPartAPayeeFromTheirAccount(t *testing.T) {
	for field, value := range map[string]string{"amount": "431.5", "reference": "April", "date": "2025-04-01", "from": "Savings", "Verwendungszweck": "Miete", "gift_wrap": "yes"} {
		if p := fillNext(nil, daily(rent()), site.Values{"payee": "fenwick  lettings", field: value}, defaults()); p.Values["account"] != "12345678" || len(p.Alternatives) == 0 {
			t.Errorf("at the first repeat, another %s gives %v", field, p)
		}
		if p := fillNext(nil, daily(rent(), rent()), site.Values{field: value}, defaults()); p.Values["payee"] != "Fenwick Lettings" || p.Values["account"] != "12345678" {
			t.Errorf("another %s alone gives %v", field, p.Values)
		}
		if p := fillNext(nil, daily(rent(), rent()), site.Values{"payee": "Bob", field: rent()[field]}, defaults()); len(p.Values) > 0 {
			t.Errorf("a new payee with the usual %s gets %v", field, p.Values)
		}
	}
	for typed, want := range map[string]string{"204577": "Fenwick Lettings", "2": "", "20-45-78": ""} {
		if p := fillNext(nil, daily(rent()), site.Values{"sort_code": typed}, defaults()); p.Values["payee"] != want {
			t.Errorf("the sort code %s gives %v", typed, p.Values)
		}
	}
}

func TestAPayeeMayBeANumberInAList(t *testing.T) {
	for _, field := range []string{"payee", "dest"} {
		usual := site.Values{field: "17", "account": "12345678"}
		if p := fillDraft(nil, daily(usual, usual), Draft{Values: site.Values{field: "18"}, Fields: []string{field}}); len(p.Values) > 0 || !slices.Contains(p.Depends["account"], field) {
			t.Errorf("another %s gets %v", field, p)
		}
	}
}

func TestANameKeepsItsCapitals(t *testing.T) {
	hasty := rent()
	hasty["payee"] = "fenwick lettings"
	if p := fillNext(nil, daily(rent(), hasty), nil, defaults()); p.Values["payee"] != "Fenwick Lettings" {
		t.Errorf("got %v", p.Values)
	}
}

func TestDefaults(t *testing.T) {
	usual := rent()
	usual["speed"] = "fast"
	for name, c := range map[string]struct {
		defaults site.Values
		account  string
	}{
		"a date, a quantity and a choice": {site.Values{"date": "2026-01-01", "quantity": "1", "speed": "slow", "request_no": "88120071"}, "12345678"},
		"the usual payee":                 {site.Values{"payee": "Fenwick Lettings"}, "12345678"},
		"another payee":                   {site.Values{"payee": "Bob"}, ""},
		"another sort code":               {site.Values{"sort_code": "11-11-11"}, ""},
	} {
		p := fillDraft(nil, daily(usual, usual), Draft{Defaults: c.defaults})
		if p.Values["account"] != c.account || c.account == "" && len(p.Alternatives) > 0 {
			t.Errorf("%s: got %v", name, p)
		}
		for field := range c.defaults {
			if p.Values[field] != "" {
				t.Errorf("%s: the %s is overwritten", name, field)
			}
		}
	}
	nameless := site.Values{"a": "Fenwick Lettings", "b": "12345678"}
	if p := fillDraft(nil, daily(nameless, nameless), Draft{Defaults: site.Values{"a": "Bob"}}); len(p.Values) > 0 {
		t.Errorf("a default that may be a payee gets %v", p.Values)
	}
}

func TestEditing(t *testing.T) {
	entries, fields := daily(rent(), kitty(), kitty()), fieldsOf(rent(), nil)
	p := fillDraft(nil, entries, Draft{Fields: fields})
	for field, want := range map[string]string{"account": "[payee sort_code]", "payee": "[account sort_code]", "amount": "[account payee sort_code]"} {
		if got := fmt.Sprint(p.Depends[field]); got != want {
			t.Errorf("%s depends on %s, want %s", field, got, want)
		}
	}
	if got := fmt.Sprint(p.Suggestions["payee"], p.Suggestions["amount"]); got != "[House Kitty Fenwick Lettings] []" {
		t.Errorf("the suggestions are %s", got)
	}
	for typed, want := range map[string]string{"LETT": "[Fenwick Lettings] []", "house kitty": "[] [87654321]"} {
		p = fillDraft(nil, entries, Draft{Fields: fields, Values: site.Values{"payee": typed}})
		if got := fmt.Sprint(p.Suggestions["payee"], p.Suggestions["account"]); got != want {
			t.Errorf("after %s, the suggestions are %s", typed, got)
		}
	}

	refused := rent()
	refused["amount"], refused["date"] = "9999", "2025-04-01"
	if got := fmt.Sprint(fillDraft(nil, entries, Draft{Fields: fields, Defaults: refused}).Recognized); got != "[account payee reference sort_code]" {
		t.Errorf("of a refused payment, %s are recognized", got)
	}
	if got := fillDraft(nil, entries, Draft{Fields: fields, Defaults: site.Values{"date": "2025-03-01", "amount": "420.00"}}).Recognized; got != nil {
		t.Errorf("of mere defaults, %v are recognized", got)
	}
}

// nameless makes payments whose fields' names say nothing: a is the payee, b the account and c a reference.
func nameless(user string, n int) []site.Event {
	values := make([]site.Values, n)
	for i := range values {
		values[i] = site.Values{"a": fmt.Sprint("Payee ", string(rune('A'+i%2))), "b": fmt.Sprint(10_000_000 + i%2), "c": fmt.Sprint("invoice ", i)}
	}
	entries := daily(values...)
	for i := range entries {
		entries[i].User = user
	}
	return entries
}

func TestWhatIdentifiesIsLearned(t *testing.T) {
	var histories [][]site.Event
	for user := range 10 {
		histories = append(histories, nameless(fmt.Sprint(user), 30))
	}
	trained, err := train(t.Context(), histories)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		model   *Model
		entries int
		want    string
	}{"with nothing to go by": {nil, 1, "[a c]"}, "from the user": {nil, 4, "[a]"}, "from the site": {trained, 1, "[a]"}} {
		if got := fmt.Sprint(fillDraft(c.model, nameless("u", c.entries), Draft{Fields: []string{"a", "b", "c"}}).Depends["b"]); got != c.want {
			t.Errorf("%s, the account depends on %s", name, got)
		}
	}

	one, two := site.Values{"qty": "1", "total": "9.50"}, site.Values{"qty": "2", "total": "19.00"}
	if p := fillNext(nil, daily(two, two, one, one, one, one, one), site.Values{"qty": "3"}, defaults()); len(p.Values) > 0 {
		t.Errorf("a new quantity gets %v", p.Values)
	}
}

func TestSetsAreNamedByWhatTellsThemApart(t *testing.T) {
	with := func(values site.Values, field, value string) site.Values {
		values = maps.Clone(values)
		values[field] = value
		return values
	}
	for want, entries := range map[string][]site.Event{
		"[Bob]":                                 daily(with(rent(), "payee", "Bob")),
		"[Fenwick Lettings House Kitty · Food]": daily(rent(), kitty()),
		"[House Kitty · 35.00 House Kitty · 50.00]":             daily(kitty(), with(kitty(), "amount", "50.00")),
		"[House Kitty · Savings House Kitty · Student Account]": daily(kitty(), with(kitty(), "from", "Savings")),
	} {
		var labels []string
		for _, a := range fillNext(nil, entries, nil, defaults()).Alternatives {
			labels = append(labels, a.Label)
		}
		if slices.Sort(labels); fmt.Sprint(labels) != want {
			t.Errorf("got %q, want %s", labels, want)
		}
	}
}
