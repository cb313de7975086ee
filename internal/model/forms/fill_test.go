package forms

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"pgregory.net/rapid"

	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv/property"
)

const start = site.Dawn + 12_000*site.Day

func defaults() site.FormSettings { return site.DefaultSettings().Forms }

// daily makes one user's entries of the form "transfer", a day apart.
func daily(values ...site.Values) []site.Event {
	entries := make([]site.Event, len(values))
	for i, v := range values {
		entries[i] = site.Event{Type: site.Form, Name: "transfer", Time: start + site.Time(i)*site.Day, Values: v}
	}
	return entries
}

// fillNext fills the form a day after the last entry.
func fillNext(m *Model, entries []site.Event, typed site.Values, s site.FormSettings) Prefill {
	return cmp.Or(m, &Model{}).Fill(NewHistory(entries, s), Draft{Values: typed}, start+site.Time(len(entries))*site.Day, s)
}

func bills() []site.Event {
	var values []site.Values
	for month := range 6 {
		values = append(values,
			site.Values{"payee": "Acme Lettings", "iban": "GB11 0001", "amount": "950.00", "currency": "GBP"},
			site.Values{"payee": "Volt Energy", "iban": "GB22 0002", "amount": fmt.Sprint(60+month, ".10"), "currency": "GBP"},
			site.Values{"payee": "Gym", "iban": "GB33 0003", "amount": "30.00", "currency": "GBP"})
	}
	return daily(values...)
}

func TestFill(t *testing.T) {
	gbp := site.Values{"currency": "GBP"}
	for name, c := range map[string]struct{ typed, want site.Values }{
		"blank":                {nil, gbp},
		"empty is not typed":   {site.Values{"payee": "", "currency": " "}, gbp},
		"a fixed amount":       {site.Values{"payee": "Gym "}, site.Values{"iban": "GB33 0003", "amount": "30.00", "currency": "GBP"}},
		"a changing amount":    {site.Values{"payee": "Volt Energy"}, site.Values{"iban": "GB22 0002", "currency": "GBP"}},
		"a new amount":         {site.Values{"payee": "Volt Energy", "amount": "71.45"}, site.Values{"iban": "GB22 0002", "currency": "GBP"}},
		"a new payee":          {site.Values{"payee": "Bob"}, gbp},
		"with a known amount":  {site.Values{"payee": "Bob", "amount": "950.00"}, gbp},
		"a new account":        {site.Values{"iban": "GB44 0004"}, nil},
		"a field never filled": {site.Values{"other_payee": "Bob"}, nil},
		"a secret is ignored":  {site.Values{"pin": "1234"}, gbp},
	} {
		p := fillNext(&Model{}, bills(), c.typed, defaults())
		if !maps.Equal(p.Values, c.want) || len(p.Confidence) != len(c.want) {
			t.Errorf("%s: got %v with %v, want %v", name, p.Values, p.Confidence, c.want)
		}
	}
}

func TestFirstSubmissions(t *testing.T) {
	rent := site.Values{"payee": "Acme", "iban": "GB11 0001"}
	if text, _ := json.Marshal(fillNext(nil, nil, nil, defaults())); string(text) != `{"values":{},"confidence":{},"alternatives":[]}` {
		t.Errorf("with no entries: %s", text)
	}
	if p := fillNext(nil, daily(rent), nil, defaults()); len(p.Values) != 0 || !maps.Equal(p.Alternatives[0].Values, rent) {
		t.Errorf("one entry should be offered, not filled: %v", p)
	}
	if p := fillNext(nil, daily(rent), site.Values{"payee": "Acme"}, defaults()); p.Values["iban"] != rent["iban"] {
		t.Errorf("one entry should lead from payee to account: %v", p)
	}
	if p := fillNext(nil, daily(rent, rent), nil, defaults()); !maps.Equal(p.Values, rent) {
		t.Errorf("two equal entries should be filled: %v", p)
	}
}

func TestSettings(t *testing.T) {
	s := defaults()
	s.Cardinality = 2
	if p := fillNext(nil, bills(), nil, s); len(p.Values) != 0 {
		t.Errorf("a single field is filled: %v", p.Values)
	}
	s = defaults()
	s.Support = 0.5
	if p := fillNext(nil, bills(), nil, s); len(p.Alternatives) != 1 || len(p.Alternatives[0].Values) != 1 {
		t.Errorf("only the currency has that support: %v", p.Alternatives)
	}
	s = defaults()
	s.Rules = map[string]site.FormRule{"transfer": {Fields: []string{"payee", "iban"}, History: 1}}
	p := fillNext(nil, bills(), site.Values{"amount": "1.00"}, s)
	if len(p.Alternatives) != 1 || !maps.Equal(p.Alternatives[0].Values, site.Values{"payee": "Gym", "iban": "GB33 0003"}) {
		t.Errorf("want the last entry's listed fields: %v", p.Alternatives)
	}
}

func TestAlternatives(t *testing.T) {
	var got []string
	for _, a := range fillNext(nil, bills(), nil, defaults()).Alternatives {
		got = append(got, fmt.Sprintf("%s: %s %s %.2f", a.Label, a.Values["iban"], a.Values["amount"], a.Support))
	}
	want := []string{"Gym: GB33 0003 30.00 0.33", "Acme Lettings: GB11 0001 950.00 0.33", "Volt Energy: GB22 0002  0.33"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAprioriFillsTheLargestFrequentSet(t *testing.T) {
	s := defaults()
	s.Method = site.Apriori
	p := fillNext(nil, bills(), nil, s)
	if want := (site.Values{"payee": "Gym", "iban": "GB33 0003", "amount": "30.00", "currency": "GBP"}); !maps.Equal(p.Values, want) || p.Confidence["iban"] != 0.333 {
		t.Errorf("a blank form: got %v with %v", p.Values, p.Confidence)
	}
	p = fillNext(nil, bills(), site.Values{"payee": "Volt Energy"}, s)
	if want := (site.Values{"iban": "GB22 0002", "currency": "GBP"}); !maps.Equal(p.Values, want) {
		t.Errorf("a known payee: got %v", p.Values)
	}
	if p = fillNext(nil, bills(), site.Values{"payee": "Bob"}, s); len(p.Values) > 0 {
		t.Errorf("a new payee: got %v", p.Values)
	}
}

func TestOnePayeeSpelledManyWaysKeepsTheirAccount(t *testing.T) {
	for field, account := range map[string]string{"to": "12-34-56 87654321", "Konto": "A1", "paypal": "pay@acme.example"} {
		var values []site.Values
		for i := range 30 {
			values = append(values, site.Values{"payee": fmt.Sprint("Acme ", i), field: account})
		}
		if p := fillNext(nil, daily(values...), site.Values{"payee": "Bob"}, defaults()); len(p.Values) != 0 {
			t.Errorf("Bob gets %v", p.Values)
		}
	}
}

// This must hold however wrong the confidence is, so it is tried at thresholds down to 0.
func TestPayeeNeverMeetsAnothersAccount(t *testing.T) {
	trained := trainedModel(t)
	transfer := rapid.Custom(func(t *rapid.T) site.Values {
		payee := rapid.IntRange(0, 5).Draw(t, "payee")
		return site.Values{
			"payee": fmt.Sprint("P", payee), "iban": fmt.Sprint("P", payee, "/", rapid.IntRange(0, 3).Draw(t, "account")),
			"amount": fmt.Sprint(rapid.IntRange(1, 5).Draw(t, "amount")), "currency": rapid.SampledFrom([]string{"GBP", "EUR", ""}).Draw(t, "currency"),
		}
	})
	property.Check(t, func(t *rapid.T) {
		entries := daily(rapid.SliceOfN(transfer, 1, 40).Draw(t, "entries")...)
		typed := transfer.Draw(t, "next")
		for _, field := range fieldsOf(typed, nil) {
			if rapid.Bool().Draw(t, "blank") || typed[field] == "" {
				delete(typed, field)
			}
		}
		s := defaults()
		s.Confidence = rapid.SampledFrom([]float64{0, 0.3, s.Confidence}).Draw(t, "threshold")
		p := fillNext(rapid.SampledFrom([]*Model{{}, trained}).Draw(t, "model"), entries, typed, s)

		sets := []site.Values{p.Values}
		for _, a := range p.Alternatives {
			sets = append(sets, a.Values)
		}
		for _, filled := range sets {
			form := maps.Clone(typed)
			maps.Copy(form, filled)
			switch {
			case len(form) != len(typed)+len(filled):
				t.Fatalf("%v overwrites %v", filled, typed)
			case form["payee"] != "" && form["iban"] != "" && form["iban"][:2] != form["payee"]:
				t.Fatalf("%v after %v crosses payees", filled, typed)
			case !submitted(entries, filled), submitted(entries, typed) && !submitted(entries, form):
				t.Fatalf("%v after %v was never submitted together", filled, typed)
			}
		}
	})
}

func submitted(entries []site.Event, values site.Values) bool {
	return slices.ContainsFunc(entries, func(e site.Event) bool {
		for field, value := range values {
			if e.Values[field] != value {
				return false
			}
		}
		return true
	})
}

// wide makes a full history of a form with the most fields allowed.
func wide(value func(row, field int) (name, text string)) []site.Event {
	values := make([]site.Values, defaults().History)
	for row := range values {
		values[row] = site.Values{}
		for field := range site.MaxFormFields {
			name, text := value(row, field)
			values[row][name] = text
		}
	}
	return daily(values...)
}

func constant(_, field int) (string, string) {
	return fmt.Sprint("field", field), fmt.Sprint("value", field)
}

func TestWideForms(t *testing.T) {
	if p := fillNext(nil, wide(constant), nil, defaults()); len(p.Values) != site.MaxFormFields || len(p.Alternatives) != 1 {
		t.Errorf("%d values and %d alternatives", len(p.Values), len(p.Alternatives))
	}
	renamed := wide(func(row, field int) (string, string) { return fmt.Sprint(row, "/", field), "x" })
	if l := newLedger(renamed); len(l.columns) != maxColumns {
		t.Errorf("ever new field names make %d columns", len(l.columns))
	}
}

func BenchmarkFill(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	trained := *trainedModel(b)
	trained.Fields = slices.Clone(trained.Fields)
	for field := range site.MaxFormFields {
		trained.Fields = append(trained.Fields, Field{Form: "transfer", Name: fmt.Sprint("field", field), Repeats: 1})
	}
	slices.SortFunc(trained.Fields, byName)
	for _, c := range []struct {
		name    string
		entries []site.Event
	}{
		{"typical", simulatedUser(random, "u", 200)},
		{"100 constant fields", wide(constant)},
		{"100 random fields", wide(func(_, field int) (string, string) { return fmt.Sprint("field", field), fmt.Sprint(random.IntN(2)) })},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := defaults()
			for b.Loop() {
				fillNext(&trained, c.entries, nil, s)
			}
		})
		b.Run(c.name+" for the tag", func(b *testing.B) {
			d := Draft{Fields: fieldsOf(c.entries[0].Values, nil)}
			for b.Loop() {
				fillDraft(&trained, c.entries, d)
			}
		})
	}
}
